"""Reads the facts around the nodes that a question names. Each read is bounded, however busy the node."""

from collections.abc import Collection, Sequence

from elephas_dagster.model.rows import Fact, Inference
from elephas_dagster.store import fact_queries
from elephas_dagster.store.fact_queries import LATEST_FIRST, FactFilter
from elephas_dagster.store.ledger import Ledger


def _known(at: str, past: bool) -> FactFilter:
    return FactFilter(true_at=at, with_past=past, claims=False)


def facts(
    ledger: Ledger, ids: Collection[str], at: str, past: bool, predicates: Collection[str] | None, limit: int
) -> list[Fact]:
    """List the facts that hold at a time, the latest first. With `past`, those that ended before it lead."""
    wanted = _known(at, past)._replace(ends=ids, predicates=predicates)
    return fact_queries.some(ledger, wanted, limit, order=f"valid_until IS NULL = {past:d}, {LATEST_FIRST}")


def between(ledger: Ledger, ids: Collection[str], at: str, past: bool, limit: int) -> list[Fact]:
    return fact_queries.some(ledger, _known(at, past)._replace(ends=ids, both_ends=True), limit)


def with_literal(ledger: Ledger, words: Sequence[str], at: str, past: bool, limit: int) -> list[Fact]:
    """List the facts whose value has some of the words, those with most first."""
    known, parameters = fact_queries.select(_known(at, past))
    matches = "(SELECT count(*) FROM json_each(?) WHERE instr(lower(literal), value))"
    sql = f"SELECT * FROM ({known}) WHERE object IS NULL AND {matches} ORDER BY {matches} DESC, id LIMIT ?"
    return ledger.rows(Fact, sql, *parameters, words, words, limit)


def spelled_with_any(ledger: Ledger, prefix: str, words: Sequence[str], limit: int) -> list[tuple[str, str]]:
    """List the keys of a prefix with their promoted clusters: those with most of the words, then the shortest."""
    holds = [f"(instr(key, ?{at}) > 0)" for at in range(4, 4 + len(words))]
    sql = f"""SELECT key, cluster FROM keys CROSS JOIN nodes ON id = cluster
              WHERE key >= ?1 AND key < ?2 AND ({" OR ".join(holds)}) AND status = 'confirmed'
              ORDER BY {" + ".join(holds)} DESC, length(key), key LIMIT ?3"""
    return ledger.execute(sql, prefix, chr(ord(prefix) + 1), limit, *words).fetchall()


def inferences(ledger: Ledger, ids: Collection[str], words: Sequence[str], limit: int) -> list[Inference]:
    """List the inferences about one of the nodes, or with one of the words in their type."""
    tests = ["instr(about, ?)"] * len(ids) + ["instr(type, ?)"] * len(words)
    sql = f"SELECT * FROM inferences WHERE {' OR '.join(tests) or 0} ORDER BY tier DESC, id LIMIT ?"
    return ledger.rows(Inference, sql, *[f'"{key}"' for key in ids], *words, limit)
