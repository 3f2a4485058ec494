"""The original's rows as observations, whatever columns they lack and however their JSON was mangled."""

import json
import re
from typing import Any

from elephas_dagster.model.ontology import Json

_TOKEN = re.compile(r"([{}\[\]]|,\s*)")
_KEY = re.compile(r"\s*([A-Za-z_][\w:]*): ?(.*)", re.DOTALL)
_BOOKKEEPING = frozenset(
    "id source_skill record_time possible_matches merge_history identity_state entity_type concept_type".split()
)
_JSON_COLUMNS = ("aliases", "identifiers", "coordinates", "metadata")


def loaded(text: Any) -> Any:
    """Read a column that once was JSON. LadybugDB strips the quotes from bound JSON, leaving `{name: Ada}`."""
    if not isinstance(text, str) or not text.lstrip().startswith(("{", "[")):
        return text or None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return _unquoted(text)


def _unquoted(text: str) -> Any:
    top: list[Any] = []
    stack: list[Any] = [top]
    key, comma = "", ""
    for token in filter(str.strip, _TOKEN.split(text)):
        inside = stack[-1]
        if token in ("{", "["):
            stack.append({} if token == "{" else [])
            inside.append(stack[-1]) if isinstance(inside, list) else inside.update({key: stack[-1]})
        elif token in ("}", "]"):
            stack = stack[: max(1, len(stack) - 1)]
        elif token.startswith(","):
            comma = token
        elif isinstance(inside, list):
            inside.append(token.strip())
        elif field := _KEY.fullmatch(token):
            key = field[1]
            inside[key] = field[2].strip()
        elif isinstance(inside.get(key), str):
            # Not a field, so the comma was part of the value: "Singh, Bruce".
            inside[key] += comma + token.rstrip()
    return top[0]


def ids_in(text: Any) -> list[str]:
    found = loaded(text)
    return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []


def signal_document(row: Json, proposed: Json | None) -> Json:
    """Turn a Signal row into an intake file. `proposed`, its candidate's row, fills in a lost name or type."""
    payload = loaded(row.get("payload"))
    payload = payload if isinstance(payload, dict) else {"original_payload": row.get("payload")}
    if proposed and isinstance(data := loaded(proposed.get("proposed_data")), dict):
        payload = {key: data[key] for key in ("name",) if key in data} | payload
    if proposed and "type" not in payload and "proposed_type" not in payload:
        payload["proposed_type"] = proposed.get("proposed_type")
    told = ("source_skill", "source_journal_type", "timestamp", "user_relevance")
    return {"id": row["id"], **{key: row[key] for key in told if row.get(key)}, "payload": payload}


def node_item(table: str, row: Json) -> Json:
    """Turn a node's own columns into an observed entity, with only `name` and `type` if it says no more."""
    kind = str(row.get(f"{table.lower()}_type") or table)
    fields = {key: loaded(value) if key in _JSON_COLUMNS else value for key, value in row.items()}
    said = {key: value for key, value in fields.items() if value and key not in _BOOKKEEPING}
    said.pop(f"{table.lower()}_type", None)
    return said | {"name": row.get("name") or row["id"], "type": kind if kind.startswith(table) else f"{table}/{kind}"}


def merges(row: Json) -> list[Json]:
    found = loaded(row.get("merge_history"))
    return [it for it in found if isinstance(it, dict) and it.get("merged_id")] if isinstance(found, list) else []
