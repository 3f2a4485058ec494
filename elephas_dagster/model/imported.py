"""What an importer makes of a file: items, each with the signals, events and passages that are its parts."""

from enum import StrEnum

from msgspec import Struct

from elephas_dagster.model.conversation import Event
from elephas_dagster.model.ontology import Record, Signal

IMPORT_RUN = "import"  # the run of every imported signal


class Kind(StrEnum):
    CONTACTS = "contacts"
    CALENDARS = "calendars"
    MAIL = "mail"
    NOTES = "notes"
    CHATS = "chats"
    JOURNALS = "journals"


class Observed(Struct, tag="signal", array_like=True):
    """A signal, with the records at its ends. With an empty time, it is as old as its file."""

    signal: Signal
    records: dict[str, str]


class Said(Struct, tag="event", array_like=True):
    event: Event


class Passage(Struct, tag="passage", array_like=True):
    """A piece of text that recall can find. With an empty time, it is as old as its file."""

    id: str
    heading: str
    text: str
    time: str = ""
    author: Record | None = None


Part = Observed | Said | Passage


def id_of(part: Part) -> str:
    if isinstance(part, Observed):
        return part.signal.id
    return part.event.id if isinstance(part, Said) else part.id


class Item(Struct):
    """One card, event, message or note. It replaces an earlier item that has any of its keys."""

    keys: list[str]
    parts: list[Part] = []
    revision: str = ""  # of two with one key the greater counts, or else that of the later file
    earlier_key: str | None = None  # one that it may have had before it gained its own
    is_keyed_by_content: bool = False  # so that another in the same file with its key is a different item
    losses: list[str] = []  # why some of it was not read
