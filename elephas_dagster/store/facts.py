"""Nodes, facts and the links that they are made from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import starmap

from msgspec.structs import astuple

from elephas_dagster.model.ontology import Status
from elephas_dagster.model.rows import Fact, Link, Node
from elephas_dagster.store.ledger import Ids, Ledger, among


def nodes(ledger: Ledger, ids: Ids) -> dict[str, Node]:
    return {row.id: row for row in ledger.rows(Node, f"SELECT * FROM nodes WHERE {among('id', ids)}", ids)}


def statuses(ledger: Ledger, ids: Ids) -> dict[str, Status]:
    return dict(ledger.execute(f"SELECT id, status FROM nodes WHERE {among('id', ids)}", ids))


def published(ledger: Ledger, ids: Ids) -> dict[str, str]:
    """List the clusters that are or once were in Chronicle, with their record times."""
    return dict(
        ledger.execute(f"SELECT id, record_time FROM nodes WHERE {among('id', ids)} AND record_time NOT NULL", ids)
    )


def ripe_nodes(ledger: Ledger, before: str) -> list[str]:
    return ledger.column("SELECT id FROM nodes WHERE status = 'pending' AND ripens <= ?", before)


def ripe_subjects(ledger: Ledger, before: str) -> list[str]:
    return ledger.column("SELECT subject FROM facts WHERE status IN ('pending', 'conflict') AND ripens <= ?", before)


def links(ledger: Ledger, candidates: Ids, symmetric: Collection[str]) -> Iterator[Link]:
    """List the links of which a candidate is the subject, or either end if they are symmetric."""
    columns = ", ".join(Link.__struct_fields__)
    as_object = f"{among('object', candidates)} AND predicate IN (SELECT value FROM json_each(?2))"
    sql = f"""SELECT {columns} FROM signals
              WHERE predicate IS NOT NULL AND counts AND ({among("subject", candidates)} OR ({as_object}))"""
    return starmap(Link, ledger.execute(sql, candidates, symmetric))


def ends(ledger: Ledger, after: int, candidates: Collection[str]) -> set[tuple[str, str, str | None]]:
    """Subject, predicate and object of the links that are newer than `after` or touch a candidate."""
    sql = "SELECT subject, predicate, object FROM signals WHERE predicate IS NOT NULL AND"
    touching = ledger.execute(f"{sql} ({among('subject', candidates)} OR {among('object', candidates)})", candidates)
    return {*ledger.execute(f"{sql} n > ?", after), *touching}


def of_subjects(ledger: Ledger, ids: Ids) -> dict[str, Fact]:
    return {row.id: row for row in ledger.rows(Fact, f"SELECT * FROM facts WHERE {among('subject', ids)}", ids)}


def by_id(ledger: Ledger, ids: Ids) -> dict[str, Fact]:
    return {row.id: row for row in ledger.rows(Fact, f"SELECT * FROM facts WHERE {among('id', ids)}", ids)}


def put(ledger: Ledger, changed: Sequence[Fact], before: Mapping[str, Fact], now: str) -> None:
    """Store facts, and keep what was believed until now."""
    ended = [
        (*astuple(old), now)
        for fact in changed
        if (old := before.get(fact.id)) and old.believed_since not in (None, now, fact.believed_since)
    ]
    ledger.many(f"INSERT INTO beliefs VALUES ({'?, ' * len(Fact.__struct_fields__)}?)", ended)
    ledger.put("facts", changed)


def holding_evidence_of(ledger: Ledger, key: str) -> Fact | None:
    """Find the live fact that has the signal after which a fact's id is made."""
    signal = "sig_" + key.removeprefix("fact_")
    if (fact := by_id(ledger, [key]).get(key)) and fact.status != "merged":
        return fact
    sql = """SELECT facts.* FROM signals JOIN members ON candidate IN (signals.subject, signals.object)
             JOIN facts ON facts.subject = cluster
             WHERE signals.id = ?1 AND status <> 'merged' AND instr(evidence, ?1)"""
    return next(iter(ledger.rows(Fact, sql, signal)), None) if key.startswith("fact_") else None


def predicates_outside(ledger: Ledger, known: Collection[str]) -> list[tuple[str, int, str]]:
    """List the predicates that are not known, each with its number of facts and one of them."""
    sql = f"""SELECT predicate, count(*), min(id) FROM facts
              WHERE NOT {among("predicate", known)} AND status NOT IN ('merged', 'rejected') GROUP BY predicate"""
    return ledger.execute(sql, known).fetchall()


def sightings(ledger: Ledger) -> list[tuple[str, int, int, str]]:
    """List each fact's id, its number of signals, whether one is an assertion, and when it was last seen."""
    sql = "SELECT id, json_array_length(evidence), asserted, last_seen FROM facts WHERE status = 'confirmed'"
    return ledger.execute(sql).fetchall()


def count_facts(ledger: Ledger) -> int:
    """Promoted nodes and relationships."""
    confirmed = "SELECT count(*) FROM {} WHERE status = 'confirmed'"
    return sum(ledger.value(confirmed.format(table)) for table in ("nodes", "facts"))


def any_fading(ledger: Ledger, seen_after: str, seen_before: str) -> bool:
    """Tell whether something that is pending was last seen in a span."""
    return bool(
        ledger.value(
            """SELECT 1 FROM (
                   SELECT json_extract(evidence, '$[5]') AS last_seen FROM nodes JOIN clusters USING (id)
                   WHERE status = 'pending'
                   UNION ALL SELECT last_seen FROM facts WHERE status IN ('pending', 'conflict')
               ) WHERE last_seen > ? AND last_seen <= ?""",
            seen_after,
            seen_before,
        )
    )


def any_turning(ledger: Ledger, first: str, last: str) -> bool:
    """Tell whether a fact began or ceased to hold in a span."""
    sql = """SELECT 1 FROM facts WHERE status = 'confirmed'
             AND (valid_from BETWEEN ?1 AND ?2 OR valid_until BETWEEN ?1 AND ?2)"""
    return bool(ledger.value(sql, first, last))
