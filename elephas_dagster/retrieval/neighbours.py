"""What recall reads around the nodes that a question names. Each read is bounded, however busy the node."""

from collections.abc import Collection, Sequence

from elephas_dagster.model.conversation import CLAIM
from elephas_dagster.model.rows import Fact, Inference
from elephas_dagster.store.ledger import Ledger, among

_TRUE = f"""+status = 'confirmed' AND predicate <> '{CLAIM}'
            AND coalesce(valid_from <= ?2, 1) AND (?3 OR coalesce(?2 < valid_until, 1))"""


def facts(
    ledger: Ledger, ids: Collection[str], at: str, past: bool, predicates: Collection[str] | None, limit: int
) -> list[Fact]:
    """Those that hold at a time, and with `past` those that ended before it. The latest first."""
    order = "ORDER BY valid_until IS NULL = ?3, valid_from DESC, id LIMIT ?5"
    sql = f"""SELECT * FROM facts WHERE ({among("subject", ids)} OR {among("object", ids)}) AND {_TRUE}
              AND (?4 IS NULL OR predicate IN (SELECT value FROM json_each(?4))) {order}"""
    return ledger.rows(Fact, sql, ids, at, past, predicates, limit)


def between(ledger: Ledger, ids: Collection[str], at: str, past: bool, limit: int) -> list[Fact]:
    sql = f"SELECT * FROM facts WHERE {among('subject', ids)} AND {among('+object', ids)} AND {_TRUE} LIMIT ?4"
    return ledger.rows(Fact, sql, ids, at, past, limit)


def with_literal(ledger: Ledger, words: Sequence[str], at: str, past: bool, limit: int) -> list[Fact]:
    holds = "(SELECT count(*) FROM json_each(?1) WHERE instr(lower(literal), value))"
    sql = f"SELECT * FROM facts WHERE object IS NULL AND {_TRUE} AND {holds} ORDER BY {holds} DESC, id LIMIT ?4"
    return ledger.rows(Fact, sql, words, at, past, limit)


def spelled_with_any(ledger: Ledger, prefix: str, words: Sequence[str], limit: int) -> list[tuple[str, str]]:
    """Keys of that prefix, each with its promoted cluster. Those with the most of the words lead, then the shortest."""
    holds = [f"(instr(key, ?{at}) > 0)" for at in range(4, 4 + len(words))]
    sql = f"""SELECT key, cluster FROM keys CROSS JOIN nodes ON id = cluster
              WHERE key >= ?1 AND key < ?2 AND ({" OR ".join(holds)}) AND status = 'confirmed'
              ORDER BY {" + ".join(holds)} DESC, length(key), key LIMIT ?3"""
    return ledger.execute(sql, prefix, chr(ord(prefix) + 1), limit, *words).fetchall()


def inferences(ledger: Ledger, ids: Collection[str], words: Sequence[str], limit: int) -> list[Inference]:
    """Those about one of the nodes, or with one of the words in their type."""
    tests = ["instr(about, ?)"] * len(ids) + ["instr(type, ?)"] * len(words)
    sql = f"SELECT * FROM inferences WHERE {' OR '.join(tests) or 0} ORDER BY tier DESC, id LIMIT ?"
    return ledger.rows(Inference, sql, *[f'"{key}"' for key in ids], *words, limit)
