"""The one query for facts: which of them hold at a time, around which nodes, and as believed when."""

from collections.abc import Collection
from typing import NamedTuple

from elephas_dagster.model.conversation import CLAIM
from elephas_dagster.model.rows import Fact
from elephas_dagster.store.ledger import Ids, Ledger

STANDING_FIRST = "valid_until IS NOT NULL, tier DESC, event_time IS NOT NULL, valid_from DESC, id"
LATEST_FIRST = "valid_from DESC, id"
_COLUMNS = ", ".join(Fact.__struct_fields__)
# The rule of model/validity.py, in SQL.
_BEGUN, _NOT_ENDED = "coalesce(valid_from <= ?, 1)", "coalesce(? < valid_until, 1)"
_LISTED = "IN (SELECT value FROM json_each(?))"


class FactFilter(NamedTuple):
    """Which facts are wanted. A claim that an anima keeps to itself is never among them."""

    ends: Ids = None
    predicates: Collection[str] | None = None
    statuses: Collection[str] = ("confirmed",)
    true_at: str | None = None
    known_at: str | None = None
    as_subject: bool = False  # leave out the facts that only point at `ends`, unless they are among `symmetric`
    symmetric: Collection[str] = ()
    without: Collection[str] = ()
    asserted: bool = False
    with_past: bool = False  # also those that ended before `true_at`
    false_at: str | None = None
    both_ends: bool = False  # only those that lead from one of `ends` to another
    claims: bool = True


class Query(NamedTuple):
    """A SELECT of whole facts, to which a caller may add a grouping, an order or a limit around it."""

    sql: str
    parameters: list[object]


def select(wanted: FactFilter) -> Query:
    tests: list[tuple[str, list[object]]] = [_ends(wanted), (f"+status {_LISTED}", [wanted.statuses])]
    if wanted.predicates is not None:
        tests.append((f"predicate {_LISTED}", [wanted.predicates]))
    if wanted.true_at:
        tests.append((_BEGUN, [wanted.true_at]))
    if wanted.true_at and not wanted.with_past:
        tests.append((_NOT_ENDED, [wanted.true_at]))
    if wanted.false_at:
        tests.append((f"NOT ({_BEGUN} AND {_NOT_ENDED})", [wanted.false_at] * 2))
    if wanted.known_at:
        tests.append(("believed_since <= ?", [wanted.known_at]))
    if wanted.without:
        tests.append((f"id NOT {_LISTED}", [wanted.without]))
    if wanted.asserted:
        tests.append(("asserted", []))
    shared = " OR id NOT IN (SELECT id FROM private_claims)" if wanted.claims else ""
    tests.append((f"predicate <> ?{shared}", [CLAIM]))

    condition = " AND ".join(f"({test})" for test, _ in tests)
    parameters = [value for _, values in tests for value in values]
    sql = f"SELECT {_COLUMNS} FROM facts WHERE {condition}"
    if wanted.known_at:
        earlier = f"SELECT {_COLUMNS} FROM beliefs WHERE {condition} AND ? < believed_until"
        return Query(f"{sql} UNION ALL {earlier}", [*parameters, *parameters, wanted.known_at])
    return Query(sql, parameters)


def _ends(wanted: FactFilter) -> tuple[str, list[object]]:
    if (ends := wanted.ends) is None:
        return "1", []
    if wanted.both_ends:
        return f"subject {_LISTED} AND +object {_LISTED}", [ends, ends]
    if wanted.as_subject:
        return f"subject {_LISTED} OR (object {_LISTED} AND predicate {_LISTED})", [ends, ends, wanted.symmetric]
    return f"subject {_LISTED} OR object {_LISTED}", [ends, ends]


def some(
    ledger: Ledger, wanted: FactFilter, limit: int = -1, offset: int = 0, order: str = STANDING_FIRST
) -> list[Fact]:
    sql, parameters = select(wanted)
    return ledger.rows(Fact, f"SELECT * FROM ({sql}) ORDER BY {order} LIMIT ? OFFSET ?", *parameters, limit, offset)


def count(ledger: Ledger, wanted: FactFilter) -> int:
    sql, parameters = select(wanted)
    return int(ledger.value(f"SELECT count(*) FROM ({sql})", *parameters))


def page(
    ledger: Ledger, wanted: FactFilter, limit: int, offset: int = 0, order: str = STANDING_FIRST
) -> tuple[list[Fact], int]:
    """Return some of the facts, and how many there are."""
    found = some(ledger, wanted, limit, offset, order)
    is_last = len(found) != limit and (found or not offset)
    return found, offset + len(found) if is_last else count(ledger, wanted)
