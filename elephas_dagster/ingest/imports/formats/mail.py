"""Mail in an mbox, a Maildir or an .eml file."""

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from functools import lru_cache, partial
from itertools import chain
from typing import cast

from elephas_dagster.common import clock
from elephas_dagster.common.text import digest, fold
from elephas_dagster.ingest.imports import parts, replies
from elephas_dagster.ingest.imports.files import LARGEST_PIECE, InputFile, UnreadableError, decoded, mended
from elephas_dagster.ingest.imports.html import text_of_html
from elephas_dagster.ingest.imports.importer import Context, Importer, SkippedError
from elephas_dagster.ingest.imports.parts import Witness
from elephas_dagster.model.imported import Item, Kind, Observed
from elephas_dagster.model.ontology import LOW, MED, OWNER_RECORD, Record

MOST_RECIPIENTS = 50  # more are a distribution list, and not people whom the owner knows
_HEADER = re.compile(r"^(from|to|date|subject|message-id|received|return-path|mime-version):", re.I | re.M)
_FIRST_LINE = re.compile(r"\s*(?:From \S|[\w-]+:)")
# The line that begins a message has a time. A line of text that begins with "From" and was not escaped has none.
_SEPARATOR = re.compile(rb"\nFrom (?=[^\n]*\d\d:\d\d[^\n]*\n[\w-]+:)")
_BLOCK, _OVERLAP = 1 << 20, 1000
_JUNK = re.compile(
    r"spam|junk(?: e-?mail)?|trash|bin|deleted(?: items| messages)?|drafts?|papierkorb|corbeille|papelera|cestino"
    r"|lixeira|prullenbak|entwurfe|brouillons|borradores"
)
_SENT = re.compile(r"sent(?: items| mail| messages)?|gesendet(?:e elemente)?|(?:messages )?envoyes|enviados|verzonden")
_AUTOMATED = re.compile(
    r"[^@]*(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|notifications?|bounces?|newsletters?)\b"
    r"|(?:mailer-daemon|postmaster|alerts?|news|info|support|billing|receipts?|orders?|sales|service|marketing|team"
    r"|updates?|help|hello|contact|admin|security|accounts?)[@+]"
)


def _recognises(file: InputFile) -> bool:
    return bool(_FIRST_LINE.match(file.head)) and len({name.lower() for name in _HEADER.findall(file.head)}) > 1


def _split(file: InputFile) -> Iterator[bytes]:
    """Stream an mbox's messages. The standard library reads a whole mailbox before it gives the first."""
    if not file.head.lstrip().startswith("From "):
        yield file.whole().removeprefix(b"\xef\xbb\xbf").lstrip()
        return
    with file.open() as stream:
        held = bytearray(stream.read(_OVERLAP).removeprefix(b"\xef\xbb\xbf").lstrip())
        for block in chain(iter(partial(stream.read, _BLOCK), b""), [b""]):
            searched, start = max(0, len(held) - _OVERLAP), 0
            held += block
            for end in [separator.start() + 1 for separator in _SEPARATOR.finditer(held, searched)]:
                yield bytes(held[start:end])
                start = end
            del held[:start]
            if len(held) > LARGEST_PIECE:
                raise UnreadableError(f"a message is larger than the limit of {LARGEST_PIECE >> 20} MB")
    yield bytes(held)


def _read(raw: bytes, context: Context) -> Iterator[Item]:
    # The default policy would parse every header, which takes most of the time.
    message = email.message_from_bytes(raw)
    headers = {name.lower(): mended(" ".join(value.split())) for name, value in reversed([*message.raw_items()])}
    labels = {fold(label.strip('" ')) for label in _unescaped(headers.get("x-gmail-labels", "")).split(",")}
    labels |= {fold(word) for word in re.split(r"[/.]", context.place)[:-1] or [context.place]}
    is_trashed = re.search(r":2,[A-Z]*T", context.place) or headers.get("x-spam-flag", "").lower() == "yes"
    if is_trashed or any(map(_JUNK.fullmatch, labels)):
        raise SkippedError("spam, trash or a draft")
    sender, subject, time = _sender(headers), _unescaped(headers.get("subject", "")), _time(headers, message, context)
    if not sender and not subject:
        raise SkippedError("a message with no sender and no subject")
    name = headers.get("message-id", "")
    body = _body(message)
    # An id may be missing, or be used twice.
    key = f"mail\0{name}\0{headers.get('date')}\0{subject}\0{headers.get('from')}" + ("" if name else digest(body))
    if raw.startswith(b"From "):
        body = re.sub(r"(?m)^>(?=From )", "", body)
    item = Item(
        [key], [*parts.passages(key, subject, replies.own_text(subject, body).strip() or subject, time, sender)]
    )
    if sender and not _is_bulk(headers, sender):
        witness = Witness(Kind.MAIL, f"message {name or time}", time)
        is_sent = any(map(_SENT.fullmatch, labels)) or _is_owner(sender, context)
        day = clock.local_day(time, context.config.zone) if time else ""
        item.parts += _correspondents(witness, headers, sender, is_sent, day)
    yield item


