"""Derives memories and a profile from conversations."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo

import msgspec
from msgspec.structs import replace

from elephas_dagster.common import clock
from elephas_dagster.common.text import digest, fold
from elephas_dagster.extraction.patterns import own_statements
from elephas_dagster.language import sentences, words
from elephas_dagster.model.conversation import Claim, Event, EventType, Knowledge, Memory
from elephas_dagster.model.predicates import Registry, slot
from elephas_dagster.store.events import LONGEST_READ
from elephas_dagster.store.usage import Use

SENTENCES, LONGEST_SENTENCE = 3, 240
ALIKE, MOST_COMPARED = 0.8, 200
LASTING_IMPORTANCE, LASTING_USES = 0.8, 3
ARCHIVE_DAYS = 90
MESSAGES = EventType.MESSAGE_IN, EventType.MESSAGE_OUT
_USUAL_IMPORTANCE = {EventType.MESSAGE_IN: 0.5, EventType.MESSAGE_OUT: 0.35}


def conversation_of(event: Event, zone: tzinfo) -> str:
    """Return the id of an event's memory. Events with no session are gathered by day."""
    return "mem_" + digest(f"{event.anima_id}\0{event.session_id or clock.local_day(event.occurred_at, zone)}")


def importance(event: Event) -> float:
    return _USUAL_IMPORTANCE.get(event.event_type, 0.2) if event.importance_score is None else event.importance_score


def speaker(event: Event) -> str:
    """Name who said an event. A tool's output is shown as a tool's, whatever author it names."""
    if event.event_type in MESSAGES:
        return event.author or event.role or event.event_type
    return event.event_type


def memory(conversation: str, events: Sequence[Event]) -> Memory | None:
    """Summarise a conversation by the sentences that together cover most of what was talked about."""
    told = [
        (f"{speaker(event)}: {sentence[:LONGEST_SENTENCE]}", set(words.terms(sentence[:LONGEST_SENTENCE])), weight)
        for event in events
        for weight in [importance(event)]
        if event.event_type in MESSAGES
        for sentence in sentences.split(event.content[:LONGEST_READ])
    ]
    untold, chosen = Counter(term for _, terms, _ in told for term in terms), list[int]()
    while untold and len(chosen) < SENTENCES:
        worth = [(0.1 + weight) * sum(untold[term] ** 0.5 for term in sorted(terms)) for _, terms, weight in told]
        chosen.append(best := worth.index(max(worth)))
        for term in told[best][1]:
            untold.pop(term, None)
    if not chosen:
        return None
    summary, ids = " ".join(told[at][0] for at in sorted(chosen)), msgspec.json.encode([it.id for it in events])
    last = events[-1]
    return Memory(conversation, last.anima_id, summary, ids.decode(), last.occurred_at, max(map(importance, events)))


def consolidated(memories: Iterable[Memory], uses: Mapping[str, Use], now: str) -> Iterator[Memory]:
    """Merge, promote and archive one anima's memories. One that repeats a later one counts as a use of it."""
    kept: list[tuple[Memory, set[str]]] = []
    repeats = Counter[str]()
    for it in sorted(memories, key=lambda it: (it.ended_at, it.id), reverse=True):
        terms = set(words.terms(it.summary))
        alike = (
            later.id
            for later, theirs in kept[-MOST_COMPARED:]
            if len(terms & theirs) >= ALIKE * len(terms | theirs) and later.importance >= it.importance
        )
        if survivor := next(alike, None):
            repeats[survivor] += 1
            yield replace(it, state="merged", merged_into=survivor)
        else:
            kept.append((it, terms))
    for it, _ in kept:
        use = uses.get(it.id, Use())
        lasting = it.importance >= LASTING_IMPORTANCE or use.hours + repeats[it.id] >= LASTING_USES
        faded = clock.days_between(max(it.ended_at, use.last), now) > ARCHIVE_DAYS
        yield replace(it, state="lasting" if lasting else "archived" if faded else "active", merged_into=None)


def profile(known: Iterable[Knowledge], fallen: Collection[str], registry: Registry) -> list[Knowledge]:
    """List the latest statement in each slot, unless its fact was rejected or has ended."""
    latest = {
        (it.anima_id, fold(it.author), slot(it.predicate, it.object, registry)): it
        for it in sorted(known, key=lambda it: it.said_at)
    }
    return [it for it in latest.values() if it.signal not in fallen]


class Corrections:
    """What the owner's standing corrections say, where it is clear enough to set against a fact."""

    def __init__(self, claims: Iterable[Claim], registry: Registry) -> None:
        self._registry = registry
        self._said = {
            slot(said.predicate, said.object, registry): (claim.valid_from, said.predicate, fold(said.object))
            for claim in sorted(claims, key=lambda it: it.valid_from)
            if claim.wording.corrects and claim.status == "active"
            for said in own_statements(claim.wording.text, registry)
        }

    def overrule(self, predicate: str, value: str, seen_at: str) -> bool:
        said = self._said.get(slot(predicate, value, self._registry))
        return said is not None and seen_at < said[0] and said[1:] != (predicate, fold(value))
