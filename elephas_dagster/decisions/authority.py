"""Refuses what an agent says against a person's word, under whatever topic, as far as the wording shows it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from elephas_dagster.decisions import positions
from elephas_dagster.decisions.positions import Position, Said
from elephas_dagster.errors import ElephasError
from elephas_dagster.language.gists import Gist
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


@dataclass
class _Record:
    """What people hold, each with its wording, and what they gave up."""

    held: dict[Position, str] = field(default_factory=dict)
    held_gists: dict[Gist, str] = field(default_factory=dict)
    withdrawn: set[Position] = field(default_factory=set)
    withdrawn_gists: set[Gist] = field(default_factory=set)
    forgotten_gists: set[Gist] = field(default_factory=set)

    def hold(self, said: Said, wording: str) -> None:
        self.held.update(dict.fromkeys(said.positions, wording))
        self.held_gists.update(dict.fromkeys(said.gists, wording))

    def contradicted_by(self, said: Said) -> str | None:
        """Return the wording of something held that cannot be true beside what is said."""
        slots = {position.slot for position in said.positions if position not in self.held}
        wordings = [wording for position, wording in self.held.items() if position.slot in slots] if slots else []
        for gist in said.gists:
            if gist not in self.held_gists:
                wordings += [self.held_gists[held] for held in self._held_near(gist) if gist.contradicts(held)]
        return next(iter(wordings), None)

    def is_brought_back_by(self, said: Said) -> bool:
        if any(position in self.withdrawn and position not in self.held for position in said.positions):
            return True
        for gist in said.gists:
            restated = [old for old in self.withdrawn_gists if gist.restates(old)]
            restated += [old for old in self.forgotten_gists if gist.restates(old, in_any_tense=True)]
            # What a person still says, or has said again since, may be repeated in whole or in part.
            if any(old not in self.held_gists for old in restated) and not any(
                gist.restates(held) and gist.is_part_of(held) for held in self._held_near(gist)
            ):
                return True
        return False

    def _held_near(self, gist: Gist) -> list[Gist]:
        """List the held gists that share a concept with one. Each recall weighs every claim, so this must be quick."""
        return [held for concept in sorted(gist.concepts) for held in self._held_by_concept.get(concept, ())]

    @cached_property
    def _held_by_concept(self) -> dict[str, list[Gist]]:
        index = defaultdict(list)
        for gist in self.held_gists:
            for concept in gist.concepts:
                index[concept].append(gist)
        return index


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

    def objection(self, said: Said) -> str | None:
        """Return why an agent may not say this of the owner, or None if it may."""
        if wording := self._record.contradicted_by(said):
            return CONTRADICTS.format(wording)
        return RESTATES if self._record.is_brought_back_by(said) else None

    def objection_to(self, text: str) -> str | None:
        return self.objection(self._read(text))

    def _read(self, text: str) -> Said:
        config = self._reader.config
        return positions.of_text(text, config.owner.name, config.registry)

    @cached_property
    def _record(self) -> _Record:
        reader, record = self._reader, _Record()
        for claim in self._claims:
            if claim.status == "active" and claim.wording.by == "person":
                record.hold(self._read(claim.wording.text), claim.wording.text)
            elif claim.status != "active" and claim.signal in self._withdrawn:
                said = self._read(claim.wording.text)
                record.withdrawn.update(said.positions)
                (record.forgotten_gists if claim.status == "forgotten" else record.withdrawn_gists).update(said.gists)
        own = [fact for fact in facts.of_subjects(reader.ledger, [OWNER]).values() if fact.predicate != CLAIM]
        own = [fact for fact in own if self.upholds(fact) or self.withdrew(fact)]
        names = clusters.names(reader.ledger, [fact.object or "" for fact in own])
        for fact in own:
            name = names[fact.object] if fact.object else fact.literal or ""
            said = positions.of_fact(fact.predicate, name, reader.config.registry)
            if self.withdrew(fact):
                record.withdrawn.update(said.positions)
            elif holds(fact, reader.now):
                record.hold(said, f"the owner {fact.predicate.replace('_', ' ')} {name}")
        return record


def weighed(reader: Reader, claims: Sequence[Claim]) -> list[Claim]:
    """Return the claims, with an agent's marked as disputed where a person has since decided otherwise."""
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
        if objection := word.objection(positions.of_fact(predicate, name, reader.config.registry)):
            raise ElephasError(objection)
