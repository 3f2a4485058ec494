"""The `facts` stage: it promotes clusters to nodes, and the links between them to facts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from elephas_dagster.common.text import digest
from elephas_dagster.decisions.rulings import Rulings
from elephas_dagster.facts.links import FactMaker, between_clusters, fact_id, retired
from elephas_dagster.facts.nodes import judged
from elephas_dagster.model.confidence import Policy, decode_tally
from elephas_dagster.model.decisions import Assertion, Decision, Invalidation, Promotion, Rejection
from elephas_dagster.model.ontology import TIERS, Depth, Json
from elephas_dagster.model.rows import Fact, Node
from elephas_dagster.store import clusters, decisions
from elephas_dagster.store import facts as stored
from elephas_dagster.store.context import PREVIEW, Change, Run
from elephas_dagster.store.ledger import Ids, encode
from elephas_dagster.store.reader import Reader

CLUSTERS_AT_ONCE = 50_000


def facts(run: Run) -> Change:
    ledger, policy = run.ledger, Policy.at(run.depth, run.now)
    shown, before = list[Fact](), run.counters["facts_judged_anew"]
    with ledger.transaction():
        rulings = Rulings(decisions.standing(ledger, Promotion, Rejection, Assertion, Invalidation))
        ruled = _rulings_by_cluster(run, rulings)
        everything = ledger.changed("predicates", digest(encode(run.config.predicates))) or run.everything
        marked, moved, subjects, after = *map(ledger.take, ("nodes", "links", "subjects")), ledger.get("linked", 0)
        if everything or not after or marked is None or moved is None or subjects is None:
            batches = _batches(run)
            nodes = [node for ids in batches for node in _nodes(run, ids, policy, ruled)]
            for ids in batches:
                _facts(run, ids, policy, rulings, shown)
        else:
            scheduled = run.depth >= Depth.SCHEDULED
            ripe = stored.ripe_nodes(ledger, policy.ripe_before) if scheduled else ()
            nodes = _nodes(run, marked.union(ripe), policy, ruled)
            moved = moved.union(member.candidate for member in clusters.members(ledger, [node.id for node in nodes]))
            subjects = subjects.union(stored.ripe_subjects(ledger, policy.ripe_before) if scheduled else ())
            _facts(run, subjects | _subjects(run, after, moved), policy, rulings, shown)
        ledger.set("linked", ledger.get("clustered", 0))
        # The graph shows the employer and the city that hold, which the mere passing of time can change.
        if run.depth == Depth.DEEP and stored.any_turning(ledger, ledger.get("last_deep", ""), run.now):
            ledger.touch()
        if ledger.changed(f"last_{run.depth.name.lower()}", run.now):
            cycles = f"cycles_{run.depth.name.lower()}"
            ledger.set(cycles, ledger.get(cycles, 0) + 1)
    return Change(len(nodes) + run.counters["facts_judged_anew"] - before, _report(run, nodes, shown, ruled))


def _batches(run: Run) -> list[Ids]:
    """Split the clusters into batches. Reading whole tables is quickest, but past a size takes too much memory."""
    ids = sorted(clusters.names(run.ledger, None))
    parts: list[Ids] = [set(ids[start : start + CLUSTERS_AT_ONCE]) for start in range(0, len(ids), CLUSTERS_AT_ONCE)]
    return parts if len(parts) > 1 else [None]


def _rulings_by_cluster(run: Run, rulings: Rulings) -> dict[str, Decision | None]:
    """Find the decision that counts for each cluster with a member that was decided on."""
    members = defaultdict(list)
    for candidate, cluster in clusters.of_candidates(run.ledger, list(rulings.subjects)).items():
        members[cluster].append(candidate)
    found = clusters.by_id(run.ledger, list(members))
    return {key: rulings.on_cluster(cluster, members[key]) for key, cluster in found.items()}


def _nodes(run: Run, ids: Ids, policy: Policy, ruled: Mapping[str, Decision | None]) -> list[Node]:
    """Judge clusters, and return the nodes whose status changed."""
    ledger, old = run.ledger, stored.nodes(run.ledger, ids)
    found = [
        judged(cluster, decode_tally(cluster.evidence), ruled.get(key), old.get(key), policy)
        for key, cluster in clusters.by_id(ledger, ids).items()
    ]
    run.counters["candidates_evaluated"] += len(found)
    ledger.put("nodes", [node for node in found if node != old.get(node.id)])
    return [node for node in found if node.id not in old or node.status != old[node.id].status]


def _subjects(run: Run, after: int, moved: frozenset[str]) -> set[str]:
    """Find the clusters whose facts new links or moved candidates can change."""
    registry, ends = run.config.registry, set()
    for subject, predicate, other in stored.ends(run.ledger, after, moved):
        ends.add(subject)
        if other and predicate in registry and registry[predicate].symmetric:
            ends.add(other)
    return set(clusters.of_candidates(run.ledger, ends).values())


def _facts(run: Run, subjects: Ids, policy: Policy, rulings: Rulings, shown: list[Fact]) -> None:
    """Judge the facts of some subjects, and add the first few that are promoted to `shown`."""
    ledger, registry, whole = run.ledger, run.config.registry, subjects is None
    candidates = None if whole else [member.candidate for member in clusters.members(ledger, subjects)]
    links = list(stored.links(ledger, candidates, [name for name, it in registry.items() if it.symmetric]))
    ends = None if whole else {end for link in links for end in (link.subject, link.object) if end}
    cluster_of = clusters.of_candidates(ledger, ends)
    links = [it for it in between_clusters(links, cluster_of, registry) if subjects is None or it.subject in subjects]
    old = own = stored.of_subjects(ledger, subjects)
    if not whole:
        # A fact keeps its id when its subject changes.
        old = own | stored.by_id(ledger, {fact_id(link.id) for link in links} - own.keys())
    maker = FactMaker(
        registry, policy, rulings, stored.statuses(ledger, None if whole else set(cluster_of.values())), old
    )
    found = {fact.id: fact for fact in maker.facts(links)}
    found |= {key: retired(fact) for key, fact in own.items() if key not in found}
    run.counters["facts_evaluated"] += len(found)
    changed = [fact for key, fact in found.items() if fact != old.get(key)]
    stored.put(ledger, changed, old, run.now)
    anew = [fact for fact in changed if fact.id not in old or fact.status != old[fact.id].status]
    promoted = [fact for fact in anew if fact.status == "confirmed"]
    shown += promoted[: PREVIEW - len(shown)]
    run.counters.update(
        facts_updated=len(changed),
        facts_judged_anew=len(anew),
        facts_promoted=len(promoted),
        candidates_flagged=sum(fact.status == "conflict" for fact in anew),
    )


def _report(run: Run, nodes: list[Node], shown: list[Fact], ruled: Mapping[str, Decision | None]) -> list[Json]:
    """Note the promotions and rejections for the run's journal, and return a preview."""
    wanted = {node.id for node in nodes if node.status in ("confirmed", "rejected")}
    known = clusters.by_id(run.ledger, wanted.union(*[(fact.subject, fact.object or "") for fact in shown]))
    promoted = [
        {
            "candidate_id": known[node.id].anchor,
            "entity_id": node.id,
            "entity_name": known[node.id].name,
            "confidence": TIERS[node.tier],
            "reason": node.reason,
            "by": "decision" if isinstance(ruled.get(node.id), Promotion) else "auto",
        }
        for node in nodes
        if node.status == "confirmed"
    ]
    rejected = [
        {"candidate_id": known[node.id].anchor, "reason": node.reason} for node in nodes if node.status == "rejected"
    ]
    run.events["promotions"] += promoted
    run.events["rejections"] += rejected
    run.counters.update(
        candidates_promoted=len(promoted),
        candidates_rejected=len(rejected),
        candidates_archived=sum(node.status == "archived" for node in nodes),
    )
    preview = [{"id": it["entity_id"], "fact": it["entity_name"], "why": it["reason"]} for it in promoted[:PREVIEW]]
    for fact in shown:
        text = f"{known[fact.subject].name} {fact.predicate} {known[fact.object].name if fact.object else fact.literal}"
        preview.append({"id": fact.id, "fact": text, "why": fact.reason})
    return preview


def facts_due(reader: Reader) -> Iterator[str]:
    if reader.ledger.get("linked", 0) != reader.ledger.get("clustered", 0):
        yield "clusters wait to be judged"


def ripening(reader: Reader) -> Iterator[str]:
    before = Policy.at(Depth.SCHEDULED, reader.now).ripe_before
    if stored.ripe_nodes(reader.ledger, before) or stored.ripe_subjects(reader.ledger, before):
        yield "evidence of medium confidence is a day old"


def ageing(reader: Reader) -> Iterator[str]:
    if last := reader.ledger.get("last_deep"):
        if stored.any_fading(reader.ledger, *[Policy.at(Depth.DEEP, time).faded_before for time in (last, reader.now)]):
            yield "weak candidates are old enough to archive"
        if stored.any_turning(reader.ledger, last, reader.now):
            yield "a fact began or ceased to hold"
