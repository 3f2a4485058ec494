"""Claude's export: conversations.json."""

from collections.abc import Iterator

from elephas_dagster.ingest.imports import json_exports, parts
from elephas_dagster.ingest.imports.importer import Context, Importer
from elephas_dagster.model.imported import Item, Kind
from elephas_dagster.model.ontology import Json

_ROLES = {"human": "user", "assistant": "assistant"}


def _read(conversation: Json, context: Context) -> Iterator[Item]:
    time = conversation.get("created_at")
    for message in _shown(conversation["chat_messages"]):
        time = message.get("created_at") or time
        # `text` may repeat the thinking. An attachment is a document, and not the user's words.
        text = parts.text_of_blocks(message.get("content") or message.get("text"))
        if role := _ROLES.get(message.get("sender", "")):
            key = message.get("uuid") or f"{time} {role}"
            yield from parts.turn(context, "claude", conversation.get("uuid", ""), key, role, text, time)


def _shown(messages: list[Json]) -> list[Json]:
    """List the branch that ends in the last message, if the export has branches."""
    by_id = {message.get("uuid"): message for message in messages}
    if not any(message.get("parent_message_uuid", "") in by_id for message in messages):
        return messages
    branch, key = [], messages[-1].get("uuid")
    while message := by_id.pop(key, None):
        branch.append(message)
        key = message.get("parent_message_uuid", "")
    return branch[::-1]


IMPORTER = Importer(
    Kind.CHATS, lambda file: json_exports.has_key(file, "chat_messages"), json_exports.conversations, _read
)
