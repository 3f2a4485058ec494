"""Explicit assertions, which are facts at once, and the ending of facts."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from elephas_dagster import secrets
from elephas_dagster.common import limits
from elephas_dagster.common.clock import Time
from elephas_dagster.common.paths import SKILL
from elephas_dagster.common.text import digest, fold
from elephas_dagster.decisions import authority
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.facts.links import fact_id
from elephas_dagster.facts.promotions import Tier
from elephas_dagster.lookup import citations, sources, views
from elephas_dagster.lookup import search as lookup
from elephas_dagster.model.decisions import Assertion, Decision, Invalidation, Statement
from elephas_dagster.model.ontology import OWNER, OWNER_RECORD, TABLES, TIER_NUMBERS, TIERS, Json, Record, new_signal
from elephas_dagster.model.rows import Fact
from elephas_dagster.model.validity import has_ended
from elephas_dagster.store import clusters, decisions, fact_queries, facts, signals
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.reader import Reader


class End:
    """One end of an assertion: a cluster that exists, or a record that will make one."""

    def __init__(self, reader: Reader, text: str, expected: str | None) -> None:
        name, stated = lookup.bare(text), lookup.stated_type(text)
        refuse_secrets(text, "name")
        if not 0 < len(name) <= limits.NAME.most:
            raise ElephasError(f"A name must have from 1 to {limits.NAME.most} characters.")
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
    reader: Reader,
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
) -> Decision:
    """State a fact, on the word of its sources. Files are sought under `source_root`, by default the root."""
    folder = (source_root or reader.root.path).resolve()
    if not (kind := reader.config.registry.get(predicate)):
        known = ", ".join(sorted(reader.config.registry))
        raise ElephasError(
            f"{predicate!r} is not a known predicate. Add it in {reader.root.config}, or use one of: {known}."
        )
    if reader.actor == "agent" and not reader.config.shares(reader.anima):
        raise ElephasError(
            f"The anima {reader.anima!r} keeps what it learns to itself, and every anima can read a fact. "
            f"Remember it as a claim, or have the owner add the anima to shared_animas in {reader.root.config}."
        )
    refuse_secrets(object, "value")
    limits.REFERENCES.check(source_refs, "list of sources")
    limits.REFERENCES.check(supersedes, "list of facts to supersede")
    if not source_refs:
        raise ElephasError("An assertion needs a source, such as doc:notes.md.")
    resolved = {ref: citations.resolve(reader, ref, folder) for ref in source_refs}
    if (dangling := [ref for ref, found in resolved.items() if not found]) and not allow_dangling_source:
        raise ElephasError(f"The source {dangling[0]} does not resolve, in the ledger or under {folder}.")
    start, end = reader.time(valid_from) or reader.now, reader.time(valid_until)
    if end and end <= start:
        raise ElephasError(f"The fact would end ({reader.minute(end)}) before it begins ({reader.minute(start)}).")
    is_personal = kind.value == "node" or re.fullmatch(r"[A-Z]\w+( [A-Z]\w+)+", lookup.bare(subject))
    first = End(reader, subject, kind.subject if is_personal else None)
    second = End(reader, object, kind.object) if _names_a_node(reader, predicate, object) else None
    if second and first.candidate == second.candidate:
        raise ElephasError("A fact cannot relate something to itself.")
    ended = [standing_fact(reader, key) for key in supersedes]
    if wrong := [it for it in ended if it.predicate != predicate or first.cluster not in (it.subject, it.object)]:
        raise ElephasError(f"{wrong[0].id} is not a {predicate} fact of {first.name}, so this cannot supersede it.")
    value = (second.cluster or "", None) if second else (None, object.strip())
    slot = fact_queries.FactFilter([first.cluster or ""], [predicate], as_subject=True)
    if kind.one_at_a_time:
        _refuse_overlap(reader, slot, value, start, end, ended)
    if reader.actor == "agent":
        authority.check_assertion(reader, first.cluster or "", predicate, value, second.name if second else object)
    tier = min(TIER_NUMBERS[confidence or "high"], sources.cap(resolved.values()))
    told = {
        "sources": [{"ref": ref, "hash": found.hash if found else None} for ref, found in resolved.items()],
        "source_root": str(folder),
        "assertion_ref": assertion_ref,
    }
    decision = assertion(reader, first, predicate, second or object, (start, end), tier, told, ended)
    # Saying it again, for a time when it held, takes back an earlier invalidation.
    same = [
        it for it in fact_queries.some(reader.ledger, slot._replace(true_at=start)) if (it.object, it.literal) == value
    ]
    decision.reopens = [key for it in same if it.valid_until for key in json.loads(it.evidence)]
    return decision


def assertion(
    reader: Reader,
    subject: End,
    predicate: str,
    value: End | str,
    interval: tuple[str, str | None],
    tier: int,
    told: Json,
    superseded: Sequence[Fact],
) -> Assertion:
    """Make the decision that adds an assertion's signal. `told` goes into its payload."""
    ends = [subject, value] if isinstance(value, End) else [subject]
    other, literal = (value.candidate, None) if isinstance(value, End) else (None, reader.redacted(value.strip()))
    if literal is not None and not 0 < len(literal) <= limits.TEXT.most:
        raise ElephasError(f"A value must have from 1 to {limits.TEXT.most} characters.")
    said = {"subject": subject.name, "predicate": predicate, "object": literal or ends[-1].name}
    when = {
        "valid_from": interval[0],
        "valid_until": interval[1],
        "asserted_at": reader.now,
        "asserted_by": reader.actor,
    }
    payload = encode(said | when | {"confidence": TIERS[tier]} | told)
    signal = new_signal(
        id=f"sig_{digest(payload)}",
        kind="assertion",
        skill=SKILL,
        seen_at=reader.now,
        day=reader.day(reader.now),
        confidence=tier,
        payload=payload,
        subject=subject.candidate,
        predicate=predicate,
        object=other,
        literal=literal,
        valid_from=interval[0],
        valid_until=interval[1],
    )
    text = f"Asserted {said['subject']} {predicate.replace('_', ' ')} {said['object']} ({TIERS[tier]} confidence)"
    return Assertion(
        **reader.signature(),
        target=fact_id(signal.id),
        description=text,
        subjects=[signal.id],
        ends=[key for fact in superseded for key in json.loads(fact.evidence)],
        ends_at=interval[0],
        outranks=_ended_by(reader, superseded),
        statement=Statement(signal, {end.candidate: end.body for end in ends}),
    )


