"""Keeps an agent from overruling a person, under whatever topic or in whatever form it tries."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from elephas_dagster.decisions import positions
from elephas_dagster.decisions.positions import Gist, Position
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.conversation import CLAIM, Claim
from elephas_dagster.model.decisions import Assertion, Ending, Promotion
from elephas_dagster.model.ontology import OWNER
from elephas_dagster.model.rows import Fact
from elephas_dagster.model.validity import holds
from elephas_dagster.store import clusters, decisions, fact_queries, facts
from elephas_dagster.store.fact_queries import FactFilter
from elephas_dagster.store.reader import Reader

CONTRADICTS = "A person decided otherwise ({}), and an agent cannot override that."
RESTATES = "A person has withdrawn that, and an agent cannot bring it back. Ask them."


class PersonsWord:
    """What people have upheld or withdrawn, by their decisions that stand."""

    def __init__(self, reader: Reader, claims: Sequence[Claim]) -> None:
        self._reader, self._claims = reader, claims
        self._upheld, self._withdrawn = set[str](), set[str]()
        for decision in decisions.standing_by_person(reader.ledger):
            (self._upheld if isinstance(decision, Assertion | Promotion) else self._withdrawn).update(decision.subjects)
            if isinstance(decision, Ending):
                self._withdrawn.update(decision.ends)

    def upholds(self, fact: Fact) -> bool:
        return fact.status == "confirmed" and not self._upheld.isdisjoint(json.loads(fact.evidence))

    def withdrew(self, fact: Fact) -> bool:
        is_over = fact.status == "rejected" or (fact.status == "confirmed" and fact.valid_until is not None)
        return is_over and not self._withdrawn.isdisjoint(json.loads(fact.evidence))

    def objection(self, said: Iterable[Position], gists: Iterable[Gist] = ()) -> str | None:
        """Why an agent may not say this of the owner, or None if it may."""
        held, denied, denied_gists = self._record
        for matter, value in said:
            if matter in held and value not in held[matter]:
                return CONTRADICTS.format(next(iter(held[matter].values())))
            if matter not in held and (matter, value) in denied:
                return RESTATES
        return RESTATES if any(gist.restates(old) for gist in gists for old in denied_gists) else None

    def objection_to(self, text: str) -> str | None:
        return self.objection(positions.of_text(text, self._reader.config.registry), positions.gists(text))

    @cached_property
    def _record(self) -> tuple[dict[Hashable, dict[Hashable, str]], set[Position], set[Gist]]:
        """The positions that people hold, each with its wording, and the positions and clauses that they gave up."""
        reader, registry = self._reader, self._reader.config.registry
        held: dict[Hashable, dict[Hashable, str]] = defaultdict(dict)
        denied, denied_gists, held_gists = set[Position](), set[Gist](), set[Gist]()
        for claim in self._claims:
            text = claim.wording.text
            if claim.status == "active" and claim.wording.by == "person":
                held_gists.update(positions.gists(text))
                for matter, value in positions.of_text(text, registry):
                    held[matter][value] = text
            elif claim.status != "active" and claim.signal in self._withdrawn:
                denied |= positions.of_text(text, registry)
                denied_gists.update(positions.gists(text))
        own = [it for it in facts.of_subjects(reader.ledger, [OWNER]).values() if it.predicate != CLAIM]
        own = [it for it in own if self.upholds(it) or self.withdrew(it)]
        names = clusters.names(reader.ledger, [it.object or "" for it in own])
        for fact in own:
            name = names[fact.object] if fact.object else fact.literal or ""
            position = positions.of_fact(fact.predicate, name, registry)
            if self.withdrew(fact):
                denied.add(position)
            elif holds(fact, reader.now):
                held[position.matter][position.value] = f"the owner {fact.predicate.replace('_', ' ')} {name}"
        return dict(held), denied, denied_gists - held_gists


def weighed(reader: Reader, claims: Sequence[Claim]) -> list[Claim]:
    """The claims, with an agent's marked as disputed where a person has since decided otherwise."""
    suspects = {it.wording.id for it in claims if it.wording.by == "agent" and it.status == "active"}
    if not suspects:
        return list(claims)
    word = PersonsWord(reader, claims)
    return [
        replace(it, status="disputed") if it.wording.id in suspects and word.objection_to(it.wording.text) else it
        for it in claims
    ]


def check_assertion(
    reader: Reader, subject: str, predicate: str, value: tuple[str | None, str | None], name: str
) -> None:
    """Refuse an agent's assertion of a fact that a person ended or rejected, or that a person's claim contradicts."""
    word = PersonsWord(reader, reader.claims())
    known = fact_queries.some(reader.ledger, FactFilter([subject], [predicate], ["confirmed", "rejected"]))
    same = [it for it in known if (it.object, it.literal) == value or (it.subject, None) == value]
    is_standing = any(it.status == "confirmed" and not it.valid_until for it in same)
    if not is_standing and any(word.withdrew(it) for it in same):
        raise ElephasError(RESTATES)
    if subject == OWNER:
        if objection := word.objection([positions.of_fact(predicate, name, reader.config.registry)]):
            raise ElephasError(objection)
