"""The session logs of Claude Code, and those of older versions of OpenClaw. Each line is JSON."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from elephas_dagster.ingest.imports import parts
from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.ingest.imports.importer import Context, Importer
from elephas_dagster.model.imported import Item, Kind

_MARKS = re.compile(r'"(?:parentUuid|leafUuid|sessionId)": ?|"type": ?"(?:session|file-history-snapshot)"')
_NOT_SAID = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage", "toolUseResult")
# What a host adds to a message in the user's name.
_ADDED = re.compile(
    r"<(system-reminder|command-\w+|local-command-\w+|bash-\w+|ide_\w+|task-notification|memory(?:-context)?)>.*?</\1>"
    r"|\[Request interrupted by user[^\]]*\]|\A\[cron:.*",
    re.DOTALL,
)


def _recognises(file: InputFile) -> bool:
    return file.head.startswith("{") and "\n " not in file.head and bool(_MARKS.search(file.head))


def _read(line: str, context: Context) -> Iterable[Item]:
    entry = json.loads(line)
    message = entry.get("message")
    if (
        not isinstance(message, dict)
        or message.get("role") not in ("user", "assistant")
        or any(map(entry.get, _NOT_SAID))
    ):
        return []
    app, session = "claude-code" if "uuid" in entry else "openclaw", PurePosixPath(context.path).stem
    text = _ADDED.sub("", parts.text_of_blocks(message.get("content")))
    key = entry.get("uuid") or entry.get("id") or str(entry.get("timestamp"))
    return parts.turn(
        context, app, entry.get("sessionId") or session, key, message["role"], text, entry.get("timestamp")
    )


IMPORTER = Importer(Kind.CHATS, _recognises, lambda file: filter(str.strip, file.lines()), _read)
