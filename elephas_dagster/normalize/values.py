"""Normal forms of identifiers, places, employers and the names of things."""

import re
from contextlib import suppress
from datetime import UTC
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from elephas_dagster.common import clock
from elephas_dagster.common.text import fold
from elephas_dagster.normalize.caching import remembered

IDENTIFIER_TYPES = ("email", "phone", "handle", "url", "domain", "employee_id", "external_id")
_PLACEHOLDERS = frozenset(("", "-", "?", "0", "n/a", "na", "none", "null", "unknown", "tbd", "redacted"))
_ROLES = frozenset(
    """info contact support sales hello admin office team help billing noreply no-reply donotreply do-not-reply
    notifications mail service hr jobs careers press reception booking bookings orders enquiries inquiries family
    accounts marketing webmaster postmaster frontdesk root user nobody devnull""".split()
)
_AUTOMATED = re.compile(
    r"not?[-_.]?(reply|respond)|(^|[-_.])(notif(y|ications?)|alerts?|bounces?|mailer|daemon|newsletters?"
    r"|invit(es?|ations?)|updates|reminders?|receipts?|automated|(ro)?bot)($|[-_.\d])"
)
# Made up by a program on someone's computer, where many have the same user name.
_LOCAL_HOST = re.compile(r"[^.]*|.*\.(local|localdomain|lan|internal|\(none\))")
_LEGAL = re.compile(r"([ ,]+(inc|incorporated|llc|llp|ltd|limited|plc|corp|corporation|co|gmbh|ag|sa|bv|pty)\.?)+$")
# Spaces and soft marks do not count, unless they are part of a number or start a word such as ".net".
_SOFT = re.compile(r"(?<=\D)[\s,'\"_]+|[\s,'\"_]+(?=\D|$)|(?<=[^\W\d])[-.:]+|(?<=\d)[-.:]+(?=\D|$)|(?<= )-(?= )|[!?]$")
_PLURAL = re.compile(r"(?<=\w{3}[^sui\W])s\b")
_STREETS = {
    "street": "st",
    "avenue": "ave",
    "road": "rd",
    "drive": "dr",
    "boulevard": "blvd",
    "lane": "ln",
    "court": "ct",
    "place": "pl",
    "crescent": "cres",
    "suite": "ste",
    "apartment": "apt",
    "square": "sq",
    "north": "n",
    "south": "s",
    "east": "e",
    "west": "w",
    "highway": "hwy",
}
_STREET_MARKS = frozenset((*_STREETS.values(), "ne", "nw", "se", "sw"))
_WORD = re.compile(r"\w+")
_NUMBERS_AND_SYMBOLS = re.compile(r"\d+|[^\w\s]")
_EXTENSION = re.compile(r"(?:ext\.?|x|#)\s*(\d+)$")


@remembered
def identifier(kind: str, raw: str, region: str) -> str:
    """Make a key such as "phone:+14155550134", or "" for a value that identifies nothing."""
    value = raw.strip().lower()
    if kind not in IDENTIFIER_TYPES or value in _PLACEHOLDERS:
        return ""
    if kind == "email":
        value = _email(value)
    elif kind == "phone":
        value = _phone(value, region)
    elif kind in ("url", "domain"):
        value = _url(raw.strip())
    elif kind == "handle":
        value = value.removeprefix("@").replace(":@", ":")
    else:
        # Long ids, such as a document's, can differ by case alone.
        value = raw.strip() if len(value) > 20 else re.sub(r"\s", "", value)
    return value and f"{kind}:{value}"


def _email(value: str) -> str:
    user, _, host = value.removeprefix("mailto:").strip("<> .").rpartition("@")
    if host in ("gmail.com", "googlemail.com"):
        user, host = user.replace(".", ""), "gmail.com"
    return f"{user.partition('+')[0]}@{host}" if user and host else ""


def _phone(value: str, region: str) -> str:
    extension = _EXTENSION.search(value)
    number = re.sub(r"[^\d+]", "", (value[: extension.start()] if extension else value).replace("(0)", ""))
    if len(number) < 7 or len(set(number) - {"+"}) < 2:
        return ""
    return _international(number, region) + (f"x{extension[1]}" if extension else "")


@remembered
def _international(number: str, region: str) -> str:
    import phonenumbers

    try:
        return phonenumbers.format_number(phonenumbers.parse(number, region), phonenumbers.PhoneNumberFormat.E164)
    except phonenumbers.NumberParseException:
        return number


def _url(value: str) -> str:
    try:
        url = urlsplit(value if "//" in value else f"//{value}")
    except ValueError:
        return value
    query = [(key, item) for key, item in parse_qsl(url.query) if not key.startswith(("utm_", "fbclid", "gclid"))]
    # A short path is a name, in any case. A long or numbered one may be a case-sensitive id.
    path = "/".join(p if re.search(r"\d", p) and len(p) > 9 else p.lower() for p in unquote(url.path).split("/"))
    address = url.netloc.lower().removeprefix("www.") + path.rstrip("/")
    return " ".join(address.split()) + (f"?{urlencode(sorted(query))}" if query else "")


