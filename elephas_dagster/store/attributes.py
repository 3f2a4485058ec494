"""Decides which of a record's changing attributes, its employer and its city, still stand beside the facts."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from elephas_dagster.model import validity
from elephas_dagster.model.ontology import Record
from elephas_dagster.model.predicates import PREDICATES
from elephas_dagster.normalize import values


class Attribute(NamedTuple):
    """A field of a record, and the kind of fact that says the same."""

    field: str
    predicate: str
    type: str  # of its value
    normal: Callable[[str], str]


class Related(NamedTuple):
    """A fact of the record's, with the name of its object."""

    predicate: str
    name: str
    status: str
    valid_from: str | None
    valid_until: str | None
    past_tense: bool  # its end is only when it was seen

    def holds(self, at: str) -> bool:
        return self.status == "confirmed" and validity.holds(self, at)


class Seen(NamedTuple):
    first: str
    last: str


def _town(name: str) -> str:
    return values.city(name).partition(",")[0]


EMPLOYER = Attribute("org", "works_at", "Organization", values.employer)
HOME = Attribute("city", "lives_in", "Place", _town)
LOCATION = Attribute("city", "located_in", "Place", _town)


def changing(kind: str) -> tuple[Attribute, Attribute]:
    return EMPLOYER, HOME if kind == "Person" else LOCATION


def standing(profile: Record, facts: Sequence[Related], seen: Callable[[str], Seen], at: str) -> Record:
    """Return the profile without what does not hold at a time. `seen` tells when the value of a field was given."""
    fallen = {
        it.field: ""
        for it in changing(profile.type)
        if getattr(profile, it.field) and not _stands(it, getattr(profile, it.field), facts, seen, at)
    }
    # An address that came no later than the city lies in that city.
    if "city" in fallen and profile.address and seen("address").last <= seen("city").last:
        fallen["address"] = ""
    return replace(profile, **fallen) if fallen else profile


def _stands(attribute: Attribute, value: str, facts: Sequence[Related], seen: Callable[[str], Seen], at: str) -> bool:
    facts = [fact for fact in facts if fact.predicate == attribute.predicate]
    if same := [fact for fact in facts if attribute.normal(fact.name) == attribute.normal(value)]:
        # Contact cards go on repeating a job that has ended, so a later sighting does not bring it back.
        return any(fact.holds(at) for fact in same)
    # "Globex" may or may not be "Globex Europe", so such a fact can end the attribute, but does not keep it up.
    alike = [fact for fact in facts if _begin_alike(attribute.normal(fact.name), attribute.normal(value))]
    if alike and not any(fact.holds(at) for fact in alike):
        return False
    first, last = seen(attribute.field)
    begun = [fact for fact in facts if fact.status == "confirmed" and validity.has_begun(fact, at)]
    if PREDICATES[attribute.predicate].one_at_a_time:
        # A home that is only told of in the past tense may have been left long ago.
        dated = [fact for fact in begun if not fact.past_tense]
        return first <= at and not any(last < (fact.valid_until or "~") for fact in dated)
    return first <= at and not any(last < (fact.valid_from or "") for fact in begun)


def _begin_alike(one: str, other: str) -> bool:
    """Say whether one name is the other with words added at its end, whatever the spaces."""
    shorter, longer = sorted((one, other), key=lambda name: len(name.replace(" ", "")))
    return shorter.replace(" ", "") in accumulate(longer.split())
