"""Builds a cluster's profile: its name, aliases, identifiers and latest details."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from elephas_dagster.common.text import fold
from elephas_dagster.model.confidence import Tally
from elephas_dagster.model.ontology import Identifier, Record
from elephas_dagster.normalize import names, values
from elephas_dagster.store.clusters import SPELLED

_LATEST = "subtype org occupation city address coordinates birth_date event_time description metadata".split()

Scored = tuple[Record, Tally]


def summary(members: Sequence[Scored], kind: str, name: str | None, region: str) -> Record:
    """Sum up a cluster's members in one record.

    `name` is one that a person chose. Details that change, such as an employer, come from the latest sighting.
    """
    if len(members) == 1 and not name:
        return members[0][0]
    name = name or _best_name(members, kind)
    latest = [record for record, _ in sorted(members, key=lambda member: member[1].last_seen, reverse=True)]
    details = {field: next(filter(None, [getattr(record, field) for record in latest]), None) for field in _LATEST}
    identifiers: dict[object, Identifier] = {}
    for found in sorted({found for record in latest for found in record.identifiers}, key=_tidiness):
        identifiers.setdefault(values.identifier(*found, region) or found, found)
    aliases = {fold(name): ""}
    for alias in sorted({a for record in latest for a in (record.name, *record.aliases)}, key=_neatness, reverse=True):
        aliases.setdefault(fold(alias), alias)
    return replace(
        Record(kind, name, guessed=all(record.guessed for record in latest), owner=any(r.owner for r in latest)),
        identifiers=tuple(sorted(identifiers.values())),
        aliases=tuple(sorted(filter(None, aliases.values()))),
        **{field: value for field, value in details.items() if value},
    )


def spellings(profile: Record) -> set[str]:
    """Make the keys by which a typed name finds the cluster."""
    handles = [value.rpartition(":")[2] for kind, value in profile.identifiers if kind != "url" and ":" in value]
    return {SPELLED + fold(name) for name in (profile.name, *profile.aliases, *handles) if name}


def _best_name(members: Sequence[Scored], kind: str) -> str:
    """Choose the name to show: for a person, the tidiest spelling of the most seen full name."""
    seen: Counter[str] = Counter()
    for record, evidence in members:
        seen[record.name] += evidence.signals
    if len(seen) == 1 or kind != "Person":
        return max(seen, key=lambda name: (_neatness(name)[0], seen[name], name))
    forms: Counter[str] = Counter()
    for name, count in seen.items():
        forms[names.normal(name)] += count
    form = max(forms, key=lambda form: (bool(form), form and names.parts(form).full, forms[form], names.fullness(form)))
    return max([name for name in seen if names.normal(name) == form], key=lambda n: (_neatness(n)[:3], seen[n], n))


def _neatness(name: str) -> tuple[bool, bool, bool, str]:
    return not name.isupper() and not name.islower(), "," not in name and "." not in name, not name.isascii(), name


def _tidiness(found: Identifier) -> tuple[bool, bool, int, Identifier]:
    value = found[1]
    return value != value.lower(), not value.startswith(("+", "http")), len(value), found
