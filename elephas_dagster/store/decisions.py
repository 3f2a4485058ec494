"""Lasting decisions."""

from collections.abc import Collection
from typing import TypeVar, cast

import msgspec

from elephas_dagster.model.decisions import AnyDecision, Decision, Merge, Undo
from elephas_dagster.store.ledger import Ledger, among, encode

Kind = TypeVar("Kind", bound=Decision)
_decode = msgspec.json.Decoder(AnyDecision).decode


def _decision(body: str, revoked_by: str | None) -> Decision:
    decision: Decision = _decode(body)
    decision.revoked_by = revoked_by
    return decision


def _where(ledger: Ledger, condition: str, *parameters: object) -> list[Decision]:
    return ledger.rows(_decision, f"SELECT body, revoked_by FROM decisions WHERE {condition}", *parameters)


def standing(ledger: Ledger, *kinds: type[Kind]) -> list[Kind]:
    """List the decisions of some kinds that stand, the oldest first."""
    tags = [str(kind.__struct_config__.tag) for kind in kinds]
    return cast(list[Kind], _where(ledger, f"revoked_by IS NULL AND {among('kind', tags)} ORDER BY n", tags))


def by_id(ledger: Ledger, decision: str) -> Decision | None:
    return next(iter(_where(ledger, "id = ?", decision)), None)


def revoked_by(ledger: Ledger, decision: str) -> list[Decision]:
    return _where(ledger, "revoked_by = ?", decision)


def recent(ledger: Ledger, limit: int = -1, offset: int = 0, without: Collection[str] = ()) -> list[Decision]:
    return _where(ledger, f"NOT {among('id', without)} ORDER BY n DESC LIMIT ?2 OFFSET ?3", without, limit, offset)


def private(ledger: Ledger) -> dict[str, str]:
    """Find the decisions on claims that an anima keeps to itself, each with that anima."""
    return dict(ledger.execute("SELECT id, anima FROM private_decisions"))


def unlogged(ledger: Ledger) -> list[Decision]:
    return _where(ledger, "NOT logged ORDER BY n")


def mark_logged(ledger: Ledger) -> None:
    ledger.execute("UPDATE decisions SET logged = 1 WHERE NOT logged")


def unspared(ledger: Ledger) -> list[Decision]:
    return _where(ledger, "NOT spared ORDER BY n")


def mark_spared(ledger: Ledger) -> None:
    ledger.execute("UPDATE decisions SET spared = 1 WHERE NOT spared")


def add(ledger: Ledger, decision: Decision) -> None:
    sql = "INSERT INTO decisions (id, kind, body, revoked_by) VALUES (?, ?, ?, ?)"
    ledger.execute(sql, decision.id, decision.kind, encode(decision), decision.revoked_by)
    ledger.touch()


def revoke(ledger: Ledger, ids: Collection[str], by: str | None) -> None:
    ledger.execute(f"UPDATE decisions SET revoked_by = ?2, spared = 0 WHERE {among('id', ids)}", ids, by)


def undone_merges(ledger: Ledger) -> list[Decision]:
    """List the standing undos of merges, each with the two sides that it parted as its subjects and others."""
    undos = {undo.id: undo for undo in standing(ledger, Undo)}
    found: list[Decision] = []
    undone = _where(ledger, f"kind = 'merge' AND {among('revoked_by', undos)}", undos) if undos else []
    for merge in cast(list[Merge], undone):
        ours, theirs = merge.sides or (merge.subjects, merge.others)
        found.append(msgspec.structs.replace(undos[merge.revoked_by or ""], subjects=ours, others=theirs))
    return found


def decided(ledger: Ledger, signals: Collection[str]) -> set[str]:
    """List those of the signals on which a person or an agent has made a decision that stands."""
    sql = f"""SELECT it.value FROM decisions, json_each(body, '$.subjects') AS it
              WHERE revoked_by IS NULL AND json_extract(body, '$.actor') <> 'adoption'
              AND {among("it.value", signals)}"""
    return set(ledger.column(sql, signals))


def standing_by_person(ledger: Ledger) -> list[Decision]:
    return _where(ledger, "revoked_by IS NULL AND json_extract(body, '$.actor') = 'person' ORDER BY n")


def naming(ledger: Ledger, ids: Collection[str]) -> list[Decision]:
    """List those that name any of these candidates or signals, the newest first."""
    named = [
        f"EXISTS (SELECT 1 FROM json_each(body, '$.{side}') AS it WHERE {among('it.value', ids)})"
        for side in ("subjects", "others")
    ]
    return _where(ledger, f"{' OR '.join(named)} ORDER BY n DESC", ids)
