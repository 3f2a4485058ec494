"""Finds secrets by the name that they are given, in settings, code and prose."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from elephas_dagster.secrets.value_shapes import JUDGED, PLACEHOLDER, Secret, is_opaque


class Form(Enum):
    """How a value is given to a name. The looser the form, the more the value itself must look like a secret."""

    LITERAL = auto()  # password = "swordfish", or PASSWORD=swordfish
    LAST_WORD = auto()  # my password is swordfish.
    STATED = auto()  # my password is hunter2 for now
    BESIDE = auto()  # log in with password hunter2


_PASSWORD = r"pass(?:word|wd|phrase|code|wort)|psk|contraseña|senha|mot\ de\ passe|wachtwoord|пароль|密码"
_NOUNS = rf"{_PASSWORD}|pass|pwd?|pin(?:\ number|\ code)?|secret|token|key(?:_base)?"
_NAMING = re.compile(
    rf"""(?ix) (?=[pstkcmwп密]) (?P<noun>{_NOUNS})
    (?: [\\"'\]*`]{{0,3}} [ \t]{{0,40}} (?P<sign>:=|=>|=(?!=)|:(?!:)|[：是]) \*{{0,2}} [ \t]{{0,40}}
      | (?P<call>['"],\ ?(?=['"][^\n'"]{{1,{JUDGED}}}['"]\)))
      | (?P<verb>(?:\ (?:for|to|of|on|at)(?:\ [\w.@'-]{{1,40}}){{1,4}}?)?
                 (?:\ (?:is|was|will\ be|es|ist|est|é)|['’]s|\ to|:)(?:\ (?:now|still|just|set\ to|changed\ to))?:?\ )
      | > | \ )"""
)
_VALUE = re.compile(
    r"""(?:\\?["'`]|[“‘]) (?P<quoted>[^\n]{0,256}?) (?:\\?["'`]|[”’])(?!\w)
    | (?:\\?["'`])? (?P<bare>(?:(?![&;,][\w-]{1,40}=|</|\\[n"])[^\s"'`])+)""",
    re.VERBOSE,
)
_NAMED_AFTER = re.compile(
    r"(?<!\S)(?P<value>\S{6,64}?)[,.]? (?:as|is) (?:my|the|our|your) (?:[\w-]{1,20} )?password\b(?! man)"
)
_CLAUSE_END = re.compile(r"[.,;!]*[ \t]*(?:[\r\n]|$)|[.,;!]+\s")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-zñ]+|[а-яА-Я]+|密码")
_KINDS = {
    kind: re.compile(rf"(?:^| )(?:{names})$")
    for kind, names in {
        "password": rf"\w*(?:{_PASSWORD})|pwd?|(?:db|admin|root|user|smtp|mail|wifi|ftp|redis|mysql) ?pass",
        "PIN": r"pin(?: number| code)?",
        "API key": r"api ?keys?",
        "key": r"(?:access|secret|private|auth|licen[cs]e|encryption|signing|master|account|app|subscription) ?key"
        r"(?: base)?",
        "token": r"\w*token",
        "secret": r"\w*secret",
    }.items()
}
_OPEN_KEY = re.compile(r"(?:public|publishable|primary|foreign|partition|sort|cache|object|idempotency) key$")
_PLACE = re.compile(r"\w+://|[~.]{0,2}/[\w.-]+/|[~.]{1,2}/|[A-Z]:\\|[\w/-]+\.(?:pem|key|json|txt|env|ya?ml)$")
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]+)+!?$|[(\[]|[A-Za-z]*(?:_[A-Za-z]+)+$")
_MIXED = re.compile(r"(?=.*[A-Za-z]).*(?:\d|[@#$%^&*+=~]|[!?]\w)")
_TECHNICAL = re.compile(
    r"(?i)(?:sha|aes|rsa|md|utf|base|argon|pbkdf|oauth|[hre]s|v)-?\d|\d+(?:-[a-z]+)+$|.*(?:@\w+\.\w|['’]s$)"
)
# What is said of a password, as against what one is. Most such words are short, or end as adjectives do.
_DESCRIPTION = re.compile(
    r"""(?ix) [a-z]{0,5} | \w*(?:ed|ing|ble|ous|ive|ful|less|al|[ae]nt|ic|[lrtk]y|en|ish(?<!fish)|where|thing|some)
    | (?:in|un)?(?:correct|secure|valid|safe|known|clear|set) | (?:strong|long|short|weak)(?:er|est)? | better | simple
    | secret | unique | random | complex | private | stupid | enough | perfect | obsolete | garbage | rubbish
    | plaintext | inside | online | string | varchar | boolean | number | integer
    | unicode | secretstr | bcrypt | scrypt"""
)


def named(text: str) -> Iterator[Secret]:
    for found in _NAMED_AFTER.finditer(text) if "password" in text else ():
        if kind_named("password", found["value"], Form.BESIDE):
            yield Secret(*found.span("value"), "password")
    position = 0
    while naming := _NAMING.search(text, position):
        position = naming.end("noun")
        if not (value := _VALUE.match(text, naming.end(), naming.end() + JUDGED)):
            continue
        start, end = _span(value)
        # The name is read backwards from its noun: searching forwards for it would try every word of the text.
        before = re.match(r"(?:[\w-]* ?){3}", text[max(0, position - 40) : position][::-1])
        name = before[0][::-1] if before else ""
        if kind := kind_named(name, text[start:end], _form(name, naming, value)):
            if value["bare"] and (whole := _VALUE.match(text, naming.end())):
                start, end = _span(whole)
            position = end
            yield Secret(start, end, kind)


def _span(value: re.Match[str]) -> tuple[int, int]:
    """Find where a value is, without its quotes or the punctuation that follows it."""
    if value["bare"]:
        return value.start("bare"), value.start("bare") + len(value["bare"].rstrip(".,;:)]}"))
    return value.span("quoted")


def _form(name: str, naming: re.Match[str], value: re.Match[str]) -> Form:
    is_option = name.rpartition(" ")[2].startswith("--")
    if naming["call"]:  # define("DB_PASSWORD", "swordfish"), but not get("password", "unset")
        return Form.LITERAL if naming["noun"].isupper() else Form.BESIDE
    if not (naming["sign"] or naming["verb"] or is_option):
        return Form.BESIDE
    if value["quoted"] or (naming["sign"] == "=" and naming["noun"].isupper() and naming[0].endswith("=")):
        return Form.LITERAL
    is_last = _CLAUSE_END.match(value.string, _span(value)[1]) or value[0].endswith("!")
    # In code, `password=word` passes a variable, and one sends a password to someone.
    is_assigned = naming["sign"] not in ("=", ":=", "=>") or is_option
    return Form.LAST_WORD if is_last and is_assigned and not naming[0].endswith(" to ") else Form.STATED


def kind_named(name: str, value: str, form: Form) -> str | None:
    """Tell what kind of secret a value is under this name, if it is one."""
    words = " ".join(_NAME_PART.findall(name)).lower()
    kind = next((kind for kind, names in _KINDS.items() if names.search(words)), None)
    if name.endswith("_PASS"):
        kind = "password"
    elif not kind and name.endswith("_KEY") and not _OPEN_KEY.search(words):
        kind = "key"
    if not kind or PLACEHOLDER.match(value) or _PLACE.match(value):
        return None
    if form is not Form.LITERAL and (_CODE.match(value) or _TECHNICAL.match(value)) and not is_opaque(value):
        return None
    if kind == "PIN":
        return kind if form is not Form.BESIDE and re.fullmatch(r"\d{4,8}!?", value) else None
    return kind if (_is_password if kind == "password" else _is_key)(value, form) else None


def _is_password(value: str, form: Form) -> bool:
    word = value.rstrip("!?")
    if form is Form.LITERAL:
        # A sentence is a label or a message, as in {"password": "Must have 8 characters"}.
        is_sentence = " " in value and (value[0].isupper() or value[0] == " " or "password" in value)
        return len(value) >= 4 and not is_sentence and value.lower() not in ("true", "false", "none", "null", "string")
    if form is Form.BESIDE:
        return len(word) >= 6 and bool(_MIXED.match(word)) and any(map(str.isdigit, word))
    if len(word) >= 4 and (_MIXED.match(word) or word.isdigit() or is_opaque(word)):
        return True
    is_words = word.replace("-", "").isalpha() and word.isascii() and word.count("-") != 1
    return form is Form.LAST_WORD and is_words and not _DESCRIPTION.fullmatch(word)


def _is_key(value: str, form: Form) -> bool:
    if " " in value or not value.isascii():
        return False
    if form is Form.BESIDE:
        return len(value) >= 16 and is_opaque(value)
    return len(value) >= 8 and (is_opaque(value) or bool(_MIXED.match(value)))
