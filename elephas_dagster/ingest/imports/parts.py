"""Makes the signals, events and passages of an item."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from elephas_dagster import secrets
from elephas_dagster.common import clock, escapes
from elephas_dagster.common.text import digest, encodable
from elephas_dagster.ingest.imports.importer import Context
from elephas_dagster.model.conversation import Event, EventType
from elephas_dagster.model.imported import IMPORT_RUN, Item, Kind, Observed, Passage, Said
from elephas_dagster.model.ontology import HIGH, OBJECT, SUBJECT, Json, Record, new_signal
from elephas_dagster.store.ledger import encode

LONGEST_FIELD = 300
LONGEST_PASSAGE = 1200
LONGEST_TEXT = 200_000  # of one message or description, in characters
_ADDRESS = re.compile(r"[^@\s<>,;]+@[^@\s<>,;]+\.\w+")
_INVERTED = re.compile(r"([^,()]+), ([^,()]+)")
_SUFFIX = re.compile(r"(?i)(?:jr|sr|[ivx]+|ph\.?d|m\.?d|esq|inc|ltd|llc)\.?")


class Witness:
    """Makes the signals of one item. All imports of a kind are one skill's one run, so they count as one witness."""

    def __init__(self, kind: Kind, item: str, time: str = "") -> None:
        self._skill, self._item, self._time = f"import-{kind}", tidy(item), time

    def saw(self, record: Record, confidence: int = HIGH) -> Observed:
        return self._signal("entity", msgspec.to_builtins(record), confidence, SUBJECT, record)

    def relates(
        self, subject: Record, predicate: str, target: Record, *, supports: int = OBJECT, **more: str
    ) -> Observed:
        """Make a relationship. What `more` says goes into its payload, and tells it from others like it."""
        said = {"source": subject.name or "owner", "type": predicate, "target": target.name or "owner", **more}
        return self._signal("relationship", said, HIGH, supports, subject, predicate, target)

    def _signal(
        self,
        kind: str,
        said: Json,
        confidence: int,
        supports: int,
        subject: Record,
        predicate: str | None = None,
        target: Record | None = None,
    ) -> Observed:
        ends = [record.stored() for record in (subject, target) if record]
        signal = new_signal(
            # Neither the file nor the item is part of it, so that saying a thing again adds nothing.
            id="sig_" + digest(encode([self._skill, confidence, said, [key for key, _ in ends]])),
            kind=kind,
            skill=self._skill,
            run_id=IMPORT_RUN,
            source_type="import",
            seen_at=self._time,
            day="",
            confidence=confidence,
            payload=encode(said | {"item": self._item}),
            subject=ends[0][0],
            supports=supports,
            predicate=predicate,
            object=ends[1][0] if target else None,
            event_time=subject.event_time or (target and target.event_time) or None,
        )
        return Observed(signal, dict(ends))


def tidy(text: object) -> str:
    """Make a field one short line, without secrets."""
    return secrets.masked(" ".join(escapes.without_escapes(encodable(str(text or ""))).split())[:LONGEST_FIELD])


def addresses_in(text: str) -> list[str]:
    return [address.lower() for address in _ADDRESS.findall(text[: 10 * LONGEST_FIELD].replace("mailto:", " "))]


def addressee(name: str, address: str) -> Record:
    """Make the record of a person in a message or an invitation, where "Quill, Ada" is Ada Quill."""
    name = tidy(name).strip("'\" ")
    if (inverted := _INVERTED.fullmatch(name)) and not _SUFFIX.fullmatch(inverted[2]):
        name = f"{inverted[2]} {inverted[1]}"
    identifiers = (("email", address),) if address else ()
    return Record("Person", address if not name or name.lower() == address else name, identifiers=identifiers)


def passages(key: str, heading: str, text: str, time: str = "", author: Record | None = None) -> list[Passage]:
    """Cut a text into passages, with its secrets masked."""
    heading, pieces = tidy(heading), _pieces(secrets.masked(encodable(text[:LONGEST_TEXT])))
    return [Passage("psg_" + digest(f"{key}\0{heading}\0{piece}"), heading, piece, time, author) for piece in pieces]


def _pieces(text: str) -> Iterator[str]:
    """Join paragraphs up to the length of a passage, and cut those that are longer."""
    piece = ""
    for paragraph in filter(None, map(str.strip, re.split(r"\n\s*\n", text))):
        if piece and len(piece) + len(paragraph) > LONGEST_PASSAGE:
            yield piece
            piece = ""
        piece = f"{piece}\n\n{paragraph}" if piece else paragraph
        while len(piece) > LONGEST_PASSAGE:
            end = max(piece.rfind(mark, LONGEST_PASSAGE // 2, LONGEST_PASSAGE) for mark in (". ", "\n", "。")) + 1
            end = end or piece.rfind(" ", 1, LONGEST_PASSAGE) + 1 or LONGEST_PASSAGE
            yield piece[:end].rstrip()
            piece = piece[end:].lstrip()
    if piece:
        yield piece


def turn(
    context: Context, app: str, session: str, key: str, role: str, text: str, time: object, author: str | None = None
) -> Iterable[Item]:
    """Make the item of one chat message, unless it is empty. `role` is user or assistant."""
    content = secrets.masked(encodable(text[:LONGEST_TEXT])).strip()
    if not content:
        return []
    key = f"{app}\0{context.anima}\0{session}\0{key}"
    event = Event(
        id="evt_" + digest(f"{key}\0{content}"),
        anima_id=context.anima,
        session_id=tidy(f"{app}:{session}"),
        event_type=EventType.MESSAGE_IN if role == "user" else EventType.MESSAGE_OUT,
        role=role,
        author=author,
        occurred_at=min(clock.parse(time, context.config.zone) or "", context.now),
        importance_score=None,
        content=content,
        meta={"imported_from": app},
    )
    return [Item([key], [Said(event)])]


def text_of_blocks(content: object) -> str:
    """Take the text of a message that is a string or a list of typed blocks, without thinking and tool use."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n\n".join(
        block.get("text") or "" for block in content if isinstance(block, dict) and block.get("type") == "text"
    )
