"""Facts from the signals that relate things."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from elephas_dagster.decisions.rulings import Rulings, verdict
from elephas_dagster.facts.timeline import Interval, Moment, moment, timeline
from elephas_dagster.model.confidence import Policy, Tally, Verdict, tally
from elephas_dagster.model.ontology import Status
from elephas_dagster.model.predicates import UNKNOWN_PREDICATE, Predicate
from elephas_dagster.model.rows import Fact, Link


def fact_id(signal: str) -> str:
    return "fact_" + signal.removeprefix("sig_")


def between_clusters(
    links: Iterable[Link], cluster_of: Mapping[str, str], registry: Mapping[str, Predicate]
) -> Iterator[Link]:
    """Put clusters at the ends of links. A symmetric one gets the same direction however it was seen."""
    symmetric = {name for name, predicate in registry.items() if predicate.symmetric}
    for link in links:
        subject, other = cluster_of.get(link.subject), link.object and cluster_of.get(link.object)
        if subject and subject != other and (other or not link.object):
            if other and other < subject and link.predicate in symmetric:
                subject, other = other, subject
            link.subject, link.object = subject, other
            yield link


class FactMaker:
    def __init__(
        self,
        registry: Mapping[str, Predicate],
        policy: Policy,
        rulings: Rulings,
        nodes: Mapping[str, Status],
        old: Mapping[str, Fact],
    ) -> None:
        self.registry, self.policy, self.rulings, self.nodes, self.old = registry, policy, rulings, nodes, old
        self._judged: tuple[Interval | None, int, Tally, Fact | None] = None, 0, Tally(), None

    def facts(self, links: Iterable[Link]) -> Iterator[Fact]:
        """Make the facts of some subjects, from all of their links."""
        slots: dict[tuple[str | None, ...], list[Moment]] = defaultdict(list)
        for link in links:
            slot: tuple[str | None, ...]
            predicate = self.registry.get(link.predicate, UNKNOWN_PREDICATE)
            if exclusive := bool(predicate.stance):
                slot = link.subject, predicate.stance, link.object, link.literal
            elif exclusive := predicate.one_at_a_time:
                slot = link.subject, link.predicate
            else:
                slot = link.subject, link.predicate, link.object, link.literal
            slots[slot].append(moment(link, exclusive, self.rulings.ends))
        for moments in slots.values():
            yield from map(self._fact, timeline(moments, self._judge, self._decided))

    def _decided(self, links: list[Link]) -> str | None:
        ruling = self.rulings.on([link.id for link in links])
        # What an adopted Chronicle held was promoted by a program, and settles no conflict.
        return ruling.kind if ruling and ruling.actor != "adoption" and ruling.kind != "assert" else None

    def _weighed(self, interval: Interval) -> tuple[Tally, Fact | None]:
        """Weigh the evidence, and find the fact that it continues: the first promoted of those anchored in it."""
        if self._judged[:2] != (interval, len(interval.moments)):
            links = interval.links
            earlier = [self.old[key] for link in links if (key := fact_id(link.id)) in self.old] if self.old else ()
            first = min(earlier, key=lambda f: (f.record_time or "~", f.status == "merged", f.id), default=None)
            self._judged = interval, len(links), tally(links), first
        return self._judged[2:]

    def _judge(self, interval: Interval) -> Verdict:
        evidence, old = self._weighed(interval)
        if self.rulings and (ruling := self.rulings.on([seen.id for seen in interval.moments])):
            found = verdict(ruling)
        else:
            faded = old is not None and old.status == "archived" and old.last_seen == evidence.last_seen
            found = self.policy.judge(evidence, published=bool(old and old.record_time), faded=faded)
        if found.status == "confirmed":
            link = interval.moments[0].link
            for end in (link.subject, link.object):
                if end and (status := self.nodes.get(end, "pending")) != "confirmed":
                    return Verdict(status, f"one of its ends is {status}")
        return found

    def _fact(self, interval: Interval) -> Fact:
        (evidence, old), links = self._weighed(interval), interval.links
        link, (status, reason, ripens), now = links[0], interval.verdict, self.policy.now
        fact = Fact(
            old.id if old else fact_id(link.id),
            link.subject,
            link.predicate,
            link.object,
            link.literal,
            status,
            reason,
            evidence.tier,
            msgspec.json.encode([link.id for link in links]).decode(),
            next(filter(None, [link.event_time for link in links]), None),
            interval.start,
            interval.until,
            evidence.last_seen,
            ripens,
            old.record_time if old else None,
        )
        fact.asserted = int(evidence.asserted)
        if status == "confirmed":
            fact.record_time = fact.record_time or now
            fact.believed_since = old.believed_since if old and _belief(old) == _belief(fact) else now
        return fact


def _belief(fact: Fact) -> tuple[str | None, ...]:
    return fact.status, fact.subject, fact.object, fact.valid_from, fact.valid_until


def retired(fact: Fact) -> Fact:
    """Retire a fact whose evidence now counts for another, or for none. Its row stays, so its id can come back."""
    reason = "its evidence was withdrawn, or belongs to another fact"
    return msgspec.structs.replace(fact, status="merged", reason=reason, ripens=None, believed_since=None)
