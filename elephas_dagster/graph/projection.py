"""The ledger as the rows of Chronicle's tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from elephas_dagster.common import clock
from elephas_dagster.common.paths import SKILL
from elephas_dagster.graph.schema import KNOWLEDGE
from elephas_dagster.model.ontology import TABLES, TIERS, Json, Record
from elephas_dagster.store import profiles_at
from elephas_dagster.store.clusters import merge_histories, possible_matches
from elephas_dagster.store.files import PATH
from elephas_dagster.store.ledger import Ledger, encode

ROWS_AT_ONCE = 20_000
Row = Sequence[str | None]
# The list in a Signal's `provenance`: its file, and then columns of the ledger.
PROVENANCE = """file run_id kind confidence counts subject supports predicate object literal event_time valid_from
    valid_until withdrawn_at""".split()
_ATTRIBUTES = ("org", "occupation", "city", "address", "birth_date")


def _case(column: str, words: dict[Any, str]) -> str:
    return f"CASE {column} " + " ".join(f"WHEN {key!r} THEN {word!r}" for key, word in words.items()) + " END"


_TIER, _TABLE = _case("tier", TIERS), _case("type", TABLES)
_SHARED = "id NOT IN (SELECT signal FROM private_claims)"
_TIMED = f"predicate, facts.evidence, {_TIER}, event_time, record_time, valid_from, valid_until"


class Batch(NamedTuple):
    """Rows of one table, with one pair of ends if they are edges. The batches of a table come together."""

    table: str
    rows: Iterable[Row]
    ends: tuple[str, str] | None = None


def batches(ledger: Ledger) -> Iterator[Batch]:
    """Yield the signals first, and nodes before their edges. Read each batch before asking for the next."""
    yield Batch("Signal", _signals(ledger))
    matches = possible_matches(ledger)
    yield Batch("Candidate", _candidates(ledger, matches))
    yield Batch("Supports", _supports(ledger), ("Signal", "Candidate"))
    live: dict[str, str] = {}
    for table in KNOWLEDGE:
        yield Batch(table, _nodes(ledger, table, matches, live))
    members = ledger.execute("SELECT candidate, cluster FROM members")
    yield from _by_ends("Promotes", members, live, "Candidate")
    sql = f"SELECT subject, object, {_TIMED}, id FROM facts WHERE status = 'confirmed' AND object IS NOT NULL"
    yield from _by_ends("Relates", ledger.execute(sql), live)
    sql = f"SELECT id, subject, literal, {_TIMED} FROM facts WHERE status = 'confirmed' AND object IS NULL"
    sql += " AND id NOT IN (SELECT id FROM private_claims)"
    yield Batch("Fact", ledger.execute(sql))
    sql = f"SELECT id, type, {_TIER}, support, description, created_at, details FROM inferences"
    yield Batch("Inference", ledger.execute(sql))
    sql = """SELECT DISTINCT inferences.id, coalesce(merged_into, value) FROM inferences, json_each(about)
             JOIN clusters ON clusters.id = value"""
    yield from _by_ends("Infers", ledger.execute(sql), live, "Inference")
    yield Batch("Lasting", _lasting(ledger))


def _signals(ledger: Ledger) -> Iterable[Row]:
    return ledger.execute(
        f"""SELECT id, signals.skill, signals.source_type, journal_type, payload, relevance, seen_at,
                   iif(signals.n <= ?, 'consumed', 'active'),
                   json_array({PATH}, {", ".join(PROVENANCE[1:])})
            FROM signals LEFT JOIN files ON files.n = file WHERE {_SHARED}""",
        ledger.get("scored", 0),
    )


def _supports(ledger: Ledger) -> Iterable[Row]:
    return ledger.execute(f"SELECT id, candidate FROM supports WHERE n <= ? AND {_SHARED}", ledger.get("scored", 0))


def _candidates(ledger: Ledger, matches: dict[str, list[str]]) -> Iterator[Row]:
    rows = ledger.execute(
        f"""WITH supporting AS (
                SELECT candidate AS id, json_group_array(id) AS signals
                FROM (SELECT candidate, id FROM supports WHERE +n <= ? AND {_SHARED} ORDER BY +candidate, n)
                GROUP BY candidate
            )
            SELECT candidates.id, {_case("json_extract(body, '$.type')", TABLES)}, body,
                   coalesce(supporting.signals, '[]'), coalesce({_TIER}, 'low'),
                   iif(json_extract(evidence, '$[6]'), 'user', 'agent_only'),
                   CASE status WHEN 'ignored' THEN 'archived' ELSE coalesce(status, 'pending') END,
                   created_at, resolved_at, iif(resolved_at IS NULL, NULL, nodes.reason), cluster, '[]'
            FROM candidates JOIN records USING (id) LEFT JOIN supporting USING (id)
            LEFT JOIN members ON candidate = candidates.id LEFT JOIN nodes ON nodes.id = cluster""",
        ledger.get("scored", 0),
    )
    for row in rows:
        yield (*row[:-1], encode(matches[row[-2]])) if row[-2] in matches else row
    # An adopted candidate keeps its row. Its signals now support the records that they hold.
    yield from ledger.execute(
        """SELECT id, json_extract(body, '$.proposed_type'), (SELECT body FROM records WHERE records.id = target), '[]',
                  json_extract(body, '$.confidence'), json_extract(body, '$.user_relevance'), 'merged',
                  json_extract(body, '$.created_at'),
                  nullif(json_extract(body, '$.resolved_at'), ''), 'adopted as ' || target, cluster, '[]'
           FROM former JOIN members ON candidate = target WHERE kind = 'candidate'"""
    )


def _nodes(ledger: Ledger, table: str, matches: dict[str, list[str]], live: dict[str, str]) -> Iterator[Row]:
    """Notes in `live` the table of each node that may have edges."""
    sql = f"""SELECT id, profile, status = 'merged', merged_into, skill, record_time FROM clusters JOIN nodes USING (id)
              WHERE {_TABLE} = ?1
              AND (+status = 'confirmed' OR (+status = 'merged' AND record_time IS NOT NULL AND ?1 = 'Entity'))"""
    rows = ledger.execute(sql, table)
    while some := rows.fetchmany(ROWS_AT_ONCE):
        histories = merge_histories(ledger, [row[0] for row in some]) if table == "Entity" else {}
        records = profiles_at.at(ledger, {node: profile for node, profile, *_ in some}, clock.now())
        yield from _node_rows(table, some, records, matches, histories)
        live.update([(node, table) for node, _, absorbed, *_ in some if not absorbed])


def _node_rows(
    table: str,
    rows: list[Any],
    records: dict[str, Record],
    matches: dict[str, list[str]],
    histories: dict[str, list[Json]],
) -> Iterator[Row]:
    for node, _, absorbed, survivor, skill, time in rows:
        it = records[node]
        details: Json = {key: value for key in _ATTRIBUTES if (value := getattr(it, key))}
        identifiers = [{"type": kind, "value": value} for kind, value in it.identifiers]
        row: Row
        if table == "Entity":
            others = [] if absorbed else matches.get(node, [])
            state = "confirmed_same" if absorbed else "possible_match" if others else "distinct"
            lists = map(encode, (it.aliases, identifiers, others, histories.get(node, ())))
            row = it.type, *lists, state, skill or SKILL, time, survivor if absorbed else None
        else:
            details |= {key: found for key, found in (("aliases", it.aliases), ("identifiers", identifiers)) if found}
            if table == "Place":
                point = it.coordinates and encode(dict(zip(("lat", "lng"), it.coordinates, strict=True)))
                row = it.subtype or None, point, it.address or None
            elif table == "Concept":
                row = it.description or None, it.type, it.event_time or None
            else:
                row = it.subtype or None, it.metadata or "{}"
            row = *row, skill or SKILL, time
        yield node, it.name, *row, encode(details)


def _by_ends(table: str, rows: Iterator[Any], live: dict[str, str], source: str | None = None) -> Iterator[Batch]:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        found = defaultdict(list)
        for row in some:
            if (start := source or live.get(row[0])) and (end := live.get(row[1])):
                found[start, end].append(row)
        yield from [Batch(table, edges, ends) for ends, edges in found.items()]


def _lasting(ledger: Ledger) -> Iterator[Row]:
    """List which ledger this was built from, and what else a lost ledger could not derive again."""
    yield "build", "build", encode({"ledger_id": ledger.get("ledger_id"), "revision": ledger.get("revision", 0)})
    yield from ledger.execute(
        """SELECT id, 'decision', json_set(body, '$.revoked_by', revoked_by, '$.n', n) FROM decisions
               WHERE id NOT IN (SELECT id FROM private_decisions)
           UNION ALL SELECT id, 'former', json_array(id, kind, target, body) FROM former
           UNION ALL SELECT id, 'cluster', json_array(id, anchor, type, name, profile, '', '', created_at, merged_into,
                                                      merged_at, sides, record_time)
               FROM clusters LEFT JOIN nodes USING (id)
               WHERE merged_into IS NOT NULL OR substr(id, 5) <> substr(anchor, 6)"""
    )
