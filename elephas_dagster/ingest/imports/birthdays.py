"""Reads the birthdays in a table, where the order of day and month depends on who saved it."""

import re
from collections.abc import Iterable
from datetime import date, datetime

from dateutil import parser

from elephas_dagster.ingest.imports import cards
from elephas_dagster.ingest.imports.importer import SkippedError

_NUMBERS = re.compile(r"(\d\d?)([./-]) ?(\d\d?)(?:\2 ?(\d{2}|\d{4})?)?(?: \d\d?:.*)?")
_YEARLESS = re.compile(r"--(\d\d)-?(\d\d)")
_EMPTY = re.compile(r"[0/.\- ]*|n/?a|none|null|unknown|\?+", re.IGNORECASE)
# Two defaults that differ in every field show which ones a text leaves out.
_DEFAULTS = datetime(cards.NO_YEAR, 1, 1), datetime(cards.NO_YEAR, 3, 2)


def day_first(cells: Iterable[str]) -> bool | None:
    """Tell the order from the dates that can be read in only one way. Dots always follow the day."""
    dates = [found for cell in cells if (found := _NUMBERS.fullmatch(cell))]
    days_lead = any(int(found[1]) > 12 or found[2] == "." for found in dates)
    months_lead = any(int(found[3]) > 12 for found in dates)
    return None if days_lead == months_lead else days_lead


def read(cell: str, is_day_first: bool | None, this_year: int) -> str:
    if _EMPTY.fullmatch(cell):
        return ""
    try:
        if yearless := _YEARLESS.fullmatch(cell):
            return cards.birthday(None, int(yearless[1]), int(yearless[2]))
        if numbers := _NUMBERS.fullmatch(cell):
            return _of_numbers(numbers, is_day_first, this_year)
        day, other = (parser.parse(cell, default=default).date() for default in _DEFAULTS)
        if day != other:
            raise ValueError("it lacks a day or a month")
        return cards.birthday(day.year - 100 * (day > date(this_year, 12, 31)), day.month, day.day)
    except (ValueError, OverflowError):
        raise SkippedError("a birthday that is not a date") from None


def _of_numbers(numbers: re.Match[str], is_day_first: bool | None, this_year: int) -> str:
    first, second = int(numbers[1]), int(numbers[3])
    if first > 12 or second > 12 or first == second:
        is_day_first = first > 12
    elif is_day_first is None:
        raise SkippedError("a birthday whose day and month could be either way round. Write it as 1990-03-04")
    year = int(numbers[4]) if numbers[4] else None
    if year is not None and year < 100:
        year = this_year - (this_year - year) % 100
    return cards.birthday(year, *((second, first) if is_day_first else (first, second)))
