"""Times. Each is kept as ISO 8601 text in UTC, which sorts in time order."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from elephas_dagster.common import limits
from elephas_dagster.errors import ElephasError

Time = str | datetime  # as a caller may give it
SKEW_MINUTES = 5
# Elephas is younger than this, so a clock that shows an earlier time has been reset.
EARLIEST = "2026-01-01"
# Seconds, or thousandths, millionths or billionths of one. Twelve digits from "20" are a date and a time.
_EPOCH = re.compile(r"(\d{9,10}|(?!20)\d{12}|\d{13}|\d{16}|\d{19})(\.\d+)?")
# dateutil reads GMT+2 as two hours behind, as POSIX does and nobody else.
_NAME_OF_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?")
_FILLERS = datetime(2000, 1, 1), datetime(2001, 2, 2)


def now() -> str:
    return stamp(datetime.now(UTC))


def is_ahead(time: str, now: str) -> bool:
    """Tell whether a time is further in the future than two sound clocks differ."""
    return time > now and days_between(now, time) * 24 * 60 > SKEW_MINUTES


def of_file(modified_ns: int) -> str:
    return stamp(datetime.fromtimestamp(modified_ns / 10**9, UTC))


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat()


def shifted(time: str, days: float) -> str:
    return stamp(datetime.fromisoformat(time) + timedelta(days=days))


def days_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)) / timedelta(days=1)


def local_day(time: str, zone: tzinfo) -> str:
    return datetime.fromisoformat(time).astimezone(zone).date().isoformat()


def local_minute(time: str, zone: tzinfo) -> str:
    return f"{datetime.fromisoformat(time).astimezone(zone):%Y-%m-%d %H:%M %Z}"


def machine_zone() -> str:
    """Find the name of this machine's zone, or UTC if it has none by name."""
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        return "UTC"


def parse(value: object, zone: tzinfo) -> str | None:
    """Read any spelling of a time. Return None if it is not one, or could be read two ways."""
    if isinstance(value, str):
        return _parsed(value.strip(), zone) if len(value) <= limits.TIME.most else None
    is_number = isinstance(value, int | float) and abs(value) < 1e19
    return _parsed(str(value), zone) if is_number or isinstance(value, datetime) else None


def require(value: str | datetime, zone: tzinfo) -> str:
    """Read a time that a user typed, or refuse it."""
    if time := parse(value, zone):
        return time
    raise ElephasError(f"{value!r} is not a time. Write it as 2026-03-17 or 2026-03-17T10:00:00-07:00.")


@lru_cache(1024)
def _parsed(text: str, zone: tzinfo) -> str | None:
    try:
        if epoch := _EPOCH.fullmatch(text):
            return stamp(datetime.fromtimestamp(float(text) / 1000 ** ((len(epoch[1]) - 8) // 3), UTC))
        try:
            moment: datetime | None = datetime.fromisoformat(text)
        except ValueError:
            moment = _in_words(text, zone) if len(text) >= 8 else None
        # The ends of the calendar cannot be moved between zones.
        if moment and 1 < moment.year < 9999:
            return stamp(moment if moment.tzinfo else moment.replace(tzinfo=zone))
    except (ValueError, ArithmeticError):
        pass
    return None


def _in_words(text: str, zone: tzinfo) -> datetime | None:
    from dateutil import parser

    def named_zone(name: str | None, offset: int | None) -> int | None:
        if not name or offset is not None:
            return offset
        # CST names several zones, so only the configured zone's own names are read.
        for month in (1, 7):
            if (local := datetime(datetime.now(UTC).year, month, 15, tzinfo=zone)).tzname() == name:
                return int((local.utcoffset() or timedelta()).total_seconds())
        raise ValueError(name)

    text = _NAME_OF_OFFSET.sub(r"\1", text)
    # Two readings agree only if the text gives the whole date, in an order that cannot be mistaken.
    month_first = parser.parse(text, default=_FILLERS[0], tzinfos=named_zone)
    day_first = parser.parse(text, default=_FILLERS[1], tzinfos=named_zone, dayfirst=not text[:4].isdigit())
    return month_first if month_first == day_first else None


def was_modified(path: Path, after: str | None, now: str) -> bool:
    """Tell whether a file that is not empty changed after one time and no later than another."""
    try:
        status = path.stat()
    except OSError:
        return False
    # Merely reading a SQLite file can leave an empty log beside it.
    return status.st_size > 0 and (after or "") < stamp(datetime.fromtimestamp(status.st_mtime, UTC)) <= now
