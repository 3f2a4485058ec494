"""Explicit assertions, which are facts at once, and the ending of facts."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import digest, fold
from elephas_dagster.decisions import authority
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.facts.links import fact_id
from elephas_dagster.facts.promotions import Tier
from elephas_dagster.lookup import citations, sources, views
from elephas_dagster.lookup import search as lookup
from elephas_dagster.model.ontology import (
    LITERAL_PREDICATES,
    OBJECT,
    OPEN_PREDICATES,
    OWNER,
    OWNER_RECORD,
    SKILL,
    SUBJECT,
    TABLES,
    TIER_NUMBERS,
    TIERS,
    Actor,
    Json,
    Record,
    Signal,
)
from elephas_dagster.model.rows import Decision, Fact
from elephas_dagster.pipeline.access import Outcome, Reader, Time, decide
from elephas_dagster.store import clusters, decisions, facts, listings, signals
from elephas_dagster.store.ledger import encode

LONGEST_NAME, LONGEST_LITERAL = 1000, 20_000


class End:
    """One end of an assertion: a cluster that exists, or a record that will make one."""

    def __init__(self, reader: Reader, text: str, expected: str | None) -> None:
        name, stated = lookup.bare(text), lookup.stated_type(text)
        if not 0 < len(name) <= LONGEST_NAME:
            raise ElephasError(f"A name must have from 1 to {LONGEST_NAME} characters.")
        known = clusters.by_id(reader.ledger, lookup.matching(reader, name))
        kind = stated or expected
        fitting = [key for key, it in known.items() if kind and TABLES[it.type] == TABLES[kind]]
        self.cluster: str | None = None
        if fitting or (known and not stated):
            cluster = lookup.find(reader, fitting[0] if len(fitting) == 1 else name, prefer=["confirmed"])
            lookup.refuse_rejected(reader, cluster)
            self.cluster, self.name, self.candidate = cluster.id, cluster.name, cluster.anchor
            self.body = signals.records(reader.ledger, [cluster.anchor]).get(cluster.anchor, OWNER_RECORD.stored()[1])
        else:
            if reader.redacted(name) != name:
                raise ElephasError("That name was erased, and is not taken in again.")
            owned = fold(name) in (OWNER, "me", "user")
            self.name = name
            self.candidate, self.body = (
                OWNER_RECORD if owned else Record(kind or "Thing", name, guessed=not stated)
            ).stored()


def assert_fact(
    root: Root,
    subject: str,
    predicate: str,
    object: str,
    source_refs: Sequence[str],
    *,
    valid_from: Time | None = None,
    valid_until: Time | None = None,
    confidence: Tier | None = None,
    assertion_ref: str | None = None,
    source_root: Path | None = None,
    supersedes: Sequence[str] = (),
    allow_dangling_source: bool = False,
    by: Actor = "person",
    publish: bool = True,
    anima_id: str | None = None,
) -> Outcome:
    """State a fact, on the word of its sources. Files are sought under `source_root`, by default the root."""
    folder = (source_root or root.path).resolve()

    def plan(reader: Reader) -> Decision:
        if not (kind := reader.config.registry.get(predicate)):
            known = ", ".join(sorted(reader.config.registry))
            raise ElephasError(
                f"{predicate!r} is not a known predicate. Add it in {root.config}, or use one of: {known}."
            )
        if by == "agent" and not reader.config.shares(reader.anima):
            raise ElephasError(
                f"The anima {reader.anima!r} keeps what it learns to itself, and every anima can read a fact. "
                f"Remember it as a claim, or have the owner add the anima to shared_animas in {root.config}."
            )
        if not source_refs:
            raise ElephasError("An assertion needs a source, such as doc:notes.md.")
        resolved = {ref: citations.resolve(reader, ref, folder) for ref in source_refs}
        if (dangling := [ref for ref, found in resolved.items() if not found]) and not allow_dangling_source:
            raise ElephasError(f"The source {dangling[0]} does not resolve, in the ledger or under {folder}.")
        start, end = reader.time(valid_from) or reader.now, reader.time(valid_until)
        if end and end <= start:
            raise ElephasError(f"The fact would end ({reader.minute(end)}) before it begins ({reader.minute(start)}).")
        is_personal = predicate not in OPEN_PREDICATES or re.fullmatch(r"[A-Z]\w+( [A-Z]\w+)+", lookup.bare(subject))
        first = End(reader, subject, kind.subject if is_personal else None)
        second = End(reader, object, kind.object) if _names_a_node(reader, predicate, object) else None
        if second and first.candidate == second.candidate:
            raise ElephasError("A fact cannot relate something to itself.")
        ended = [standing_fact(reader, key) for key in supersedes]
        if wrong := [it for it in ended if it.predicate != predicate or first.cluster not in (it.subject, it.object)]:
            raise ElephasError(f"{wrong[0].id} is not a {predicate} fact of {first.name}, so this cannot supersede it.")
        value = (second.cluster or "", None) if second else (None, object.strip())
        slot = listings.FactFilter([first.cluster or ""], [predicate], as_subject=True)
        if kind.one_at_a_time:
            _refuse_overlap(reader, slot, value, start, end, ended)
        if by == "agent":
            authority.check_assertion(reader, first.cluster or "", predicate, value, second.name if second else object)
        tier = min(TIER_NUMBERS[confidence or "high"], sources.cap(resolved.values()))
        told = {
            "sources": [{"ref": ref, "hash": found.hash if found else None} for ref, found in resolved.items()],
            "source_root": str(folder),
            "assertion_ref": assertion_ref,
        }
        decision = assertion(reader, first, predicate, second or object, (start, end), tier, told, ended, by)
        # Saying it again, for a time when it held, takes back an earlier invalidation.
        same = [
            it
            for it in listings.facts(reader.ledger, slot._replace(true_at=start))[0]
            if (it.object, it.literal) == value
        ]
        decision.details["reopens"] = [key for it in same if it.valid_until for key in json.loads(it.evidence)]
        return decision

    return decide(root, "elephas.fact.assert", plan, publish=publish, anima_id=anima_id)


def assertion(
    reader: Reader,
    subject: End,
    predicate: str,
    value: End | str,
    interval: tuple[str, str | None],
    tier: int,
    told: Json,
    superseded: Sequence[Fact],
    by: Actor,
) -> Decision:
    """The decision that adds an assertion's signal. `told` goes into its payload."""
    ends = [subject, value] if isinstance(value, End) else [subject]
    other, literal = (value.candidate, None) if isinstance(value, End) else (None, reader.redacted(value.strip()))
    if literal is not None and not 0 < len(literal) <= LONGEST_LITERAL:
        raise ElephasError(f"A value must have from 1 to {LONGEST_LITERAL} characters.")
    said = {"subject": subject.name, "predicate": predicate, "object": literal or ends[-1].name}
    when = {"valid_from": interval[0], "valid_until": interval[1], "asserted_at": reader.now, "asserted_by": by}
    payload = encode(said | when | {"confidence": TIERS[tier]} | told)
    seen = (
        SKILL,
        None,
        "intake",
        "Observation",
        reader.now,
        clock.local_day(reader.now, reader.config.zone),
        tier,
        "user",
        1,
    )
    link = subject.candidate, SUBJECT | (OBJECT if other else 0), predicate, other, literal, None, *interval, None
    signal = Signal._make((f"sig_{digest(payload)}", "assertion", *seen, payload, *link))
    details = {
        "signal": signal,
        "records": {end.candidate: end.body for end in ends},
        "ends": [key for fact in superseded for key in json.loads(fact.evidence)],
        "outranks": _ended_by(reader, superseded),
        "at": interval[0],
    }
    text = f"Asserted {said['subject']} {predicate.replace('_', ' ')} {said['object']} ({TIERS[tier]} confidence)"
    return reader.decision("assert", by, fact_id(signal.id), text, subjects=[signal.id], details=details)