def _correspondents(
    witness: Witness, headers: dict[str, str], sender: Record, is_sent: bool, day: str
) -> Iterator[Observed]:
    """Someone who only wrote waits as a candidate. Someone to whom the owner wrote is promoted a day later."""
    recipients = [person for name in ("to", "cc", "bcc") for person in _people(headers.get(name, ""))]
    is_list = "list-id" in headers or len(recipients) > MOST_RECIPIENTS
    recipients = [] if is_list else [person for person in recipients if not _is_automated(person)]
    yield witness.saw(sender, LOW)
    yield from (witness.saw(person, MED if is_sent else LOW) for person in recipients)
    for person in [] if is_list or not day else recipients if is_sent else [sender]:
        # One a day is enough to tell when they were last in touch.
        if person.identifiers != sender.identifiers or not is_sent:
            yield witness.relates(person, "corresponds_with", OWNER_RECORD, day=day)


@lru_cache(1 << 12)
def _unescaped(header: str) -> str:
    return str(email.policy.default.header_factory("subject", header)) if "=?" in header else header


@lru_cache(1 << 12)
def _people(header: str) -> list[Record]:
    named = [(name, parts.addresses_in(address)) for name, address in getaddresses([header.rstrip(",; ")])]
    return [parts.addressee(_unescaped(name), addresses[0]) for name, addresses in named if addresses]


def _sender(headers: dict[str, str]) -> Record | None:
    """Find the author, who in "Ada via Birders" is not at the list's address."""
    sender = next(iter(_people(headers.get("from", ""))), None)
    if not sender or " via " not in sender.name:
        return sender
    others = [
        person
        for name in ("x-original-from", "x-original-sender", "reply-to")
        for person in _people(headers.get(name, ""))
    ]
    address = next((other.identifiers[0][1] for other in others if other.identifiers != sender.identifiers), "")
    return parts.addressee(sender.name.rpartition(" via ")[0], address)


def _is_owner(person: Record, context: Context) -> bool:
    return any(("email", known.value.lower()) in person.identifiers for known in context.config.owner.identifiers)


def _is_automated(person: Record) -> bool:
    return any(_AUTOMATED.match(address) for _, address in person.identifiers)


def _is_bulk(headers: dict[str, str], sender: Record) -> bool:
    """Tell mail from a machine. People write through a list too, but only through one that takes posts."""
    if _is_automated(sender) or headers.get("auto-submitted", "no").lower() != "no":
        return True
    if "mailto:" in headers.get("list-post", ""):
        return False
    is_marked = headers.get("precedence", "").lower() in ("bulk", "list", "junk")
    return is_marked or "list-id" in headers or "list-unsubscribe" in headers


def _time(headers: dict[str, str], message: Message, context: Context) -> str:
    """Take the first time that can be true: the sender's, the last server's, or the mailbox's."""
    stamps = headers.get("date", ""), headers.get("received", "").rpartition(";")[2]
    for stamp in (*stamps, (message.get_unixfrom() or "").split(" ", 2)[-1]):
        with suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(stamp)
            if not clock.is_ahead(time := clock.stamp(sent if sent.tzinfo else sent.replace(tzinfo=UTC)), context.now):
                return time
    return ""


def _body(part: Message) -> str:
    """Take the text of a message or of a part: the plain one of two alternatives, and no attachment."""
    if part.get_content_disposition() == "attachment":
        return ""
    if part.is_multipart():
        texts = (_body(inner) for inner in part.get_payload() if isinstance(inner, Message))
        if part.get_content_subtype() == "alternative":
            return next(filter(str.strip, texts), "")
        return "\n\n".join(texts)
    if part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    content = cast(bytes, part.get_payload(decode=True))
    try:
        text = content.decode(part.get_content_charset() or "ascii")
    except (LookupError, ValueError):
        text = decoded(content)
    return text_of_html(text) if part.get_content_subtype() == "html" else text.replace("\r\n", "\n")


IMPORTER = Importer(Kind.MAIL, _recognises, _split, _read)
