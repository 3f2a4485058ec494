"""The times that the machine's clock gave to rows of the ledger, and their correction when that clock was wrong."""

from collections.abc import Callable
from datetime import tzinfo

from elephas_dagster.common import clock
from elephas_dagster.store.ledger import Ledger

# A clock is not ahead for longer than this without anybody noticing. If it seems so, it is behind now.
LONGEST_AHEAD_DAYS = 30
_MILLISECOND = 1 / 86_400_000
_STAMPED = {
    "files": ("read_at",),
    "signals": ("seen_at", "withdrawn_at"),
    "candidates": ("created_at",),
    "members": ("joined_at",),
    "clusters": ("created_at", "merged_at"),
    "nodes": ("queued_at", "resolved_at", "record_time"),
    "facts": ("record_time", "believed_since"),
    "beliefs": ("record_time", "believed_since", "believed_until"),
    "inferences": ("created_at",),
    "runs": ("started_at", "ended_at"),
    "events": ("occurred_at",),
    "knowledge": ("said_at",),
}


def present(ledger: Ledger) -> str:
    """The time now. While the machine's clock is plainly behind, it is the moment after the ledger's latest."""
    now, latest = clock.now(), ledger.get("clock", "")
    if not clock.is_ahead(latest, now):
        return now
    first = ledger.value("SELECT min(started_at) FROM runs WHERE started_at > ?", now) or latest
    is_behind = now < clock.EARLIEST or clock.days_between(first, latest) > LONGEST_AHEAD_DAYS
    return clock.shifted(latest, _MILLISECOND) if is_behind else now


def was_ahead(ledger: Ledger, now: str) -> bool:
    return clock.is_ahead(ledger.get("clock", ""), now)


def set_back(ledger: Ledger, now: str, zone: tzinfo) -> None:
    """Move every time after `now` back by as much as the latest was ahead, which keeps their order."""
    ahead = clock.days_between(now, ledger.get("clock"))
    sound = ledger.value("SELECT max(ended_at) FROM runs WHERE ended_at <= ?", now) or ""
    functions: dict[str, Callable[[str], str]] = {
        "earlier": lambda time: min(max(clock.shifted(time, -ahead - _MILLISECOND), sound), now),
        "day_of": lambda time: clock.local_day(time, zone),
    }
    for name, function in functions.items():
        ledger.connection.create_function(name, 1, function)
    # What was asserted or ended "now" took its time from the clock too. A time that was stated stays.
    asserted = "kind = 'assertion' AND valid_from = seen_at"
    ledger.execute(f"UPDATE signals SET valid_from = earlier(valid_from) WHERE seen_at > ? AND {asserted}", now)
    ledger.execute("UPDATE signals SET day = day_of(earlier(seen_at)) WHERE seen_at > ?", now)
    for path in ("$.details.at", "$.at"):
        ledger.execute(
            """UPDATE decisions SET body = json_set(body, ?2, earlier(json_extract(body, ?2)))
               WHERE json_extract(body, ?2) = json_extract(body, '$.at') AND json_extract(body, '$.at') > ?1""",
            now,
            path,
        )
    for table, columns in _STAMPED.items():
        for column in columns:
            ledger.execute(f"UPDATE {table} SET {column} = earlier({column}) WHERE {column} > ?", now)
    stamped = "key LIKE 'last%' OR key IN ('created_at', 'initialized', 'clock')"
    ledger.execute(f"UPDATE meta SET value = earlier(value) WHERE ({stamped}) AND value > ?", now)
    ledger.set("summarised", 0)
    ledger.mark_everything()
    ledger.touch()
