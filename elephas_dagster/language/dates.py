"""Finds the times that a question names."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from elephas_dagster.common import clock

YEARS_BACK = 10
MONTHS = "january february march april may june july august september october november december".split()
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_DATES = [
    re.compile(rf"\b(?:(?:on|in|during|as of|back in) )?{pattern}\b")
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"{_DAY} (?:of )?(?P<month>{_MONTH})(?:,? ?{_YEAR})?",
        rf"(?P<month>{_MONTH}) {_DAY}(?:,? ?{_YEAR})?",
        rf"(?P<month>{_MONTH}),? (?:of )?{_YEAR}",
        rf"(?:in|during|of|last|early|late) (?P<month>{_MONTH})",
        rf"(?<![\d#-]){_YEAR}",
    )
]
# Days from the start of today.
_RECENT = {
    "today": (0, 1),
    "yesterday": (-1, 0),
    "this week": (-7, 1),
    "last week": (-14, 0),
    "this month": (-31, 1),
    "last month": (-62, 0),
}


class Span(NamedTuple):
    start: str
    end: str


def spans(text: str, now: str, zone: tzinfo) -> tuple[list[Span], str]:
    """Return the spans that a folded text names, and the text without them. No year means each recent year."""
    today = datetime.fromisoformat(now).astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    text = text.replace("last year", f"in {today.year - 1}").replace("this year", f"in {today.year}")
    for words, days in _RECENT.items():
        if re.search(rf"\b{words}\b", text):
            return [Span(*[clock.stamp(today + timedelta(day)) for day in days])], text.replace(words, "")
    for pattern in _DATES:
        if found := pattern.search(text):
            parts, named = found.groupdict(), []
            for year in [int(parts["year"])] if parts.get("year") else range(today.year - YEARS_BACK, today.year + 1):
                with suppress(ValueError):
                    named.append(_span(year, parts.get("month"), parts.get("day"), zone))
            if named:
                return named, text.replace(found[0], "")
    return [], text


def _span(year: int, month: str | None, day: str | None, zone: tzinfo) -> Span:
    number = 1 if not month else int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3]) + 1
    start = datetime(year, number, int(day or 1), tzinfo=zone)
    end = start + timedelta(1) if day else (start + timedelta(31 if month else 366)).replace(day=1)
    return Span(clock.stamp(start), clock.stamp(end))
