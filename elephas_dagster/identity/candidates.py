"""The `candidates` stage: one candidate for each distinct record, with a tally of its evidence."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from elephas_dagster.model.confidence import Tally, decode_tally, tally
from elephas_dagster.model.ontology import TIERS, Record, decode_record
from elephas_dagster.model.rows import Candidate
from elephas_dagster.store import clusters, signals
from elephas_dagster.store.context import PREVIEW, Change, Run
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.reader import Reader

NO_EVIDENCE = encode(Tally())


def candidates(run: Run) -> Change:
    """Tally the evidence of each candidate that has new or withdrawn signals."""
    ledger = run.ledger
    with ledger.transaction():
        after, marked = ledger.get("scored", 0), ledger.take("candidates")
        everything = run.everything or marked is None or not after
        ids = signals.named_after(ledger, 0 if everything else after).union(marked or ())
        old = signals.candidates(ledger, None if everything else ids)
        evidence = dict.fromkeys(ids, NO_EVIDENCE)
        for candidate, found in groupby(signals.supports(ledger, None if everything else ids), attrgetter("candidate")):
            evidence[candidate] = encode(tally([support for support in found if support.counts]))
        changed = [
            Candidate(key, found, old[key].created_at if key in old else run.now)
            for key, found in evidence.items()
            if key not in old or old[key].evidence != found
        ]
        ledger.put("candidates", changed)
        ledger.mark("identity", [row.id for row in changed] if old or after else None)
        # A record that only challengers had seen was left out of matching until now.
        ledger.mark("release", [row.id for row in changed if row.id in old and old[row.id].evidence == NO_EVIDENCE])
        # One that has lost all its evidence may have been what held its cluster together.
        emptied = [row.id for row in changed if row.id in old and row.evidence == NO_EVIDENCE]
        ledger.mark("release", clusters.companions(ledger, emptied))
        if (newest := signals.newest(ledger)) != after:
            ledger.set("scored", newest)
            ledger.touch()
    run.counters["candidates_created"] += sum(row.id not in old for row in changed)
    shown = changed[:PREVIEW]
    records = signals.records(ledger, [row.id for row in shown])
    return Change(len(changed), [_preview(row, decode_record(records[row.id])) for row in shown])


def _preview(row: Candidate, record: Record) -> dict[str, object]:
    seen = decode_tally(row.evidence)
    return {
        "id": row.id,
        "name": record.name,
        "type": record.type,
        "confidence": TIERS[seen.tier],
        "signals": seen.signals,
    }


def candidates_due(reader: Reader) -> Iterator[str]:
    if signals.newest(reader.ledger) != reader.ledger.get("scored", 0):
        yield "signals wait to be scored"
