"""Keeps what was erased out of signals, records and events, whether they are stored already or are being read."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from elephas_dagster.config import Config
from elephas_dagster.erasure.documents import redact_json, redact_value
from elephas_dagster.erasure.forms import Reach, parts_of
from elephas_dagster.erasure.tombstones import Tombstones, own_words
from elephas_dagster.model.conversation import Event, author_record
from elephas_dagster.model.ontology import TABLES, Record, Signal
from elephas_dagster.model.predicates import PREDICATES
from elephas_dagster.normalize.traits import Traits, name_key, traits_of

_TEXTS = ("name", "subtype", "org", "occupation", "city", "address", "description")
_PERSONAL = (Reach.FULL, Reach.RARE, Reach.PLAIN)
_decode = msgspec.json.Decoder(Record).decode


def name_marks(traits: Traits) -> set[str]:
    """Make the keys by which a record's names are recognised. An event's include its time."""
    time = "" if traits.type == "Person" else " ".join(sorted(traits.times))
    return {f"{traits.type} {name_key(name)} {time}" for name in traits.names}


def _is_only_theirs(stones: Tombstones, name: str, reaches: tuple[Reach, ...] = _PERSONAL) -> bool:
    """Tell whether a name is the erased one's with at most titles and initials, and so not a relative's."""
    hits = [hit for hit in stones.hits(name) if hit.reach in reaches]
    if not hits:
        return False
    left = "".join("-" if any(hit.start <= at < hit.end for hit in hits) else it for at, it in enumerate(name))
    # A title is recognised only before a name, so two initials stand in for one.
    return not any(len(part) > 1 and part.isalpha() for part in parts_of(f"{left} x y"))


class Sieve:
    def __init__(self, stones: Tombstones, region: str, records: Mapping[str, str]) -> None:
        self.stones = stones
        self.erased: set[str] = set()
        # Others, with identifiers or a longer name of their own, and the words to which each has a right.
        self.namesakes: dict[str, list[str]] = {}
        self.records: dict[str, str] = {}  # those that stay, redacted
        for key, body in records.items():
            record = _decode(body)
            if self._is_erased(key, record, traits_of(record, region)):
                self.erased.add(key)
            elif not stones.may_be_in(body):
                self.records[key] = body
            else:
                if TABLES[record.type] == "Entity" and any(stones.hits(it, "name") for it in own_words(record)):
                    self.namesakes[key] = own_words(record)
                redacted = self._redacted(record, self.namesakes.get(key, []))
                self.records[key] = body if redacted == record else redacted.stored()[1]

    def _is_erased(self, key: str, record: Record, traits: Traits) -> bool:
        stones, is_person = self.stones, record.type == "Person"
        if any(map(stones.covers, traits.identifiers)):
            return True
        is_same = stones.covers(key)
        is_named = not traits.identifiers and (
            any(map(stones.covers, name_marks(traits))) or (is_person and _is_only_theirs(stones, record.name))
        )
        if (is_same or is_named) and is_person and stones.is_common(record.name):
            # A bare "May" may be anyone. The signals that were of the erased one are known by their ids.
            return is_same and not traits.is_bare
        return is_same or is_named

    def _redacted(self, record: Record, spared: list[str]) -> Record:
        def is_clean(text: str) -> bool:
            return self.stones.redact(text, spared=spared) == text

        return replace(
            record,
            aliases=tuple(filter(is_clean, record.aliases)),
            # Two identifiers that were redacted alike would join their holders.
            identifiers=tuple(pair for pair in record.identifiers if all(map(is_clean, pair))),
            metadata=record.metadata and redact_json(self.stones, record.metadata, spared),
            **{field: self.stones.redact(getattr(record, field), field, spared) for field in _TEXTS},
        )

    def sift(self, signal: Signal) -> Signal | None:
        """Take the erased out of a signal, or return None if it is about something erased."""
        stones, predicate = self.stones, signal.predicate
        if signal.subject in self.erased or signal.object in self.erased or stones.covers(signal.id):
            return None
        if not stones.may_be_in(f"{signal.skill} {signal.run_id} {predicate} {signal.literal} {signal.payload}"):
            return signal
        spared = [text for end in (signal.subject, signal.object) for text in self.namesakes.get(end or "", ())]
        return signal._replace(
            skill=stones.mask(signal.skill),
            run_id=signal.run_id and stones.mask(signal.run_id),
            predicate=predicate if not predicate or predicate in PREDICATES else stones.redact(predicate),
            literal=signal.literal and stones.redact(signal.literal, "literal", spared),
            payload=redact_json(stones, signal.payload, spared),
        )


def sift_event(stones: Tombstones, event: Event, config: Config) -> Event | None:
    """Take the erased out of an event, or return None if its author was erased."""
    if not stones:
        return event
    author_id, _ = author_record(event.author, config.owner.name).stored()
    if event.author and _wrote(stones, event, event.author, author_id, config.identity.phone_region):
        return None
    return replace(
        event,
        anima_id=stones.mask(event.anima_id),
        session_id=event.session_id and stones.mask(event.session_id),
        role=event.role and stones.redact(event.role),
        content=stones.redact(event.content, spared=[event.author or ""]),
        meta=redact_value(stones, event.meta, spared=[event.author or ""]),
    )


def _wrote(stones: Tombstones, event: Event, author: str, author_id: str, region: str) -> bool:
    marks = author_id, *name_marks(traits_of(Record("Person", author), region))
    if any(map(stones.covers, marks)):
        return not stones.is_common(author) or event.occurred_at <= max(map(stones.erased_at, marks))
    has_full_name = any(hit.reach is Reach.FULL for hit in stones.hits(author)) and stones.redact(author) != author
    return has_full_name or _is_only_theirs(stones, author, (*_PERSONAL, Reach.LABEL))
