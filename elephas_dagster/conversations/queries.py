"""Memories, knowledge and profiles."""

from collections.abc import Collection, Iterable

from msgspec.structs import astuple

from elephas_dagster.model.conversation import Knowledge, Memory
from elephas_dagster.store.ledger import Ledger, among


def put_memories(ledger: Ledger, found: Iterable[Memory]) -> None:
    ledger.many("REPLACE INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, found))


def every_memory(ledger: Ledger) -> list[Memory]:
    return ledger.rows(Memory, "SELECT * FROM memories ORDER BY anima_id")


def memories(ledger: Ledger, anima: str, wanted: Collection[str], limit: int) -> list[Memory]:
    """List an anima's memories: those that are `wanted`, even if archived, then the lasting, then the latest."""
    sql = f"""SELECT * FROM memories WHERE anima_id = ?2 AND state <> 'merged'
              AND (state <> 'archived' OR {among("id", wanted)})
              ORDER BY {among("id", wanted)} DESC, state = 'lasting' DESC, ended_at DESC, id LIMIT ?3"""
    return ledger.rows(Memory, sql, wanted, anima, limit)


def any_memory_fading(ledger: Ledger, after: str, before: str) -> bool:
    sql = "SELECT 1 FROM memories WHERE state = 'active' AND ended_at BETWEEN ? AND ?"
    return bool(ledger.value(sql, after, before))


def add_knowledge(ledger: Ledger, found: Iterable[Knowledge]) -> None:
    ledger.many("INSERT OR IGNORE INTO knowledge VALUES (?, ?, ?, ?, ?, ?, ?)", map(astuple, found))


def knowledge(ledger: Ledger) -> list[Knowledge]:
    return ledger.rows(Knowledge, "SELECT * FROM knowledge ORDER BY rowid")


def knowledge_after(ledger: Ledger, event_number: int) -> list[Knowledge]:
    sql = "SELECT * FROM knowledge WHERE event IN (SELECT id FROM events WHERE n > ?) ORDER BY rowid"
    return ledger.rows(Knowledge, sql, event_number) if event_number < ledger.get("learned", 0) else []


def knows_anything(ledger: Ledger) -> bool:
    return bool(ledger.value("SELECT 1 FROM knowledge"))


def fallen(ledger: Ledger, now: str) -> set[str]:
    """Find the signals of authors' facts that were rejected or have ended."""
    ends = """SELECT cluster FROM knowledge CROSS JOIN signals ON id = signal
              CROSS JOIN members ON candidate IN (subject, signals.object)"""
    sql = f"""SELECT value FROM facts, json_each(evidence)
              WHERE subject IN ({ends}) AND (status = 'rejected' OR (status <> 'merged' AND valid_until <= ?))"""
    return set(ledger.column(sql, now))


def put_profiles(ledger: Ledger, found: Iterable[Knowledge]) -> int:
    """Replace all profiles, and return how many rows came or went."""
    before, rows = set(ledger.execute("DELETE FROM profile RETURNING *")), [astuple(it) for it in found]
    ledger.many("INSERT INTO profile VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    return len(before.symmetric_difference(rows))


def profile(ledger: Ledger, anima: str, limit: int) -> list[Knowledge]:
    """List an anima's profile: the owner's statements first, and then the latest."""
    sql = "SELECT * FROM profile WHERE anima_id = ? ORDER BY author <> '', said_at DESC, signal LIMIT ?"
    return ledger.rows(Knowledge, sql, anima, limit)
