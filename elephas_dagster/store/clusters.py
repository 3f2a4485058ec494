"""Clusters, their members, the keys that find them, and the pairs under review."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import msgspec

from elephas_dagster.model.confidence import Tally, decode_tally
from elephas_dagster.model.ontology import Json, Record, decode_record
from elephas_dagster.model.rows import Cluster, Member, Review
from elephas_dagster.store.ledger import Ids, Ledger, among


def by_id(ledger: Ledger, ids: Ids) -> dict[str, Cluster]:
    return {row.id: row for row in ledger.rows(Cluster, f"SELECT * FROM clusters WHERE {among('id', ids)}", ids)}


def absorbed_by(ledger: Ledger, ids: Ids) -> list[Cluster]:
    sql = f"SELECT * FROM clusters WHERE merged_into IS NOT NULL AND {among('merged_into', ids)}"
    return ledger.rows(Cluster, sql, ids)


def anchored_at(ledger: Ledger, candidates: Collection[str]) -> list[Cluster]:
    return ledger.rows(Cluster, f"SELECT * FROM clusters WHERE {among('anchor', candidates)}", candidates)


def exists(ledger: Ledger, key: str) -> bool:
    return bool(ledger.connection.execute("SELECT 1 FROM clusters WHERE id = ?", (key,)).fetchone())


def memberships(ledger: Ledger, candidates: Collection[str]) -> list[Member]:
    return ledger.rows(Member, f"SELECT * FROM members WHERE {among('candidate', candidates)}", candidates)


def names(ledger: Ledger, ids: Ids) -> dict[str, str]:
    return dict(ledger.execute(f"SELECT id, name FROM clusters WHERE {among('id', ids)}", ids))


def members(ledger: Ledger, ids: Ids) -> list[Member]:
    return ledger.rows(Member, f"SELECT * FROM members WHERE {among('cluster', ids)}", ids)


def of_candidates(ledger: Ledger, ids: Ids) -> dict[str, str]:
    return dict(ledger.execute(f"SELECT candidate, cluster FROM members WHERE {among('candidate', ids)}", ids))


def companions(ledger: Ledger, ids: Collection[str]) -> set[str]:
    """List the ids, and the other members of the clusters that they are in."""
    return {*ids, *[member.candidate for member in members(ledger, of_candidates(ledger, ids).values())]}


def scored_records(ledger: Ledger, ids: Ids, withdrawn: Collection[str]) -> Iterator[tuple[str, Record, Tally]]:
    """List each candidate's id, record and tally.

    Of one whose evidence is all `withdrawn` only the name is left, by which its id can follow the corrected record.
    """
    sql = f"SELECT id, body, evidence FROM candidates JOIN records USING (id) WHERE {among('id', ids)} ORDER BY id"
    for key, body, evidence in ledger.execute(sql, ids):
        record, tally = decode_record(body), decode_tally(evidence)
        if not tally.signals and key in withdrawn:
            record = Record(record.type, record.name, guessed=record.guessed, owner=record.owner)
        yield key, record, tally


def holding(ledger: Ledger, keys: Collection[str], most_each: int = -1) -> set[str]:
    sql = "SELECT cluster FROM keys WHERE key = ? LIMIT ?"
    return {cluster for key in keys for cluster in ledger.column(sql, key, most_each)}


def frequencies(ledger: Ledger, keys: Collection[str]) -> dict[str, int]:
    return dict(ledger.execute(f"SELECT key, count(*) FROM keys WHERE {among('key', keys)} GROUP BY key", keys))


def count_people(ledger: Ledger) -> int:
    return int(ledger.value("SELECT count(*) FROM clusters WHERE merged_into IS NULL AND type = 'Person'"))


def links(ledger: Ledger, ids: Ids) -> Iterator[tuple[str, str, str]]:
    """Subject, predicate and object of each relationship that has one of `ids` at an end."""
    sql = f"""SELECT subject, predicate, object FROM signals
              WHERE ({among("subject", ids)} OR {among("object", ids)}) AND +object IS NOT NULL AND counts"""
    return ledger.execute(sql, ids)


def put(ledger: Ledger, changed: Sequence[Cluster], before: Mapping[str, Cluster]) -> None:
    rekeyed = [it.id for it in changed if it.id not in before or before[it.id].keys != it.keys]
    listed = f"SELECT it.value, clusters.id FROM clusters, json_each(keys) AS it WHERE {among('clusters.id', rekeyed)}"
    ledger.execute(f"DELETE FROM keys WHERE (key, cluster) IN ({listed})", [key for key in rekeyed if key in before])
    ledger.put("clusters", changed)
    ledger.execute(f"INSERT OR IGNORE INTO keys {listed} ORDER BY 1, 2", rekeyed)


def reviews(ledger: Ledger, ids: Ids) -> list[Review]:
    return ledger.rows(Review, f"SELECT * FROM reviews WHERE {among('a', ids)} OR {among('b', ids)}", ids)


def drop_reviews(ledger: Ledger, pairs: Iterable[tuple[str, str]]) -> None:
    if ledger.many("DELETE FROM reviews WHERE a = ? AND b = ?", pairs) > 0:
        ledger.touch()


def open_reviews(ledger: Ledger, ids: Ids = None, limit: int = -1, offset: int = 0) -> list[Review]:
    """List the open pairs, the most useful first."""
    sql = f"""SELECT * FROM open_reviews WHERE {among("a", ids)} OR {among("b", ids)}
              ORDER BY worth DESC, a, b LIMIT ?2 OFFSET ?3"""
    return ledger.rows(Review, sql, ids, limit, offset)


def count_open_reviews(ledger: Ledger, ids: Ids) -> int:
    return int(ledger.value(f"SELECT count(*) FROM open_reviews WHERE {among('a', ids)} OR {among('b', ids)}", ids))


def by_any_id(ledger: Ledger, key: str) -> str | None:
    """Find the live cluster behind the id of a cluster, absorbed or not, or of a candidate."""
    sql = """SELECT coalesce(merged_into, id) FROM clusters WHERE id = ?1
             UNION ALL SELECT cluster FROM members WHERE candidate IN (?1, (SELECT target FROM former WHERE id = ?1))"""
    return next(iter(ledger.column(sql, key)), None)


def promoted_holders(ledger: Ledger, keys: Collection[str], most_each: int) -> dict[str, list[tuple[str, str]]]:
    """Find the id and type of the nodes that each key finds."""
    sql = """SELECT id, type FROM keys CROSS JOIN nodes ON nodes.id = cluster CROSS JOIN clusters USING (id)
             WHERE key = ? AND status = 'confirmed' LIMIT ?"""
    present = ledger.column("SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM keys WHERE key = value)", keys)
    return {key: found for key in present if (found := ledger.execute(sql, key, most_each).fetchall())}


def known_only_with(ledger: Ledger, candidates: Collection[str]) -> set[str]:
    """List the clusters whose every signal has one of these candidates at an end."""
    theirs = f"({among('subject', candidates)} OR coalesce({among('object', candidates)}, 0))"
    near = set(of_candidates(ledger, {end for a, _, b in links(ledger, candidates) for end in (a, b)}).values())
    sql = f"""SELECT value FROM json_each(?2) AS near WHERE NOT EXISTS (
                  SELECT 1 FROM members JOIN signals ON subject = candidate OR object = candidate
                  WHERE cluster = near.value AND NOT {theirs})"""
    return set(ledger.column(sql, candidates, near))


def possible_matches(ledger: Ledger) -> dict[str, list[str]]:
    found = defaultdict(list)
    for a, b in ledger.execute("SELECT a, b FROM open_reviews ORDER BY score DESC, a, b"):
        found[a].append(b)
        found[b].append(a)
    return found


def merge_histories(ledger: Ledger, ids: Ids) -> dict[str, list[Json]]:
    """List each cluster's merges. An absorbed cluster goes by its id, and any other record by its candidate's."""
    absorbed = dict(
        ledger.execute(
            f"SELECT anchor, id FROM clusters WHERE merged_into NOT NULL AND {among('merged_into', ids)}", ids
        )
    )
    found = defaultdict(list)
    sql = f"SELECT * FROM members WHERE {among('cluster', ids)} AND reason IS NOT NULL"
    for candidate, cluster, reason, at, by in ledger.execute(sql, ids):
        merged = absorbed.get(candidate, candidate)
        found[cluster].append({"merged_id": merged, "merged_at": at, "merged_by": by, "reason": reason})
    sql = f"""SELECT id, cluster, body FROM former JOIN members ON candidate = target
              WHERE kind = 'merge' AND {among("cluster", ids)}"""
    for merged, cluster, body in ledger.execute(sql, ids):
        found[cluster].append({"merged_id": merged, **msgspec.json.decode(body)})
    for history in found.values():
        history.sort(key=lambda merge: merge["merged_at"])
    return found


SPELLED = "="  # the prefix of a key that holds a name as users would type it


def count_clusters(ledger: Ledger) -> int:
    return int(ledger.value("SELECT count(*) FROM clusters WHERE merged_into IS NULL"))
