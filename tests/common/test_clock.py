from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from elephas_dagster.common import clock
from elephas_dagster.errors import ElephasError

ZONE = ZoneInfo("America/Los_Angeles")


@pytest.mark.parametrize(
    "value",
    [
        *("2026-04-01T12:00:00Z", " 2026-04-01t12:00:00z ", "2026-04-01T14:00+0200", "2026-04-01 05:00"),
        *("20260401T120000Z", "202604010500", "April 1, 2026 5:00 AM PDT", "Wed, 01 Apr 2026 12:00:00 GMT"),
        "Wed Apr 01 2026 14:00:00 GMT+0200 (Central European Summer Time)",
        *(1775044800, 1775044800.0, "1775044800", 1775044800000, 1775044800000000, 1775044800000000000),
        datetime(2026, 4, 1, 12, tzinfo=UTC),
    ],
)
def test_every_spelling_of_a_time_is_one_time(value):
    assert clock.parse(value, ZONE) == "2026-04-01T12:00:00+00:00"


def test_a_date_alone_is_midnight_in_the_configured_zone():
    assert clock.parse("2026-01-13", ZONE) == clock.parse("13/01/2026", ZONE) == "2026-01-13T08:00:00+00:00"
    assert clock.local_day("2026-01-13T07:59:59+00:00", ZONE) == "2026-01-12"


@pytest.mark.parametrize(
    "value",
    [
        *("01/02/2026", "2026-04-01 12:00 CST", "10:30:00", "April 2026", "2026-02-30", "ISO 8601", "0001-01-01"),
        *("9999-12-31T23:59:59-08:00", True, None, 3, float("nan"), float("inf"), 10**400, ["2026-04-01"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_ambiguous_or_no_time_is_not_guessed(value):
    assert clock.parse(value, ZONE) is None


def test_stamps_sort_in_time_order():
    times = ["0999-01-01", "2026-04-01T12:00:00Z", "2026-04-01T12:00:00.5Z", "2026-04-01T05:00:01-07:00"]
    stamps = [clock.parse(time, ZONE) for time in times]
    assert stamps == sorted(stamps)


def test_a_typed_time_that_is_none_is_refused_with_an_example():
    with pytest.raises(ElephasError, match=r"'soon' is not a time.*2026-03-17"):
        clock.require("soon", ZONE)
