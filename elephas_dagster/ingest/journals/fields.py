"""Single values, in whatever form a producer wrote them."""

import re
from collections.abc import Iterable
from datetime import tzinfo
from functools import lru_cache
from typing import Any

from elephas_dagster.common import clock
from elephas_dagster.common.lenient_json import embedded
from elephas_dagster.common.text import fold
from elephas_dagster.ingest.journals import spellings
from elephas_dagster.model.ontology import HIGH, LOW, MED, Json

MAX_NAME = 1000
MAX_WORD = 200  # of an id, a skill or a type, which many signals may repeat
MAX_WRAPPERS = 20
_CONTROL = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x1f\x7f-\x9f\ufeff]")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


class SkipError(ValueError):
    """An item that cannot be a signal. The message is the reason, and quotes nothing personal."""


def text(value: Any) -> str:
    """Read a string or a number as one trimmed line. Anything else is empty."""
    if type(value) is str:
        return value.strip() if value.isprintable() else " ".join(_CONTROL.sub(" ", value).split())
    return str(value) if type(value) in (int, float) else ""


def first_text(item: Json, keys: Iterable[str]) -> str:
    for key in keys:
        if key in item and (found := text(item[key])):
            return found
    return ""


def first_value(item: Json, keys: Iterable[str]) -> Any:
    for key in keys:
        if key in item and (value := item[key]) is not None and value != "":
            return value
    return None


def is_stated(value: Any) -> bool:
    return value.strip().lower() not in spellings.NOTHING if type(value) is str else value is not None


def first_time(item: Json, keys: Iterable[str], zone: tzinfo) -> str | None:
    for key in keys:
        if key in item and (found := clock.parse(item[key], zone)):
            return found
    return None


def listed(value: Any) -> list[Any]:
    value = embedded(value)
    return value if isinstance(value, list) else [] if value is None else [value]


@lru_cache(4096)
def snake_case(word: str) -> str:
    return _WORD_BREAK.sub("_", word).strip("_").lower()


@lru_cache(4096)
def skill_name(name: str) -> str:
    name = "-".join(filter(None, re.split(r"[\s_.-]", name.lower())))
    for prefix in spellings.SKILL_PREFIXES:
        name = name.removeprefix(prefix)
    return f"ocas-{name or 'unknown'}"


def tier(value: Any) -> int | None:
    """Read a stated confidence: a word, a share of one, or a percentage."""
    if type(value) is str and value in spellings.CONFIDENCE:
        return spellings.CONFIDENCE[value]
    word = fold(text(value)[:MAX_WORD]).replace("_", " ").rstrip(".")
    try:
        share = float(word.removesuffix("%").replace(",", "."))
    except ValueError:
        return spellings.CONFIDENCE.get(word)
    if share > 1 or word.endswith("%"):
        share /= 100
    return (HIGH if share >= 0.8 else MED if share >= 0.5 else LOW) if 0 <= share <= 1 else None


def unwrapped(item: Json, depth: int = 0) -> tuple[Json, Json]:
    """Return an item with its wrappers flattened, and its innermost body.

    An inner field wins over an outer one of the same name, which is kept under `envelope`.
    """
    for key in spellings.BODIES:
        if key in item and depth < MAX_WRAPPERS and type(inner := embedded(item[key])) is dict and inner:
            inner, body = unwrapped(inner, depth + 1)
            outer = {name: value for name, value in item.items() if name != key}
            flat = outer | {name: value for name, value in inner.items() if value is not None or name not in outer}
            if hidden := {name: value for name, value in outer.items() if value is not None and flat[name] != value}:
                if "envelope" in flat:
                    hidden["envelope"] = (
                        [flat["envelope"], hidden["envelope"]] if "envelope" in hidden else flat["envelope"]
                    )
                flat["envelope"] = hidden
            return flat, body
    return item, item
