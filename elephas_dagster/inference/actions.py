"""`recurring_behavior`: an action that is done again and again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import NamedTuple

from elephas_dagster.common import clock
from elephas_dagster.inference.habits import MOST_SUPPORT, kind_of
from elephas_dagster.inference.support import inference, tier_for
from elephas_dagster.model.rows import Inference


class Done(NamedTuple):
    """One signal of an action."""

    time: str
    signal: str
    skill: str
    run: str
    node: str
    name: str


def recurring(actions: Iterable[Done], least: int, zone: tzinfo) -> Iterator[Inference]:
    kinds: dict[str, dict[tuple[str, str, str], Done]] = defaultdict(dict)
    for done in sorted(actions):
        kinds[kind_of(done.name)].setdefault((done.skill, done.run, done.node), done)
    for kind, runs in kinds.items():
        if len(found := list(runs.values())) >= max(2, least):
            first, last, latest = found[0], found[-1], found[-max(MOST_SUPPORT, least) :]
            skills = " and ".join(sorted({done.skill for done in found}))
            span = f"from {clock.local_day(first.time, zone)} to {clock.local_day(last.time, zone)}"
            text = f"{last.name} was done {len(found)} times, {span}, by {skills}."
            nodes = list(dict.fromkeys(done.node for done in latest))
            # An action that is always the same is one node, so its signals are the support.
            support = nodes if len(nodes) >= least else [done.signal for done in latest]
            details = {"occurrences": len(found), "last": last.time}
            yield inference("recurring_behavior", [kind], tier_for(len(found), least), text, nodes, support, details)