def _ended_by(reader: Reader, superseded: Sequence[Fact]) -> list[str]:
    """List the signals that these facts had ended. They stay ended, even if one link of the chain is undone."""
    evidence = [key for fact in superseded for key in json.loads(fact.evidence)]
    made = decisions.naming(reader.ledger, evidence) if evidence else []
    return [key for it in made if isinstance(it, Assertion) for key in it.ends + it.outranks]


def _names_a_node(reader: Reader, predicate: str, value: str) -> bool:
    """Tell whether a value is a node. Where a literal is allowed, that takes a prefix or a known name."""
    kind = reader.config.registry[predicate]
    if lookup.bare(value) != value.strip() or (kind.value == "node" and kind.object):
        return True
    known = facts.statuses(reader.ledger, lookup.matching(reader, value)) if len(value) <= limits.NAME.most else {}
    return kind.value != "literal" and list(known.values()).count("confirmed") == 1


def _refuse_overlap(
    reader: Reader,
    slot: fact_queries.FactFilter,
    value: tuple[str | None, str | None],
    start: str,
    end: str | None,
    superseded: Sequence[Fact],
) -> None:
    for fact in fact_queries.some(reader.ledger, slot):
        overlaps = max(start, fact.valid_from or "") < min(end or "~", fact.valid_until or "~")
        if overlaps and (fact.object, fact.literal) != value and fact not in superseded:
            held = views.fact_views(reader, [fact])[0].dated_text(reader.config.zone)
            raise ElephasError(
                f"{fact.predicate} holds one value at a time, and this overlaps {fact.id}: {held}. "
                f"To replace that, add --supersedes {fact.id}."
            )


def standing_fact(reader: Reader, key: str) -> Fact:
    """Find the fact of this id, or the one that took its evidence."""
    if not (fact := facts.holding_evidence_of(reader.ledger, key)):
        raise NotFoundError(f"There is no fact {key}. `elephas fact timeline` shows the ids.")
    return fact


def invalidate(reader: Reader, fact: str, at: Time | None = None, reason: str = "") -> Decision:
    """End a fact at a time, by default now. It stays in the timeline."""
    found, time = standing_fact(reader, fact), reader.time(at) or reader.now
    if at and found.valid_from and time < found.valid_from:
        begins = reader.minute(found.valid_from)
        raise ElephasError(f"{found.id} begins at {begins}, so it cannot end at {reader.minute(time)}.")
    if found.valid_until and has_ended(found, time):
        raise ElephasError(f"{found.id} already ends at {reader.minute(found.valid_until)}.")
    text, evidence = f"Ended {views.fact_views(reader, [found])[0].text}", json.loads(found.evidence)
    return Invalidation(
        **reader.signature(reason), target=found.id, description=text, subjects=evidence, ends=evidence, ends_at=time
    )


def refuse_secrets(text: str, what: str) -> None:
    if kinds := secrets.kinds_in(text):
        raise ElephasError(f"The {what} holds a secret ({', '.join(kinds)}), and memory is no place for one.")
