"""Hermes's history, in its state.db."""

import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from elephas_dagster.ingest.imports import parts
from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.ingest.imports.importer import Context, Importer, SkippedError
from elephas_dagster.model.imported import Item, Kind
from elephas_dagster.model.ontology import Json

_STRUCTURED = "\0json:"
_UNATTENDED = ("cron", "subagent", "tool", "webhook", "batch")  # sessions in which no person writes
_AT_THE_KEYBOARD = ("cli", "tui", "acp", "desktop")
_PACK = re.compile(r"<memory-context>.*?</memory-context>|\A\[(?:CONTEXT COMPACTION|SYSTEM).*", re.DOTALL)


@contextmanager
def _opened(file: InputFile) -> Iterator[sqlite3.Connection]:
    with tempfile.TemporaryDirectory() as folder:
        if not (path := Path(file.path)).is_file():
            with file.open() as packed, open(path := Path(folder, "state.db"), "wb") as copy:
                shutil.copyfileobj(packed, copy)
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            yield database


def _recognises(file: InputFile) -> bool:
    if not file.head.startswith("SQLite format 3"):
        return False
    with _opened(file) as database:
        sql = """SELECT count(*) FROM pragma_table_info('messages') AS message, pragma_table_info('sessions') AS session
                 WHERE message.name IN ('session_id', 'role', 'content', 'timestamp') AND session.name = 'source'"""
        return bool(database.execute(sql).fetchone()[0] == 4)


def _split(file: InputFile) -> Iterator[Json]:
    with _opened(file) as database:
        database.row_factory = sqlite3.Row
        sql = """SELECT sessions.*, messages.id AS message, session_id, role, content, timestamp
                 FROM messages JOIN sessions ON sessions.id = session_id
                 WHERE role IN ('user', 'assistant') AND content <> '' ORDER BY messages.id"""
        wanted = "message", "session_id", "role", "content", "timestamp", "source", "user_id"
        yield from ({name: row[name] for name in wanted if name in set(row.keys())} for row in database.execute(sql))


def _read(row: Json, context: Context) -> Iterable[Item]:
    if row["source"] in _UNATTENDED:
        raise SkippedError("a message of a scheduled job or a subagent")
    content, author = row["content"], None
    text = parts.text_of_blocks(json.loads(content[len(_STRUCTURED) :]) if content.startswith(_STRUCTURED) else content)
    if row["role"] == "user" and row["source"] not in _AT_THE_KEYBOARD and row.get("user_id"):
        # Anyone may write to a gateway, so only a handle that the settings list is the owner's.
        handle = f"{row['source']}:{row['user_id']}"
        author = None if any(known.value == handle for known in context.config.owner.identifiers) else handle
    key, text = str(row["message"]), _PACK.sub("", text)
    return parts.turn(context, "hermes", row["session_id"], key, row["role"], text, row["timestamp"], author)


IMPORTER = Importer(Kind.CHATS, _recognises, _split, _read)
