"""Figures on how consolidation keeps the memory."""

from collections import Counter
from dataclasses import dataclass

from elephas_dagster.common import clock
from elephas_dagster.facts.strength import ASSERTED_AS, TIERS, strength
from elephas_dagster.model.ontology import Depth
from elephas_dagster.store import facts, runs, usage
from elephas_dagster.store.reader import Reader
from elephas_dagster.store.usage import Use

Range = tuple[float, float | None]


@dataclass(frozen=True)
class Gauge:
    """`healthy` is None while there is nothing to measure. `high` is None for no upper bound."""

    name: str
    value: float | None
    low: float
    high: float | None
    healthy: bool | None


@dataclass(frozen=True)
class Stats:
    counts: dict[str, int]
    gauges: list[Gauge]
    cycles: dict[str, int]
    strength_tiers: dict[str, int]


def stats(reader: Reader) -> Stats:
    ledger = reader.ledger
    nodes, edges = (Counter(runs.count_by_status(ledger, table)) for table in ("nodes", "facts"))
    candidates, merged = ledger.count("members"), ledger.count("members WHERE reason IS NOT NULL")
    cycles = {depth.name.lower(): ledger.get(f"cycles_{depth.name.lower()}", 0) for depth in Depth}
    last_deep, deep_hours = ledger.get("last_deep"), reader.config.consolidation.deep_interval_hours
    seen = facts.sightings(ledger)
    used = usage.uses(reader.root, [key for key, *_ in seen], reader.now)
    tiers = Counter(
        strength(count + ASSERTED_AS * asserted, last, used.get((key, ""), Use()), reader.now).tier
        for key, count, asserted, last in seen
    )
    inferences = ledger.count("inferences")
    live, archived = nodes.total() - nodes["merged"], nodes["archived"] + edges["archived"]
    counts = {"nodes": nodes["confirmed"], "edges": edges["confirmed"], "pending": nodes["pending"] + edges["pending"]}
    counts |= {"archived": archived, "merged": merged, "conflicts": edges["conflict"], "inferences": inferences}
    measured: dict[str, tuple[float | None, Range]] = {
        "nodes": (nodes["confirmed"], (1, 500_000)),
        "edges": (edges["confirmed"], (0, 20_000_000)),
        "edge_to_node_ratio": (_ratio(edges["confirmed"], nodes["confirmed"]), (0.5, 40)),
        "pending_share": (_ratio(nodes["pending"], live), (0, 0.5)),
        "archived_share": (_ratio(nodes["archived"], live), (0, 0.6)),
        "merged_share": (_ratio(merged, candidates), (0, 0.9)),
        "conflict_share": (_ratio(edges["conflict"], edges["confirmed"] + edges["conflict"]), (0, 0.05)),
        "deep_cycles": (cycles["deep"], (1, None)),
        "hours_since_deep_cycle": (
            last_deep and round(24 * clock.days_between(last_deep, reader.now), 1),
            (0, 7 * deep_hours),
        ),
    }
    gauges = [
        Gauge(name, value, low, high, None if value is None or not live else low <= value <= (high or value))
        for name, (value, (low, high)) in measured.items()
    ]
    return Stats(counts, gauges, cycles, {tier: tiers[tier] for tier in TIERS})


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
