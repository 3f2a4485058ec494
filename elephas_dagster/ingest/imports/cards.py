"""A contact, from whichever format, and the item that it becomes."""

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath

from elephas_dagster.common.text import fold
from elephas_dagster.ingest.imports import parts
from elephas_dagster.ingest.imports.importer import SkippedError
from elephas_dagster.ingest.imports.parts import Witness, tidy
from elephas_dagster.model.imported import Item, Kind, Part
from elephas_dagster.model.ontology import OBJECT, SUBJECT, Identifier, Record

NO_YEAR = 1604  # as Apple writes a birthday without one
# A relative's label, and the predicate that leads from them to the contact.
_ROLES = {
    **{kin: f"{kin}_of" for kin in "parent mother father child son daughter sibling brother sister friend".split()},
    **dict.fromkeys(("spouse", "wife", "husband"), "spouse_of"),
    **dict.fromkeys(("partner", "domestic", "sweetheart", "girlfriend", "boyfriend"), "partner_of"),
    **dict.fromkeys(("colleague", "co-worker", "assistant"), "colleague_of"),
    **dict.fromkeys("relative kin cousin aunt uncle niece nephew grandmother grandfather".split(), "family_of"),
}
_NO_EMPLOYER = re.compile(r"(?i)self[- ]?employed|freelancer?|retired|unemployed|n/?a|none|-*")
# A page on these sites is one person's. Any other may be shared by a whole firm.
_PROFILE = re.compile(r"(?i)linkedin\.com/(?:in|pub)/.|\b(?:github|twitter|x|instagram)\.com/[\w.-]+/?$")


@dataclass
class Card:
    book: str  # the program that wrote it. Without a UID, a card replaces only one from the same program
    uid: str = ""
    revision: str = ""
    name: str = ""
    is_company: bool = False
    nicknames: list[str] = field(default_factory=list)
    emails: list[str] = field(default_factory=list)
    phones: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    org: str = ""
    title: str = ""
    city: str = ""
    address: str = ""
    birthday: str = ""
    relatives: list[tuple[str, str]] = field(default_factory=list)  # each a role and a name
    note: str = ""
    losses: list[str] = field(default_factory=list)


def birthday(year: int | None, month: int, day: int) -> str:
    """Write a date as YYYY-MM-DD, or as --MM-DD without a year. Raises ValueError if there is no such day."""
    written = date(year or NO_YEAR, month, day)
    return f"--{written:%m-%d}" if written.year == NO_YEAR else written.isoformat()


def item(card: Card, path: str) -> Item:
    identifiers, org = _identifiers(card), tidy(card.org)
    name = tidy(card.name) if re.search(r"\w", card.name) else ""
    org = "" if _NO_EMPLOYER.fullmatch(org) else org
    is_nameless_firm = not name and not card.title and all(kind != "url" for kind, _ in identifiers)
    is_company = bool(org) and (card.is_company or is_nameless_firm or fold(name) == fold(org))
    if not (name := org if is_company else name or next((value for _, value in identifiers), "")):
        raise SkippedError("a contact with no name, address or number")
    record = Record(
        "Organization" if is_company or card.is_company else "Person",
        name,
        identifiers=identifiers,
        aliases=tuple(sorted(set(filter(None, map(tidy, card.nicknames))))),
        org="" if is_company else org,
        occupation=tidy(card.title),
        city=tidy(card.city),
        address=tidy(card.address),
        birth_date=card.birthday,
    )
    witness = Witness(Kind.CONTACTS, f"card {card.uid or name}")
    found: list[Part] = [witness.saw(record)]
    if record.org:
        found.append(witness.relates(record, "works_at", Record("Organization", record.org)))
    found += [
        _relative(witness, record, tidy(role).lower(), tidy(other)) for role, other in card.relatives if tidy(other)
    ]
    found += parts.passages(f"card {card.uid or name}", name, card.note, author=record)
    if card.uid:
        return Item([f"card\0{card.uid}"], found, card.revision, losses=card.losses)
    named = f"card\0{card.book}\0{fold(name)}\0"
    # A name alone is the same card only in a file of the same name, such as "contacts (2).vcf".
    bare = named + re.sub(r"[\W\d_]", "", fold(PurePosixPath(path).name))
    keys = [named + _plain(kind, value) for kind, value in identifiers] or [bare]
    return Item(keys, found, earlier_key=bare, is_keyed_by_content=True, losses=card.losses)


def _plain(kind: str, value: str) -> str:
    """Write an identifier the same however a program formats it. A number may have gained its country's code."""
    return re.sub(r"\D", "", value)[-9:] if kind == "phone" else fold(value)


def _identifiers(card: Card) -> tuple[Identifier, ...]:
    found = {("email", address) for text in card.emails for address in parts.addresses_in(text)}
    found |= {("phone", tidy(number).removeprefix("tel:")) for number in card.phones if re.search(r"\d", number)}
    found |= {("url", tidy(url)) for url in card.urls if _PROFILE.search(url)}
    return tuple(sorted(found))


def _relative(witness: Witness, contact: Record, role: str, name: str) -> Part:
    other, word = Record("Person", name), role.partition(" ")[0]
    if word in ("manager", "boss"):
        return witness.relates(contact, "reports_to", other, supports=OBJECT, role=role)
    return witness.relates(other, _ROLES.get(word, "knows"), contact, supports=SUBJECT, role=role)
