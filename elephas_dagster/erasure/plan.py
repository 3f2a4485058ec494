"""Draws up the tombstone for one cluster: its ids, and the forms of its names that are its alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from elephas_dagster.common.text import fold
from elephas_dagster.erasure import forms, removal, scrub
from elephas_dagster.erasure.contexts import ContextFinder
from elephas_dagster.erasure.erasure_filter import name_marks
from elephas_dagster.erasure.forms import Form, Reach
from elephas_dagster.erasure.spelling import pieces, squeezed
from elephas_dagster.erasure.tombstones import Tombstone, Tombstones, own_words, tombstone
from elephas_dagster.model.ontology import OWNER, OWNER_RECORD, TABLES, Record, decode_record
from elephas_dagster.model.rows import Cluster
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.traits import name_key, traits_of
from elephas_dagster.store import clusters, decisions, signals
from elephas_dagster.store.clusters import SPELLED
from elephas_dagster.store.context import Run

SHORTEST_IDENTIFIER = 6


@dataclass
class Target:
    """What is known of the cluster to be erased."""

    cluster: Cluster
    members: list[str]
    evidence: list[str]
    going: set[str]  # the clusters that are known only through it
    ids: set[str] = field(default_factory=set)
    forms: set[Form] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)  # a person's given names and surnames
    shared: set[str] = field(default_factory=set)  # the parts that another person has too
    namesakes: set[str] = field(default_factory=set)  # the clusters that keep one of its names or identifiers


def draw_up(run: Run, cluster: Cluster) -> tuple[Target, Tombstone, scrub.Edits]:
    ledger = run.ledger
    members = [member.candidate for member in clusters.members(ledger, [cluster.id])]
    target = Target(cluster, members, removal.touching(ledger, members), clusters.known_only_with(ledger, members))
    target.ids = {cluster.id, *[it.id for it in clusters.absorbed_by(ledger, [cluster.id])], *members, *target.evidence}
    target.ids |= set(removal.former_ids(ledger, target.ids))
    # There will be an owner again, whoever it is.
    target.ids -= {OWNER_RECORD.stored()[0]}
    for body in (cluster.profile, *signals.records(ledger, members).values()):
        _add_identifiers(run, target, record := decode_record(body))
        _add_names(run, target, record)
    _add_parts(run, target)

    earlier, salt, bearers = removal.tombstones(run.root), removal.salt(run.root, ledger), removal.bearers(ledger)
    stone = tombstone(salt, run.now, target.ids, target.forms)
    finder = ContextFinder([*earlier, stone], bearers, {squeezed(form.text) for form in target.forms}, target.shared)
    for text in _own_texts(run, target):
        finder.read_own(text)
    edits = scrub.survey(run, finder)
    if finder.found:
        stone = tombstone(salt, run.now, target.ids, target.forms, finder.found)
        edits = scrub.survey(run, Tombstones([*earlier, stone], bearers))
    return target, stone, edits


def _is_its_alone(run: Run, target: Target, *keys: str) -> bool:
    holders = clusters.holding(run.ledger, keys) - {target.cluster.id}
    target.namesakes |= holders
    return not holders


def _add_identifiers(run: Run, target: Target, record: Record) -> None:
    for kind, value in record.identifiers:
        if (key := values.identifier(kind, value, run.config.identity.phone_region)) and _is_its_alone(
            run, target, key
        ):
            target.ids.add(key)
            written = [text for text in (value, *values.written_forms(key)) if len(text) >= SHORTEST_IDENTIFIER]
            target.forms.update(map(forms.of_label, written))


def _add_names(run: Run, target: Target, record: Record) -> None:
    for name in filter(squeezed, (record.name, *record.aliases)):
        traits = traits_of(Record(record.type, name, event_time=record.event_time), run.config.identity.phone_region)
        is_person = record.type == "Person" and bool(names.normal(name))
        parts = forms.parts_of(name) if is_person else name.split()
        if not _is_its_alone(run, target, SPELLED + fold(name), *map(name_key, traits.names)):
            continue
        if is_person:
            target.parts.update(part for it in forms.spellings(name) for part in forms.parts_of(it) if part[2:])
        # An alias such as "Mom" stands for many, so it counts as a whole name only where it is all there is.
        if name == target.cluster.name or (len(parts) > 1 and (is_person or record.type != "Person")):
            target.ids |= name_marks(traits)
            if is_person:
                target.forms.update(form for it in forms.spellings(name) for form in forms.of_full_name(it))
            else:
                target.forms.add(forms.of_label(name, record.type))


def _add_parts(run: Run, target: Target) -> None:
    """Add the given names and surnames. Each stays wherever it may mean another who is known."""
    whole = Tombstones([tombstone("", "", (), [form for form in target.forms if len(pieces(form.text)) > 1])])
    others = list(_other_names(run, target)) if target.parts else []
    for part in target.parts:
        key = squeezed(part)
        holders = [
            (cluster, kind)
            for cluster, kind, text, letters in others
            if key in letters and key in _words(whole.redact(text))
        ]
        if any(kind == "Person" for _, kind in holders):
            target.shared.add(key)
        if holders and forms.is_distinctive(part):
            target.namesakes.update(cluster for cluster, _ in holders if cluster)
        if holders and (key in target.shared or forms.is_distinctive(part)):
            target.forms = {it for it in target.forms if squeezed(it.text) != key}
        target.forms.add(Form(part, Reach.PART) if holders else forms.of_part(part))


def _words(text: str) -> set[str]:
    return {piece.key for piece in pieces(text)} | set(map(squeezed, text.split()))


def _other_names(run: Run, target: Target) -> Iterator[tuple[str | None, str, str, str]]:
    """List the cluster, type, text and letters of each name of another person, organization or place."""
    if target.cluster.id != OWNER:
        yield None, "Person", run.config.owner.name, squeezed(run.config.owner.name)
    homes, excluded = clusters.of_candidates(run.ledger, None), {target.cluster.id, *target.going}
    for key, body in signals.records(run.ledger, None).items():
        if homes.get(key) not in excluded:
            record = decode_record(body)
            own = (*own_words(record), *record.aliases) if TABLES[record.type] in ("Entity", "Place") else ()
            for kind, texts in ((record.type, own), ("Place", (record.org, record.city, record.address))):
                yield from ((homes.get(key), kind, text, squeezed(text)) for text in texts if text)


def _own_texts(run: Run, target: Target) -> Iterator[str]:
    """List our decisions on the target, and the names of the runs and files that told of it."""
    for decision in decisions.naming(run.ledger, [*target.members, *target.evidence]):
        yield from (decision.description, decision.reason)
    for signal, file in signals.sourced(run.ledger, target.evidence):
        yield from (signal.run_id or "", (file or "").rpartition("/")[2])
