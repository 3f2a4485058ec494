"""Whether a cluster is a node of Chronicle."""

from elephas_dagster.decisions.rulings import verdict
from elephas_dagster.model.confidence import Policy, Tally, Verdict
from elephas_dagster.model.decisions import Decision
from elephas_dagster.model.rows import Cluster, Node


def judged(cluster: Cluster, evidence: Tally, ruling: Decision | None, old: Node | None, policy: Policy) -> Node:
    if cluster.merged_into:
        status, reason, ripens = Verdict("merged", f"merged into {cluster.merged_into}")
    elif ruling:
        status, reason, ripens = verdict(ruling)
    else:
        faded = old is not None and old.status == "archived" and old.signals == evidence.signals
        status, reason, ripens = policy.judge(evidence, published=bool(old and old.record_time), faded=faded)
    since = old if old and old.status == status else None
    return Node(
        cluster.id,
        status,
        reason,
        evidence.tier,
        evidence.signals,
        old.skill if old and (cluster.merged_into or old.skill in evidence.skills) else next(iter(evidence.skills), ""),
        ripens,
        old.queued_at if old and (since or status != "pending") else policy.now,
        None if status == "pending" else since.resolved_at if since else policy.now,
        (old and old.record_time) or (policy.now if status == "confirmed" else None),
    )
