"""Possible matches, and the decisions that join or part records."""

from dataclasses import dataclass
from functools import partial

from elephas_dagster.common.paths import Root
from elephas_dagster.identity import merges
from elephas_dagster.model.ontology import Actor
from elephas_dagster.pipeline.deciding import Outcome, decide
from elephas_dagster.pipeline.reading import on_root, reading

reviews = on_root(merges.reviews)


@dataclass(frozen=True)
class Resolution:
    pair: merges.Pair
    result: merges.Result
    reason: str
    outcome: Outcome | None = None


def resolve(root: Root, a: str, b: str, *, by: Actor = "person") -> Resolution:
    """Score a pair, and merge it or put it up for review if the thresholds say so."""
    with reading(root) as reader:
        pair, result, reason, plan = merges.weigh(reader, a, b)
    command = "elephas.identity.merge" if result == "merged" else "elephas.identity.resolve"
    return Resolution(pair, result, reason, decide(root, command, plan, by) if plan else None)


def merge(
    root: Root, keep: str, other: str, reason: str = "", *, by: Actor = "person", publish: bool = True
) -> Outcome:
    """Make two records one. `keep` keeps its id and name, and the other's lead to it."""
    plan = partial(merges.merge, keep=keep, other=other, reason=reason)
    return decide(root, "elephas.identity.merge", plan, by, publish)


def unmerge(root: Root, other: str, reason: str = "", *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Take a record back out of the one that it was merged into, by a pass or by a decision, for good."""
    plan = partial(merges.unmerge, other=other, reason=reason)
    return decide(root, "elephas.identity.unmerge", plan, by, publish)


def distinct(root: Root, a: str, b: str, reason: str = "", *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Say that two records are not the same, which also parts them if they were merged."""
    plan = partial(merges.distinct, a=a, b=b, reason=reason)
    return decide(root, "elephas.identity.distinct", plan, by, publish)
