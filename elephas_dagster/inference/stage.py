"""The `inferences` stage. Only a deep pass does its work."""

from collections.abc import Iterator
from itertools import starmap

from elephas_dagster.inference import actions, habits, social
from elephas_dagster.inference.habits import Event
from elephas_dagster.model.ontology import Depth
from elephas_dagster.model.rows import Inference
from elephas_dagster.store import inferences as stored
from elephas_dagster.store import usage
from elephas_dagster.store.context import Change, Run


def inferences(run: Run) -> Change:
    ledger = run.ledger
    if run.depth < Depth.DEEP and not (run.rederive and ledger.get("last_deep")) and run.config.inference.enabled:
        return Change()
    with ledger.transaction():
        old = {row.id: row for row in stored.about(ledger, None)}
        found = [*_inferred(run), *stored.adopted_and_supported(ledger)] if run.config.inference.enabled else []
        for row in found:
            row.created_at = old[row.id].created_at if row.id in old else run.now
        changed = [row for row in found if row != old.get(row.id)]
        withdrawn = old.keys() - {row.id for row in found}
        ledger.put("inferences", changed)
        ledger.delete("inferences", "id", withdrawn)
    usage.prune(run.root)
    new = [{"id": row.id, "type": row.type, "description": row.description} for row in changed if row.id not in old]
    run.events["inferences"] += new
    run.counters.update(inferences_generated=len(new), inferences_withdrawn=len(withdrawn))
    return Change(len(changed) + len(withdrawn))


def _inferred(run: Run) -> Iterator[Inference]:
    ledger, least = run.ledger, run.config.inference.min_supporting_nodes
    people, links = stored.promoted_names(ledger, "Person"), stored.links(ledger)
    acquaintance = {name for name, kind in run.config.registry.items() if kind.acquaintance}
    attendance = {name for name, kind in run.config.registry.items() if kind.attendance}
    between = [link for link in links if link.subject in people and link.object in people]
    known = [(it.subject, it.object) for it in between if it.predicate in acquaintance and it.holds(run.now)]
    # Even a link that is not a fact shows that the two need no introduction, and so does a doubt that they are two.
    linked = {(it.subject, it.object) for it in between} | stored.reviewed_pairs(ledger)
    yield from social.opportunities(known, linked, people, least)

    held, places = (
        {key: Event(time, key, name) for time, key, name in stored.events(ledger)},
        stored.promoted_names(ledger, "Place"),
    )
    promoted = [link for link in links if link.status == "confirmed"]
    attendances = [
        (it.subject, held[it.object]._replace(time=held[it.object].time or it.event_time or ""))
        for it in promoted
        if it.predicate in attendance and it.subject in people and it.object in held
    ]
    where = dict(
        sorted((it.subject, it.object) for it in promoted if it.predicate == "occurred_at" and it.object in places)
    )
    yield from habits.patterns(held, attendances, where, people | places, least, run.config.zone)
    yield from actions.recurring(starmap(actions.Done, stored.actions(ledger)), least, run.config.zone)