def _ended_by(reader: Reader, superseded: Sequence[Fact]) -> list[str]:
    """The signals that these facts had put an end to. They stay ended, even if one link of the chain is undone."""
    evidence = [key for fact in superseded for key in json.loads(fact.evidence)]
    made = [it for it in decisions.naming(reader.ledger, evidence) if it.kind == "assert"] if evidence else []
    return [key for it in made for how in ("ends", "outranks") for key in it.details.get(how, ())]


def _names_a_node(reader: Reader, predicate: str, value: str) -> bool:
    """Where a literal is allowed, a value is one unless it has a prefix such as `entity:`, or names a known node."""
    if lookup.bare(value) != value.strip() or (
        predicate not in OPEN_PREDICATES and reader.config.registry[predicate].object
    ):
        return True
    known = facts.statuses(reader.ledger, lookup.matching(reader, value)) if len(value) <= LONGEST_NAME else {}
    return predicate not in LITERAL_PREDICATES and list(known.values()).count("confirmed") == 1


def _refuse_overlap(
    reader: Reader,
    slot: listings.FactFilter,
    value: tuple[str | None, str | None],
    start: str,
    end: str | None,
    superseded: Sequence[Fact],
) -> None:
    for fact in listings.facts(reader.ledger, slot)[0]:
        overlaps = max(start, fact.valid_from or "") < min(end or "~", fact.valid_until or "~")
        if overlaps and (fact.object, fact.literal) != value and fact not in superseded:
            held = views.fact_views(reader, [fact])[0].dated_text(reader.config.zone)
            raise ElephasError(
                f"{fact.predicate} holds one value at a time, and this overlaps {fact.id}: {held}. "
                f"To replace that, add --supersedes {fact.id}."
            )


def standing_fact(reader: Reader, key: str) -> Fact:
    """The fact of this id, or the one that took its evidence."""
    if not (fact := facts.holding_evidence_of(reader.ledger, key)):
        raise NotFoundError(f"There is no fact {key}. `elephas fact timeline` shows the ids.")
    return fact


def invalidate(
    root: Root, fact: str, at: Time | None = None, reason: str = "", *, by: Actor = "person", publish: bool = True
) -> Outcome:
    """End a fact at a time, by default now. It stays in the timeline."""

    def plan(reader: Reader) -> Decision:
        found, time = standing_fact(reader, fact), reader.time(at) or reader.now
        if at and found.valid_from and time < found.valid_from:
            begins = reader.minute(found.valid_from)
            raise ElephasError(f"{found.id} begins at {begins}, so it cannot end at {reader.minute(time)}.")
        if found.valid_until and found.valid_until <= time:
            raise ElephasError(f"{found.id} already ends at {reader.minute(found.valid_until)}.")
        text, evidence = f"Ended {views.fact_views(reader, [found])[0].text}", json.loads(found.evidence)
        details = {"at": time, "ends": evidence}
        return reader.decision("invalidate", by, found.id, text, reason=reason, subjects=evidence, details=details)

    return decide(root, "elephas.fact.invalidate", plan, publish=publish)
