"""iCalendar."""

import pytest
from ingest.imports.samples import calendar, event

from elephas_dagster import api
from elephas_dagster.ingest.imports.formats import calendar as importer


def test_only_people_who_accepted_attended(shelf):
    lunch = event(
        "UID:1",
        "SUMMARY:Lunch",
        "DTSTART:20260304T120000Z",
        "LOCATION:Cafe Lume",
        'ORGANIZER;CN="Quill, Ada":mailto:ada@q.example',
        "ATTENDEE;CN=Bo Lind;PARTSTAT=ACCEPTED:mailto:bo@q.example",
        "ATTENDEE;CN=Cy Roth;PARTSTAT=DECLINED:mailto:cy@q.example",
        "ATTENDEE;CN=Di Wren;PARTSTAT=NEEDS-ACTION:mailto:di@q.example",
        "ATTENDEE;CN=Attic:mailto:c_1@resource.calendar.google.com",
        "BEGIN:VALARM",
        "ACTION:EMAIL",
        "ATTENDEE:mailto:alarm@q.example",
        "END:VALARM",
    )
    cancelled = event(
        "UID:2", "SUMMARY:Off", "DTSTART:20260305T120000Z", "STATUS:CANCELLED", "ATTENDEE:mailto:e@q.example"
    )
    read = shelf.read("a.ics", calendar(lunch, cancelled))
    assert sorted(it.name for it in read.people) == ["Ada Quill", "Bo Lind", "Cy Roth", "Di Wren"]
    assert read.links == {
        ("Ada Quill", "organized", "Lunch"),
        ("Bo Lind", "attended", "Lunch"),
        ("Di Wren", "invited_to", "Lunch"),
        ("Lunch", "occurred_at", "Cafe Lume"),
    }


def test_a_series_follows_its_exceptions_and_summer_time(shelf):
    berlin = ";TZID=Europe/Berlin:2026"
    moved = event("UID:s", "SUMMARY:Late choir", f"RECURRENCE-ID{berlin}0324T190000", f"DTSTART{berlin}0325T200000")
    series = event(
        "UID:s",
        "SUMMARY:Choir",
        f"DTSTART{berlin}0310T190000",
        "RRULE:FREQ=WEEKLY;COUNT=4",
        f"EXDATE{berlin}0317T190000",
    )
    assert shelf.read("a.ics", calendar(moved, series)).events == [
        ("2026-03-10T18:00", "Choir"),
        ("2026-03-25T19:00", "Late choir"),
        ("2026-03-31T17:00", "Choir"),
    ]


@pytest.mark.parametrize(
    "zone", ["Eastern Standard Time", '"(UTC-05:00) Eastern Time (US & Canada)"', '"(UTC-04:00) Somewhere"']
)
def test_outlooks_names_of_zones(shelf, zone):
    read = shelf.read("a.ics", calendar(event("SUMMARY:Call", f"DTSTART;TZID={zone}:20260701T090000")))
    assert read.events == [("2026-07-01T13:00", "Call")]


def test_an_all_day_series_keeps_its_last_day(shelf):
    bins = event("UID:b", "SUMMARY:Bins", "DTSTART;VALUE=DATE:20260602", "RRULE:FREQ=WEEKLY;UNTIL=20260608T220000Z")
    assert [time[:10] for time, _ in shelf.read("a.ics", calendar(bins)).events] == ["2026-06-02", "2026-06-09"]


@pytest.mark.parametrize(("frequency", "count"), [("DAILY", 30), ("SECONDLY", 1)])
def test_an_endless_series_is_bounded_and_says_so(shelf, monkeypatch, frequency, count):
    monkeypatch.setattr(importer, "MOST_OCCURRENCES", 30)
    read = shelf.read(
        "a.ics", calendar(event("UID:p", "SUMMARY:Pill", "DTSTART:20260101T080000Z", f"RRULE:FREQ={frequency}"))
    )
    assert (len(read.events), len(read.losses)) == (count, 1)


def test_a_series_that_ends_on_a_date_includes_that_day(shelf):
    late = event("UID:l", "DTSTART;TZID=America/New_York:20260105T200000", "RRULE:FREQ=DAILY;UNTIL=20260107")
    assert len(shelf.read("a.ics", calendar(late)).events) == 3


def test_nobody_has_attended_what_is_yet_to_come(shelf):
    guest = "ATTENDEE;CN=Bo Lind;PARTSTAT=ACCEPTED:mailto:bo@q.example"
    shelf.bring("a.ics", calendar(event("SUMMARY:Gala", "DTSTART:20990101T120000Z", guest)))
    assert shelf.facts() == ["Bo Lind invited to Gala"]
    assert api.current(shelf.root, predicate="attended", as_of="2099-01-02").total == 1
