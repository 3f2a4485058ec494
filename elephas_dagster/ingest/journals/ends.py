"""Which entity of a journal an end of a relationship names."""

from itertools import product
from typing import Any

from elephas_dagster.common.text import fold
from elephas_dagster.ingest.journals import spellings
from elephas_dagster.ingest.journals.fields import first_text, text
from elephas_dagster.model.ontology import Json, Record

_REFERENCE = frozenset((*spellings.NAME, *spellings.TYPE, "id"))
_IDS = frozenset(("id", "entity_id", "entity"))
Traits = tuple[str | None, ...]


class Listed:
    """The entities of one journal, by each name, alias, identifier and id that they go by."""

    def __init__(self, entities: list[tuple[str, Record, Json]]) -> None:
        self._by_name: dict[str, dict[str, Record]] = {}
        self._namesakes: dict[str, dict[Traits, list[str]]] = {}
        for candidate, entity, item in entities:
            names = [entity.name, *entity.aliases]
            if entity.identifiers or not _IDS.isdisjoint(item):
                names += [value for _, value in entity.identifiers] + [text(item[key]) for key in _IDS & item.keys()]
            for name in names:
                self._by_name.setdefault(fold(name), {})[candidate] = entity

    def named(self, end: Any, expected: str | None, time: str | None) -> str | None:
        """Find the candidate, if just one fits. Namesakes are told apart by spelling, then type, then time."""
        if type(end) is dict:
            end = first_text(end, (*spellings.NAME, "id")) if end.keys() <= _REFERENCE else ""
        name = text(end)
        if not (key := fold(name)) or not (choices := self._by_name.get(key)):
            return None
        if len(choices) == 1:
            return next(iter(choices))
        if key not in self._namesakes:
            index = self._namesakes[key] = {}
            for candidate, entity in choices.items():
                for traits in _loosened(entity.name, entity.type, entity.event_time):
                    index.setdefault(traits, []).append(candidate)
        best = next(filter(None, map(self._namesakes[key].get, _loosened(name, expected, time))))
        return best[0] if len(best) == 1 else None


def _loosened(*traits: str | None) -> list[Traits]:
    """List every choice of traits to leave out, the strictest first."""
    return list(product(*[(trait, None) if trait else (None,) for trait in traits]))
