"""Contacts in CSV: from Google, Outlook, LinkedIn, or a spreadsheet with any common headings."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.ingest.imports import birthdays, cards, parts
from elephas_dagster.ingest.imports.cards import Card
from elephas_dagster.ingest.imports.files import LARGEST_PIECE, InputFile, UnreadableError, decoded
from elephas_dagster.ingest.imports.headings import field_of
from elephas_dagster.ingest.imports.importer import Context, Importer, SkippedError
from elephas_dagster.model.imported import Item, Kind

DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 30
_NAMES = {"name", "given", "family"}
_DETAILS = {"email", "phone", "org", "birthday", "url"}
_END = "\uffff"  # a last row of our own, which a cell swallows if its quotation mark is not closed
_ROUNDED = re.compile(r"[+-]?\d[.,]?\d*[eE]\+?\d+")


class Layout(NamedTuple):
    delimiter: str
    header_at: int
    header: list[str]


class Row(NamedTuple):
    book: str
    cells: dict[str, list[str]]  # by field
    day_first: bool | None  # None if no date in the file tells


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(LARGEST_PIECE)
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _layout(text: str) -> Layout | None:
    """Find the first row that heads a table of contacts."""
    found = [
        (-len(fields), Layout(delimiter, place, row))
        for delimiter in DELIMITERS
        for place, row in enumerate(islice(_rows(text, delimiter), MOST_TITLE_ROWS))
        for fields in [set(filter(None, map(field_of, row)))]
        if (fields & _NAMES and fields & _DETAILS) or {"given", "family"} <= fields
    ]
    return min(found, key=lambda ranked: (ranked[1].header_at, ranked[0]))[1] if found else None


def _recognises(file: InputFile) -> bool:
    if "\0" in file.head or file.head.lstrip().startswith(("{", "[", "<")):
        return False
    return _layout(decoded(file.whole()) if file.suffix in (".csv", ".tsv") else file.head) is not None


def _split(file: InputFile) -> Iterator[Row]:
    text = decoded(file.whole())
    if not (layout := _layout(text)):
        raise UnreadableError("its encoding cannot be told. Save it as CSV UTF-8")
    fields = list(map(field_of, layout.header))

    def table() -> Iterator[dict[str, list[str]]]:
        for row in islice(_rows(f"{text}\n{_END}", layout.delimiter), layout.header_at + 1, None):
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                raise UnreadableError(f"a quotation mark is never closed, in the row that begins {row[0][:30]!r}")
            cells = defaultdict(list)
            for field, cell in zip(fields, row, strict=False):
                if field:
                    cells[field].append(_plain(cell))
            if row != layout.header and any(map(any, cells.values())):
                yield cells

    day_first = birthdays.day_first(cell for cells in table() for cell in cells["birthday"])
    # Google leaves out the columns that are empty. Any other table is another book if its headings differ.
    book = "google" if any(heading.endswith(" - Value") for heading in layout.header) else fold(" ".join(layout.header))
    book = "linkedin" if "connected" in fields else book
    yield from (Row(book, cells, day_first) for cells in table())


def _plain(cell: str) -> str:
    """Take off what a spreadsheet adds to keep a cell as text."""
    return re.sub(r'^="(.*)"$|^\'(?=[\d+=@-])', lambda marked: marked[1] or "", cell.strip())


def _read(row: Row, context: Context) -> Iterator[Item]:
    def values(field: str) -> list[str]:
        return [value.strip() for cell in row.cells.get(field, ()) for value in cell.split(":::") if value.strip()]

    def value(field: str) -> str:
        return next(iter(values(field)), "")

    phones = [number.strip() for cell in values("phone") for number in re.split(r"[;\n]|, | / ", cell)]
    in_parts = " ".join(filter(None, map(value, ("given", "middle", "family"))))
    if value("given") and value("name") and not value("family") and fold(value("given")) not in fold(value("name")):
        # Beside a first name, "Name" is the surname, as it is in German and French.
        in_parts = f"{in_parts} {value('name')}"
    elif value("name"):
        in_parts = value("name") if value("given") else parts.addressee(value("name"), "").name
    if "\n" in in_parts and "@" in in_parts:
        raise SkippedError("rows that ran together, after a quotation mark that was not closed")
    # A person does not live at work.
    home = next((n for n, label in enumerate([*row.cells.get("place", ()), ""]) if "work" not in label.lower()), 0)
    street, city = (
        "".join(row.cells.get(field, [])[home : home + 1]).split(":::")[0].strip() for field in ("street", "city")
    )
    card = Card(
        book=row.book,
        uid=value("url").rstrip("/").lower() if row.book == "linkedin" else "",
        name=in_parts,
        nicknames=values("nickname"),
        emails=values("email"),
        phones=[number for number in phones if not _ROUNDED.fullmatch(number)],
        urls=values("url"),
        org=value("org"),
        title=value("job")
        or (
            ""
            if "job" in row.cells or (len(value("title")) <= len("Prof.") and not value("title").isupper())
            else value("title")
        ),
        city=city,
        address=", ".join(filter(None, (street, city))) if street else "",
        note="\n\n".join(values("note")),
    )
    card.relatives = [(role, name) for role in ("spouse", "manager") for name in values(role)]
    card.relatives += [("child", name) for cell in values("child") for name in re.split("[,;]", cell)]
    for roles, names in zip(row.cells.get("role", ()), row.cells.get("relative", ()), strict=False):
        card.relatives += zip(roles.split(":::"), names.split(":::"), strict=False)
    if len(card.phones) < len(phones):
        card.losses.append("a phone number that a spreadsheet rounded, as in 4.4E+11")
    try:
        card.birthday = birthdays.read(value("birthday"), row.day_first, int(context.now[:4]))
    except SkippedError as cause:
        card.losses.append(str(cause))
    yield cards.item(card, context.path)


IMPORTER = Importer(Kind.CONTACTS, _recognises, _split, _read)
