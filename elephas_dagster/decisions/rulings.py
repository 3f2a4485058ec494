"""What the standing decisions say of each candidate and signal."""

from collections.abc import Iterable

from elephas_dagster.model.confidence import Verdict
from elephas_dagster.model.decisions import Assertion, Decision, Ending, Invalidation, Rejection
from elephas_dagster.model.rows import Cluster

AUTHORITY = {"adoption": 0, "agent": 1, "person": 2}


class Rulings:
    """The latest decision counts, except that an agent's never overrides a person's. The earliest end counts."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self._verdicts: dict[str, tuple[int, Decision]] = {}
        self.ends: dict[str, str] = {}
        for rank, decision in enumerate(sorted(decisions, key=lambda decision: AUTHORITY[decision.actor])):
            for key in decision.reopens if isinstance(decision, Assertion) else ():
                self.ends.pop(key, None)
            if isinstance(decision, Ending):
                for key in decision.ends + decision.outranks:
                    self.ends[key] = min(decision.ends_at, self.ends.get(key, "~"))
            if not isinstance(decision, Invalidation):
                self._verdicts.update(dict.fromkeys(decision.subjects, (rank, decision)))

    def __bool__(self) -> bool:
        return bool(self._verdicts)

    @property
    def subjects(self) -> Iterable[str]:
        return self._verdicts.keys()

    def rejections(self) -> list[Decision]:
        return [decision for _, decision in self._verdicts.values() if isinstance(decision, Rejection)]

    def on_cluster(self, cluster: Cluster, members: Iterable[str]) -> Decision | None:
        """Find the decision on a cluster. The rejection of a record that was absorbed since is not the survivor's."""
        decided = [(key, self._verdicts[key][1]) for key in members]
        return self.on(
            key
            for key, it in decided
            if not isinstance(it, Rejection) or key == cluster.anchor or it.target == cluster.id
        )

    def on(self, ids: Iterable[str]) -> Decision | None:
        found = [self._verdicts[key] for key in ids if key in self._verdicts]
        return max(found, key=lambda verdict: verdict[0])[1] if found else None


def verdict(decision: Decision) -> Verdict:
    who = {"adoption": "in the adopted Chronicle", "agent": "by an agent", "person": "by a person"}[decision.actor]
    why = f"{who}: {decision.reason}" if decision.reason else who
    if isinstance(decision, Rejection):
        return Verdict("rejected", f"rejected {why}")
    return Verdict("confirmed", f"{'asserted' if isinstance(decision, Assertion) else 'promoted'} {why}")
