"""Calendars in iCalendar. An item is one event, or one series with all its occurrences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Any, NamedTuple

import icalendar
import recurring_ical_events

from elephas_dagster.common import clock
from elephas_dagster.ingest.imports import calendar_zones, parts
from elephas_dagster.ingest.imports.calendar_zones import every_value
from elephas_dagster.ingest.imports.files import InputFile, UnreadableError, mended
from elephas_dagster.ingest.imports.html import text_of_html
from elephas_dagster.ingest.imports.importer import Context, Importer, SkippedError
from elephas_dagster.ingest.imports.parts import Witness, tidy
from elephas_dagster.model.imported import Item, Kind, Observed
from elephas_dagster.model.ontology import SUBJECT, Record

MOST_OCCURRENCES = 5000  # of one series, which is a daily one for 13 years
MOST_ATTENDEES = 200  # at a larger event, people do not meet
_START = re.compile(r"\s*BEGIN:VCALENDAR", re.IGNORECASE)
_BLOCK = re.compile(r"BEGIN:(VEVENT|VTIMEZONE)\s*$|(METHOD|X-WR-TIMEZONE):(.*)|BEGIN:VCALENDAR", re.IGNORECASE)
_UID = re.compile(r"^UID[;:](.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)
_NOT_PEOPLE = re.compile(r"@(?:resource|group(?:\.v)?|import)\.calendar\.google\.com$|^(?:no-?reply|unknownorganizer)")
_ONLINE = re.compile(
    r"://|^(?:microsoft teams|teams|zoom|google meet|skype|webex|online|tb[acd])\b(?: meeting)?$", re.I
)


class Series(NamedTuple):
    events: list[str]  # the VEVENTs that have one UID
    zones: str  # the file's VTIMEZONEs
    home_zone: str  # of times that name none


def _split(file: InputFile) -> Iterator[Series]:
    """Gather the events by UID, since an override may stand far from its series. Attachments are left behind."""
    events, zones, said = defaultdict[str | int, list[str]](list), dict[str, None](), dict[str, str]()
    block: list[str] = []
    end, is_attachment = "", False
    for line in file.lines():
        if found := _BLOCK.match(line):
            if block and end == "END:VEVENT":
                events[len(events)].append("".join(block))
            block, end = ([line], f"END:{found[1].upper()}") if found[1] else ([], "")
            said |= {found[2].upper(): found[3].strip()} if found[2] else {} if found[1] else {"METHOD": ""}
        elif block:
            is_attachment = line.upper().startswith(("ATTACH", "X-ALT-DESC")) or (is_attachment and line[0] in " \t")
            block += [] if is_attachment else [line]
            if line.strip().upper() != end:
                continue
            if end == "END:VTIMEZONE":
                zones["".join(block)] = None
            else:
                block.insert(1, "STATUS:CANCELLED\n" if said.get("METHOD", "").upper() == "CANCEL" else "")
                uid = _UID.search(text := "".join(block))
                events["".join(uid[1].split()) if uid else len(events)].append(text)
            block = []
    all_zones = "".join(zones)
    yield from (Series(texts, all_zones, said.get("X-WR-TIMEZONE", "")) for texts in events.values())
    if block:
        raise UnreadableError("it is cut short")


def _read(series: Series, context: Context) -> Iterator[Item]:
    calendar_zones.learn(series.zones)
    zone = calendar_zones.named(series.home_zone) or context.config.zone
    parsed = sorted((icalendar.Event.from_ical(mended(text).rstrip()) for text in series.events), key=_revision)
    for event in parsed:
        calendar_zones.mend(event)
    latest = {event.decoded("RECURRENCE-ID", None): event for event in parsed}
    for occurrence, event in latest.items() if None not in latest else [(None, latest[None])]:
        events = list(latest.values()) if occurrence is None else [event]
        if "DTSTART" not in event and not _is_cancelled(event):
            raise SkippedError("an event with no start")
        name = str(event.get("UID", "")) or f"{event.get('SUMMARY', '')} {_time(event, zone)}"
        key = f"event\0{name}\0{occurrence or ''}"
        item = Item([key], revision=max(map(_revision, events)))
        held = [] if _is_cancelled(event) else _occurrences(events, zone, context, item.losses)
        item.parts = [part for each in held if not _is_cancelled(each) for part in _signals(each, name, zone, context)]
        for each in [each for each in events if held and not _is_cancelled(each)]:
            description = str(each.get("DESCRIPTION", ""))
            description = text_of_html(description) if re.search(r"</\w+>|<br", description) else description
            item.parts += parts.passages(key, str(each.get("SUMMARY", "")), description, _time(each, zone))
        item.losses += ["a cancelled event"] if _is_cancelled(event) else []
        yield item


def _revision(event: Any) -> str:
    changed = event.get("LAST-MODIFIED")
    return f"{int(event.get('SEQUENCE') or 0):09d} {changed.to_ical().decode() if changed else ''}"


def _is_cancelled(event: Any) -> bool:
    return any(str(status).upper() == "CANCELLED" for status in every_value(event, "STATUS"))


def _occurrences(events: list[Any], zone: tzinfo, context: Context, losses: list[str]) -> list[Any]:
    """Expand a series up to the end of next year."""
    rules = [rule for event in events for rule in every_value(event, "RRULE")]
    if not rules and not any("RDATE" in event for event in events):
        return events
    if any(
        rule.get("FREQ", [""])[0] in ("HOURLY", "MINUTELY", "SECONDLY")
        or len(rule.get("BYMINUTE", ())) > 4
        or ("BYSECOND" in rule and len(rule["BYSECOND"]) > 1)
        for rule in rules
    ):
        losses.append("repeats of an event that recurs more often than daily")
        return events
    calendar = icalendar.Calendar()
    calendar.subcomponents += events
    first = min(date.fromisoformat(_time(event, zone)[:10]) for event in events if "DTSTART" in event)
    horizon = str(int(context.now[:4]) + 2)
    every = recurring_ical_events.of(calendar).after(first - timedelta(days=2))
    found = list(islice(takewhile(lambda event: _time(event, zone) < horizon, every), MOST_OCCURRENCES + 1))
    if len(found) > MOST_OCCURRENCES:
        losses.append(f"occurrences past the limit of {MOST_OCCURRENCES:,} in a series")
    return found[:MOST_OCCURRENCES]


def _time(event: Any, zone: tzinfo) -> str:
    start = event.decoded("DTSTART")
    start = start if isinstance(start, datetime) else datetime.combine(start, datetime.min.time())
    return clock.stamp(start if start.tzinfo else start.replace(tzinfo=zone))


def _signals(event: Any, uid: str, zone: tzinfo, context: Context) -> Iterator[Observed]:
    # A whole day is that day wherever the owner is.
    time = _time(event, zone if isinstance(event.decoded("DTSTART"), datetime) else context.config.zone)
    occasion = Record("Event", tidy(event.get("SUMMARY")) or "Untitled event", event_time=time)
    witness = Witness(Kind.CALENDARS, f"event {uid}", time if time < context.now else "")
    yield witness.saw(occasion)
    if (location := tidy(event.get("LOCATION"))) and not _ONLINE.search(location):
        yield witness.relates(occasion, "occurred_at", Record("Place", location))
    attendees = every_value(event, "ATTENDEE")
    roles = [(guest, _attendance(guest)) for guest in (attendees if len(attendees) <= MOST_ATTENDEES else ())]
    for guest, predicate in [*[(host, "organized") for host in every_value(event, "ORGANIZER")], *roles]:
        if not (person := _person(guest)):
            continue
        if predicate == "attended" and time > context.now:
            # It holds only from the day itself. Until then they are invited.
            attended = witness.relates(person, predicate, occasion, supports=SUBJECT)
            yield Observed(attended.signal._replace(valid_from=time), attended.records)
            predicate = "invited_to"
        yield witness.relates(person, predicate, occasion, supports=SUBJECT) if predicate else witness.saw(person)


def _attendance(guest: Any) -> str | None:
    answer = str(guest.params.get("PARTSTAT", "")).upper()
    if answer in ("DECLINED", "DELEGATED") or str(guest.params.get("ROLE")).upper() == "NON-PARTICIPANT":
        return None
    return "invited_to" if answer in ("NEEDS-ACTION", "TENTATIVE") else "attended"


def _person(guest: Any) -> Record | None:
    address = next(iter(parts.addresses_in(f"{str(guest).lower()} {guest.params.get('EMAIL', '')}")), "")
    name = guest.params.get("CN", "")
    name = ", ".join(map(str.strip, name)) if isinstance(name, list) else name
    is_thing = str(guest.params.get("CUTYPE")).upper() in ("ROOM", "RESOURCE", "GROUP") or _NOT_PEOPLE.search(address)
    return None if is_thing or not (name or address) else parts.addressee(name, address)


IMPORTER = Importer(Kind.CALENDARS, lambda file: bool(_START.match(file.head)), _split, _read)