def written_forms(key: str) -> list[str]:
    """List the ways in which an identifier may stand in running text."""
    kind, _, value = key.partition(":")
    if kind != "phone" or not re.fullmatch(r"\+\d+", value):
        return [value, value.replace("@", "%40")]
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number, formats = phonenumbers.parse(value), phonenumbers.PhoneNumberFormat
        spaced = [phonenumbers.format_number(number, form) for form in (formats.NATIONAL, formats.INTERNATIONAL)]
        return [value, str(number.national_number), *spaced]
    return [value]


def type_of(key: str) -> str:
    """Return the type of an identifier's key, such as "email"."""
    return key.partition(":")[0]


@remembered
def is_public(key: str) -> bool:
    """Tell whether an identifier belongs to an office, a site or an automated sender, and so to nobody."""
    kind, _, value = key.partition(":")
    if kind == "email":
        user, _, host = value.rpartition("@")
        return _is_impersonal(user) or bool(_LOCAL_HOST.fullmatch(host))
    return kind in ("url", "domain") and "/" not in value


def _is_impersonal(user: str) -> bool:
    return user in _ROLES or bool(_AUTOMATED.search(user))


@remembered
def username(kind: str, raw: str) -> str:
    """Extract the letters and digits of the user name in an identifier as written. Empty if it has none."""
    value = raw.strip().lower()
    if kind == "email":
        # A code host's stand-in address puts a number first, as in "4217+ada@".
        user = re.sub(r"^(mailto:|<)?(\d+\+)?", "", value).partition("@")[0].partition("+")[0]
        return "" if _is_impersonal(user) else squashed(user)
    if kind == "url":
        value = _url(raw.strip()).lower().partition("/")[2]
    return squashed(re.split("[:/]", value)[-1]) if kind in ("handle", "url") else ""


def squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


@remembered
def idea_words(name: str) -> frozenset[str]:
    """Split the name of an idea into its words, in the singular."""
    return frozenset(_WORD.findall(_PLURAL.sub("", fold(name))))


@remembered
def label(name: str, kind: str) -> str:
    """Put the name of something that is not a person in normal form."""
    text = fold(name).replace("&", " and ").removeprefix("the ")
    if kind == "Organization":
        text = _LEGAL.sub("", text)
    elif kind == "Idea":
        text = _PLURAL.sub("", text)
    return _SOFT.sub("", text) or fold(name)


def marks(text: str) -> list[str]:
    """List the numbers and symbols in a name, which no typo excuses."""
    return _NUMBERS_AND_SYMBOLS.findall(text)


@remembered
def domain_forms(employer: str) -> frozenset[str]:
    """List what an employer's mail domain might be called."""
    words = _WORD.findall(employer)
    return frozenset(("".join(words), "".join(words).replace("and", ""), *words[:1]))


@remembered
def employer(name: str) -> str:
    text = fold(name).replace("&", " and ").removeprefix("the ")
    return "" if text in _PLACEHOLDERS else " ".join(_WORD.findall(_LEGAL.sub("", text)))


@remembered
def mail_domain(key: str) -> str:
    """Extract the name that the owner of a mailbox's domain registered."""
    if not key.startswith("email:"):
        return ""
    labels = key.rpartition("@")[2].replace("-", "").split(".")[:-1]
    name = next((part for part in reversed(labels) if part not in ("co", "com", "org", "ac")), "")
    return re.sub(r"(?<=...)(inc|llc|ltd|plc|corp|gmbh)$", "", name)


@remembered
def city(name: str) -> str:
    """Put a city in normal form, such as "springfield,il".

    Only a state's code is kept, since other regions have too many spellings.
    """
    town, _, rest = fold(name).partition(",")
    state = re.match(r" ?(?!us|uk)([a-z]{2})\b", rest)
    return "" if town in _PLACEHOLDERS else "".join(_WORD.findall(town)) + (f",{state[1]}" if state else "")


@remembered
def address(text: str) -> str:
    text = fold(text)
    return "" if text in _PLACEHOLDERS else " ".join([_STREETS.get(word, word) for word in _WORD.findall(text)])


def address_marks(text: str) -> set[str]:
    """Find the parts of an address that are short, and yet make it another."""
    return {*marks(text), *_STREET_MARKS.intersection(text.split())}


def birth_date(text: str) -> str:
    """Reduce a date to its digits, from the year down. A mistyped one is kept, as it may be near the true one."""
    if either_way := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})", text):
        month, day = sorted(either_way.groups()[:2], key=lambda part: int(part) > 12)
        return f"{either_way[3]}{month:0>2}{day:0>2}"
    if re.search(r"[^\W\d]|^\d{4}-\d-|-\d$", text) and (
        time := clock.parse(re.split(r"(?<=\d)[T ]\d\d:", text)[0], UTC)
    ):
        text = time[:10]
    digits = re.sub(r"\D", "", text)
    return digits[:10] if len(digits) >= 7 else ""


def is_date(digits: str) -> bool:
    return bool(re.fullmatch(r"(1[89]|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", digits))
