"""Lasting decisions."""

from collections.abc import Collection

import msgspec

from elephas_dagster.model.rows import Decision
from elephas_dagster.store.ledger import Ledger, among, encode

_decode = msgspec.json.Decoder(Decision).decode


def _decision(body: str, revoked_by: str | None) -> Decision:
    return msgspec.structs.replace(_decode(body), revoked_by=revoked_by)


def _where(ledger: Ledger, condition: str, *parameters: object) -> list[Decision]:
    return ledger.rows(_decision, f"SELECT body, revoked_by FROM decisions WHERE {condition}", *parameters)


def standing(ledger: Ledger, *kinds: str) -> list[Decision]:
    """The oldest first."""
    return _where(ledger, f"revoked_by IS NULL AND {among('kind', kinds)} ORDER BY n", kinds)


def by_id(ledger: Ledger, decision: str) -> Decision | None:
    return next(iter(_where(ledger, "id = ?", decision)), None)


def revoked_by(ledger: Ledger, decision: str) -> list[Decision]:
    return _where(ledger, "revoked_by = ?", decision)


def recent(ledger: Ledger, limit: int = -1, offset: int = 0) -> list[Decision]:
    return _where(ledger, "1 ORDER BY n DESC LIMIT ? OFFSET ?", limit, offset)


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
    """The standing undos of merges, each with the two sides that it parted as its subjects and others."""
    undos = {undo.id: undo for undo in standing(ledger, "undo")}
    found = []
    for merge in _where(ledger, f"kind = 'merge' AND {among('revoked_by', undos)}", undos) if undos else ():
        ours, theirs = merge.details.get("sides", (merge.subjects, merge.others))
        found.append(msgspec.structs.replace(undos[merge.revoked_by or ""], subjects=ours, others=theirs))
    return found


def decided(ledger: Ledger, signals: Collection[str]) -> set[str]:
    """Those of the signals on which a person or an agent has made a decision that stands."""
    sql = f"""SELECT it.value FROM decisions, json_each(body, '$.subjects') AS it
              WHERE revoked_by IS NULL AND json_extract(body, '$.actor') <> 'adoption'
              AND {among("it.value", signals)}"""
    return set(ledger.column(sql, signals))


def standing_by_person(ledger: Ledger) -> list[Decision]:
    return _where(ledger, "revoked_by IS NULL AND json_extract(body, '$.actor') = 'person' ORDER BY n")


def naming(ledger: Ledger, ids: Collection[str]) -> list[Decision]:
    """Those that name any of these candidates or signals, the newest first."""
    named = [
        f"EXISTS (SELECT 1 FROM json_each(body, '$.{side}') AS it WHERE {among('it.value', ids)})"
        for side in ("subjects", "others")
    ]
    return _where(ledger, f"{' OR '.join(named)} ORDER BY n DESC", ids)
