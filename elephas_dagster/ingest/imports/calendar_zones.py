"""Time zones as calendars name them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import available_timezones

import icalendar

from elephas_dagster.ingest.imports.files import mended
from elephas_dagster.ingest.imports.importer import SkippedError

_LABEL = re.compile(r"\((?:UTC|GMT) ?(?:([+-])(\d\d?)[:.]?(\d\d))?\) ?(.*)")
_REGIONS = {
    "Eastern Time": "New York",
    "Central Time": "Chicago",
    "Mountain Time": "Denver",
    "Pacific Time": "Los Angeles",
}


@lru_cache(1)
def learn(definitions: str) -> None:
    """Have icalendar, which remembers the zones that it has parsed, know those of one file."""
    icalendar.timezone.tzp.use_zoneinfo()
    icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{mended(definitions)}END:VCALENDAR\n")


@lru_cache(256)
def named(name: str) -> tzinfo | None:
    """Find a zone by its name, or by a label of Outlook's such as "(UTC+01:00) Amsterdam, Berlin"."""
    if not (label := _LABEL.fullmatch(name)):
        return icalendar.timezone.tzp.timezone(name) if name else None
    # The label's own offset knows no summer time, so a city is better.
    cities = {zone.rpartition("/")[2].replace("_", " "): zone for zone in sorted(available_timezones()) if "/" in zone}
    for place in re.split(r", | \(|: ", label[4]):
        if zone := cities.get(_REGIONS.get(place, place)):
            return named(zone)
    offset = timedelta(hours=int(label[2] or 0), minutes=int(label[3] or 0))
    return timezone(-offset if label[1] == "-" else offset)


def every_value(event: Any, name: str) -> list[Any]:
    """List the values of a property, which icalendar gives as a list only if there are several."""
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def mend(event: Any) -> None:
    """Give their zone to the times that icalendar left without, and keep the last day of a series."""
    for name in ("DTSTART", "DTEND", "RECURRENCE-ID", "EXDATE", "RDATE"):
        for entry in every_value(event, name):
            for time in getattr(entry, "dts", [entry]):
                if "TZID" in entry.params and isinstance(time.dt, datetime) and not time.dt.tzinfo:
                    if not (zone := named(str(entry.params["TZID"]))):
                        raise SkippedError("an event in a time zone that is not known")
                    time.dt = time.dt.replace(tzinfo=zone)
    rule, start = event.get("RRULE"), event.decoded("DTSTART", None)
    until = rule["UNTIL"][0] if isinstance(rule, dict) and "UNTIL" in rule else None
    if isinstance(until, datetime) and not isinstance(start, datetime) and until.minute % 15 == 0:
        # Exchange writes the last day's local midnight in UTC, which east of Greenwich is the day before.
        rule["UNTIL"] = [(until + timedelta(hours=13)).date()]
    elif until and not isinstance(until, datetime) and isinstance(start, datetime):
        last = datetime.combine(until, datetime.max.time(), start.tzinfo).replace(microsecond=0)
        rule["UNTIL"] = [last.astimezone(UTC) if start.tzinfo else last]
