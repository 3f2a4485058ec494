"""The times that the machine's clock gave to rows of the ledger, and their correction when that clock was wrong."""

from collections.abc import Callable
from datetime import tzinfo

from elephas_dagster.common import clock
from elephas_dagster.store.ledger import Ledger

# With no earlier run to measure against, a clock is not ahead on more days than this without anybody noticing.
MOST_DAYS_AHEAD = 30
# A clock that is wrong for a moment is so on no more days than this.
FEW_DAYS = 3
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


def latest(ledger: Ledger) -> str:
    """Return the time for a question: now, or the moment after the ledger's latest if that is plainly later."""
    now, written = clock.now(), ledger.get("clock", "")
    return clock.shifted(written, _MILLISECOND) if clock.is_ahead(written, now) else now


def present(ledger: Ledger) -> str:
    """Return the time for a run. It is the clock's, unless the ledger shows that the clock is behind."""
    now = clock.now()
    if not was_ahead(ledger, now):
        return now
    # Runs under a clock that was ahead must fit into the time that has passed since the last run before them.
    sound = ledger.value("SELECT max(started_at) FROM runs WHERE started_at <= ?", now)
    room = clock.days_between(sound, now) + FEW_DAYS if sound else MOST_DAYS_AHEAD
    return latest(ledger) if now < clock.EARLIEST or _days_with_runs(ledger, now) > room else now


def _days_with_runs(ledger: Ledger, after: str) -> int:
    return int(ledger.value("SELECT count(DISTINCT substr(started_at, 1, 10)) FROM runs WHERE started_at > ?", after))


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
    ledger.execute("UPDATE signals SET valid_until = earlier(seen_at) WHERE seen_at > ? AND valid_until = seen_at", now)
    ledger.set("set_back_from", ledger.get("clock"))
    ledger.set("set_back_at", now)
    ledger.execute("INSERT OR IGNORE INTO set_back SELECT id, seen_at FROM signals WHERE seen_at > ? AND file", now)
    ledger.execute("UPDATE signals SET day = day_of(earlier(seen_at)) WHERE seen_at > ?", now)
    for path in ("$.ends_at", "$.at"):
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


def undo_set_back(ledger: Ledger, now: str, zone: tzinfo) -> bool:
    """Give journals their own times again if the clock has jumped back to where it was, and say whether it has."""
    if not (since := ledger.get("set_back_at")):
        return False
    is_brief = _days_with_runs(ledger, since) <= FEW_DAYS
    if is_brief and now < ledger.get("set_back_from"):
        return False
    if is_brief:
        ledger.connection.create_function("day_of", 1, lambda time: clock.local_day(time, zone))
        ledger.execute("UPDATE signals SET valid_until = was FROM set_back WHERE id = signal AND valid_until = seen_at")
        ledger.execute("UPDATE signals SET seen_at = was, day = day_of(was) FROM set_back WHERE id = signal")
        ledger.mark_everything()
        ledger.touch()
    ledger.execute("DELETE FROM set_back")
    ledger.set("set_back_at", None)
    return is_brief
