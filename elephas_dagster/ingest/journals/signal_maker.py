"""Observations as signals. One that cannot be read is counted, and costs the others nothing."""

from collections import Counter
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any

import msgspec

from elephas_dagster.common.text import digest, fold
from elephas_dagster.ingest.journals import relationships, spellings
from elephas_dagster.ingest.journals.ends import Listed
from elephas_dagster.ingest.journals.entities import record
from elephas_dagster.ingest.journals.envelope import FIELDS, SIGHTING, Doubt
from elephas_dagster.ingest.journals.fields import SkipError, first_text, first_value, is_stated, text, tier
from elephas_dagster.ingest.journals.finder import Observation
from elephas_dagster.ingest.journals.relationships import Link
from elephas_dagster.model.ontology import (
    OBJECT,
    OWNER_NAMES,
    OWNER_RECORD,
    SUBJECT,
    TABLES,
    Json,
    Record,
    Signal,
    new_signal,
)
from elephas_dagster.model.predicates import Predicate

_WRAPPING = FIELDS | {*spellings.TRANSPORT, "envelope"}
_encode = msgspec.json.Encoder(order="sorted").encode


class SignalMaker:
    """Collects the signals of one file, and the records that they name."""

    def __init__(self, zone: tzinfo, registry: Mapping[str, Predicate], source_type: str, path: str) -> None:
        self.zone, self.registry, self.source_type, self.path = zone, registry, source_type, path
        self.signals: dict[str, Signal] = {}
        self.records: dict[str, str] = {}
        self.skipped: Counter[str] = Counter()
        self.leans_on_path = False

    def add(self, observations: list[Observation]) -> None:
        """Add the observations of one journal, whose relationships may name its entities."""
        entities: dict[Observation, Record] = {}
        stated: list[tuple[Observation, Link]] = []
        for seen in observations:
            try:
                if seen.kind == "relationship":
                    stated.append((seen, relationships.relationship(seen.item, self.zone, self.registry)))
                elif seen.kind == "preference":
                    stated.append((seen, relationships.preference(seen.item, self.zone)))
                else:
                    entities[seen] = self._entity(seen)
            except SkipError as reason:
                self.skipped[str(reason)] += 1
        if stated and any(entity.guessed for entity in entities.values()):
            self._type_by_links(entities, stated, {seen.holder for seen in observations})
        candidates = {}
        for seen, entity in entities.items():
            candidates[seen] = candidate = self._keep(entity)
            self._emit(seen, candidate, SUBJECT)
        if not stated:
            return
        listed = Listed([(candidates[seen], entity, seen.item) for seen, entity in entities.items()])
        for seen, link in stated:
            holder = None
            if seen.holder in entities:
                # The preferences written inside a place or a thing are the owner's.
                theirs = seen.kind == "relationship" or TABLES[entities[seen.holder].type] == "Entity"
                holder = candidates[seen.holder] if theirs else None
                link.source = link.source if theirs else link.source or OWNER_NAMES[0]
            try:
                self._link(seen, link, listed, holder)
            except SkipError as reason:
                self.skipped[str(reason)] += 1

    def _entity(self, seen: Observation) -> Record:
        if seen.kind == "action":
            if not (intent := first_text(seen.item, spellings.INTENT)):
                raise SkipError("an executed action with no intent")
            return record({"name": intent, "type": "Action"}, self.zone)
        entity = record(seen.item, self.zone)
        if entity.type == "Event" and not entity.event_time and is_stated(first_value(seen.item, spellings.EVENT_TIME)):
            self.skipped[Doubt.UNREAD_TIME] += 1
        return entity

    def _type_by_links(
        self,
        entities: dict[Observation, Record],
        stated: list[tuple[Observation, Link]],
        holders: set[Observation | None],
    ) -> None:
        """Give an entity with no type the one on which its relationships agree."""
        types: dict[str, set[str | None]] = {}
        holding = {fold(entity.name) for seen, entity in entities.items() if seen in holders}
        for seen, link in stated:
            source = entities[seen.holder].name if seen.holder in entities else link.source
            implied = link.types.subject, link.types.object
            for end, expected, given in zip((source, link.target), implied, link.stated_types or implied, strict=True):
                # A holder's type is part of the ids of the signals inside it, so a new spelling must not change it.
                expected = given if fold(text(end)) in holding else expected
                if expected:
                    types.setdefault(fold(text(end)), set()).add(expected)
        for seen, entity in entities.items():
            if entity.guessed and len(agreed := types.get(fold(entity.name), ())) == 1:
                entities[seen] = record(seen.item, self.zone, *agreed)

    def _link(self, seen: Observation, link: Link, listed: Listed, holder: str | None) -> None:
        types, time = link.types, link.event_time
        subject, other = listed.named(link.source, types.subject, time), listed.named(link.target, types.object, time)
        # Inside an entity, a `source` that names nobody says where the relationship was learnt.
        if (
            holder
            and not subject
            and (link.source is None or (other != holder and link.source is seen.item.get("source")))
        ):
            subject = holder
        mentions, literal = {}, None
        if not subject:
            if link.source is None and (seen.kind == "relationship" or seen.holder):
                raise SkipError(relationships.MISSING_END)
            mentions[SUBJECT] = OWNER_RECORD if link.source is None else self._mention(link.source, types.subject, link)
        if not other:
            if types.value == "literal" and type(link.target) is not dict:
                literal = text(link.target) or _encode(link.target).decode()
            else:
                mentions[OBJECT] = self._mention(link.target, types.object, link)
        if link.misdated:
            self.skipped[Doubt.UNREAD_TIME] += 1
        subject = subject or self._keep(mentions[SUBJECT])
        other = self._keep(mentions[OBJECT]) if OBJECT in mentions else other
        self._emit(seen, subject, sum(mentions), link, other, literal)

    def _mention(self, end: Any, expected: str | None, link: Link) -> Record:
        if type(end) is not dict:
            name = text(end).lower()
            if name in spellings.NOTHING:
                raise SkipError(relationships.MISSING_END)
            if name in OWNER_NAMES and expected in ("Person", None):
                return OWNER_RECORD
            end = {"name": end}
        entity = record({"event_time": link.event_time} | end, self.zone, expected)
        return (
            msgspec.structs.replace(entity, description=link.topic) if link.topic and entity.type == "Idea" else entity
        )

    def _keep(self, entity: Record) -> str:
        candidate, body = entity.stored()
        self.records[candidate] = body
        return candidate

    def _emit(
        self,
        seen: Observation,
        subject: str,
        supports: int,
        link: Link | None = None,
        other: str | None = None,
        literal: str | None = None,
    ) -> None:
        envelope, item = seen.envelope, seen.item
        confidence = tier(item["confidence"]) if "confidence" in item else None
        if not confidence and "confidence" in item and is_stated(item["confidence"]):
            self.skipped[Doubt.UNREAD_CONFIDENCE] += 1
        elif envelope.doubt:
            self.skipped[envelope.doubt] += 1
        confidence, relevance = confidence or envelope.usual_confidence, envelope.relevance_of(item)
        payload = _encode(item).decode()
        said = payload if seen.body is item and SIGHTING.isdisjoint(item) else _encode(_said(seen)).decode()
        # A copy has the same id, wherever it lies. The path serves only where nothing else tells runs apart.
        run = f"{envelope.origin}\0{envelope.seen_at}" if envelope.dated else envelope.origin or self.path
        self.leans_on_path |= not (envelope.named and (envelope.dated or envelope.origin))
        about = subject if seen.holder else ""
        key = f"{envelope.skill}\0{run}\0{envelope.counts}\0{confidence}\0{relevance}\0{seen.kind}\0{about}\0{said}"
        signal = new_signal(
            id="sig_" + digest(key),
            kind=seen.kind,
            skill=envelope.skill,
            run_id=envelope.run_id,
            source_type=self.source_type,
            journal_type=envelope.journal_type,
            seen_at=envelope.seen_at,
            day=envelope.day,
            confidence=confidence,
            relevance=relevance,
            counts=envelope.counts,
            payload=payload,
            subject=subject,
            supports=supports,
            predicate=link.predicate if link else None,
            object=other,
            literal=literal,
            event_time=link.event_time if link else None,
            valid_from=link.valid_from if link else None,
            valid_until=link.valid_until if link else None,
        )
        if link:
            signal = relationships.respelled(signal, self.registry, ongoing=link.ongoing)
        self.signals.setdefault(signal.id, signal)


def _said(seen: Observation) -> Json:
    """Return an item without the fields that say how it travelled."""
    return {
        key: value
        for key, value in seen.item.items()
        if key not in SIGHTING and (key in seen.body or key not in _WRAPPING)
    }
