"""ChatGPT's export: conversations.json, or several such files."""

import re
from collections.abc import Iterator

from elephas_dagster.ingest.imports import json_exports, parts
from elephas_dagster.ingest.imports.importer import Context, Importer
from elephas_dagster.model.imported import Item, Kind
from elephas_dagster.model.ontology import Json

_CITATION = re.compile("\ue200.*?\ue201|[\ue200-\ue204]")


def _read(conversation: Json, context: Context) -> Iterator[Item]:
    session = conversation.get("conversation_id") or conversation.get("id") or str(conversation.get("create_time"))
    time = conversation.get("create_time")
    for key, message in _shown(conversation):
        time, role = message.get("create_time") or time, message["author"]["role"]
        is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        if role in ("user", "assistant") and not is_hidden and message.get("recipient", "all") in ("all", None):
            yield from parts.turn(context, "chatgpt", session, key, role, _text(message.get("content") or {}), time)


def _shown(conversation: Json) -> list[tuple[str, Json]]:
    """List the messages of the branch that the user last saw. The others are edits and retries."""
    nodes, branch = conversation["mapping"], dict[str, Json]()
    key = conversation.get("current_node") or next(reversed(nodes), "")
    while key in nodes and key not in branch:
        branch[key] = nodes[key].get("message")
        key = nodes[key].get("parent")
    return [(key, message) for key, message in reversed(branch.items()) if message]


def _text(content: Json) -> str:
    if content.get("content_type") not in ("text", "multimodal_text"):
        return ""
    texts = [part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or ()]
    return _CITATION.sub("", "\n\n".join(text for text in texts if isinstance(text, str)))


IMPORTER = Importer(
    Kind.CHATS,
    lambda file: json_exports.has_key(file, "mapping") and json_exports.has_key(file, "parent"),
    json_exports.conversations,
    _read,
)
