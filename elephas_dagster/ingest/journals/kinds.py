"""What sort of thing an item is, by its own fields."""

import re
from functools import lru_cache

from elephas_dagster.ingest.journals import spellings
from elephas_dagster.ingest.journals.fields import MAX_WORD, first_text, first_value
from elephas_dagster.model.ontology import TABLES, Json

_NAMING = (*spellings.NAME, *spellings.BOOKING, *spellings.NAME_PARTS[0], "email", "identifiers")
_GENERAL = ("entity", "place", "concept", "thing", "unknown")


def kind_of(item: Json) -> str | None:
    """Tell whether an item is an entity, a relationship or a preference. Producers mix them in one list."""
    if "name" not in item and not entity_type(type_words(item))[0]:
        if first_value(item, spellings.SUBJECT) and first_value(item, spellings.OBJECT) is not None:
            return "relationship"
        if "preference" in item or ("value" in item and ("valence" in item or "category" in item)):
            return "preference"
    return "entity" if first_value(item, _NAMING) else None


def is_plainly_entity(block: Json) -> bool:
    """Tell whether an object outside any list is an entity. A journal, too, may have a name and the type `action`."""
    return (
        "name" in block
        and entity_type(type_words(block))[0] not in (None, "Action")
        and bool(first_text(block, ("name",)))
    )


def type_words(item: Json) -> tuple[str, ...]:
    words = tuple([word[:MAX_WORD] for key in spellings.TYPE if key in item and type(word := item[key]) is str])
    # A wrapper may give the type, and its body a finer word under the same key.
    return words + type_words(item["envelope"]) if type(item.get("envelope")) is dict else words


@lru_cache(1024)
def entity_type(stated: tuple[str, ...]) -> tuple[str | None, str]:
    """Find the type, and the producer's own word for the sort of thing."""
    words = [
        word
        for compound in stated
        for word in map(str.strip, re.split("[/:.]", compound))
        if word.isprintable() and word
    ]
    kind, settled = None, False
    for word in map(_singular, words):
        if narrow := spellings.TYPES.get(word):
            # A Place may be a company's, and a Thing a booking's, but Thing/Person is a person.
            fits = kind in (None, "Person") or (kind == "Idea" and TABLES[narrow] == "Concept")
            if not settled and (fits or (kind == "Thing" and word == "person")):
                kind, settled = narrow, True
        elif not settled and kind in (None, "Person"):
            kind = spellings.BROAD_TYPES.get(word, kind)
    if kind not in (None, "Place", "Thing"):
        return kind, ""
    return kind, next((word for word in words if word.lower().removesuffix("s") not in _GENERAL), "")


def _singular(word: str) -> str:
    word = word.lower()
    return "entity" if word == "entities" else word.removesuffix("s")
