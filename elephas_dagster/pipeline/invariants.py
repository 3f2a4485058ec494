"""Looks for breaches of what must be true of every ledger."""

from elephas_dagster.model.ontology import TABLES
from elephas_dagster.store.ledger import Ledger, encode


def facts_without_signal(ledger: Ledger) -> list[str]:
    return ledger.column(
        """SELECT id FROM nodes WHERE status = 'confirmed' AND NOT EXISTS (
               SELECT 1 FROM members WHERE cluster = nodes.id AND (
                   EXISTS (SELECT 1 FROM signals WHERE subject = candidate)
                   OR EXISTS (SELECT 1 FROM signals WHERE object = candidate)
               )
           )
           UNION ALL
           SELECT id FROM facts WHERE status = 'confirmed' AND NOT EXISTS (
               SELECT 1 FROM json_each(facts.evidence) CROSS JOIN signals ON signals.id = value
           )"""
    )


def orphaned_signals(ledger: Ledger) -> list[str]:
    """List the signals that went through every stage, yet have an end in no cluster, or that no fact cites.

    A challenger's link is rightly cited by none, and so is one whose two ends turned out to be one thing.
    """
    return ledger.column(
        """WITH lost AS MATERIALIZED (
               SELECT id FROM (
                   SELECT DISTINCT subject AS id FROM signals
                   UNION SELECT DISTINCT object FROM signals WHERE object IS NOT NULL
               ) AS ends
               WHERE NOT EXISTS (
                   SELECT 1 FROM candidates JOIN members ON candidate = candidates.id
                   JOIN nodes ON nodes.id = cluster WHERE candidates.id = ends.id
               )
           )
           SELECT id FROM signals WHERE +n <= ?1 AND (subject IN lost OR object IN lost)
           UNION
           SELECT id FROM signals
           WHERE n <= ?1 AND predicate IS NOT NULL AND counts
           AND id NOT IN (SELECT value FROM facts, json_each(evidence) WHERE status != 'merged')
           AND (SELECT cluster FROM members WHERE candidate = subject)
               IS NOT (SELECT cluster FROM members WHERE candidate = object)""",
        ledger.get("linked", 0),
    )


def graph_counts(ledger: Ledger) -> dict[str, int]:
    """Count the rows that Chronicle should have, counted without the code that builds it."""
    nodes = ledger.execute(
        """SELECT json_extract(?1, '$.' || type) AS shown_in, count(*) FROM nodes JOIN clusters USING (id)
           WHERE status = 'confirmed' OR (status = 'merged' AND record_time IS NOT NULL AND shown_in = 'Entity')
           GROUP BY shown_in""",
        encode(TABLES),
    )
    edges, literals = ledger.execute(
        """SELECT count(object), count(*) - count(object) FROM facts
           WHERE status = 'confirmed' AND id NOT IN (SELECT id FROM private_claims)"""
    ).fetchone()
    return {
        **dict.fromkeys(TABLES.values(), 0),
        **dict(nodes),
        "Relates": edges,
        "Fact": literals,
        "Signal": ledger.count("signals") - ledger.count("private_claims JOIN signals ON signals.id = signal"),
        "Candidate": ledger.count("candidates") + ledger.count("former WHERE kind = 'candidate'"),
        "Inference": ledger.count("inferences"),
    }
