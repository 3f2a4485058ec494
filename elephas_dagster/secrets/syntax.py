"""Finds secrets by the syntax around them: key blocks, URLs, headers and commands."""

import re
from collections.abc import Iterator

from elephas_dagster.secrets.value_shapes import JUDGED, PLACEHOLDER, Secret

_BREAK = r"(?:\s|\\[nr])"  # also as it is written inside JSON
_INSIDE = r"(?:[^-]|-(?!----))"  # a character of a block, before its next marker
_FRAMES = [
    (kind, re.compile(pattern, re.VERBOSE))
    for kind, pattern in (
        (
            "private key",  # to its last line, or as far as it goes if that was cut off
            rf"""(?P<secret>-----BEGIN[A-Z0-9 ]{{1,20}}PRIVATE\ KEY(?:\ BLOCK)?-----
            (?: (?={_INSIDE}{{0,200}}?[A-Za-z0-9+/]{{20}}) {_INSIDE}+ -----END[A-Z0-9 ]{{1,40}}-----
              | (?:{_BREAK}+(?:[\w-]+:\ [\w,-]+|[A-Za-z0-9+/=]{{16,}}))+ ))""",
        ),
        ("private key", rf"Private-Lines:\ \d+{_BREAK}+(?P<secret>[A-Za-z0-9+/=]+(?:{_BREAK}+[A-Za-z0-9+/=]{{8,}})*)"),
        ("password", r"""://[^\s/:"']{0,99}:(?!\d+[?\#,"'])(?P<secret>[^\s/"']{1,256})@[\w\[]"""),
        ("password", r"""curl\ [^\n]{0,200}?(?<=\s)(?:-u|--user)[ =]?["']?[^\s:]{1,99}:(?P<secret>[^\s"']+)"""),
        ("password", r"""mysql\w{0,5}\ [^\n]{0,200}?(?<=\s)-p["']?(?P<secret>[^\s"']+)"""),
        ("password", r"""(?:sshpass|\ login)\ (?:-\w\ \S{1,99}\ ){0,3}-p\ ?["']?(?P<secret>[^\s"']+)"""),
        ("password", r"(?:\ PASSWORD|IDENTIFIED\ BY|with\ password|identified\ by)\ '(?P<secret>[^'\n]{1,256})'"),
        (
            "token",
            r"""[Aa]uthorization[\\"']{0,2}:\ ?[\\"']{0,2}[A-Za-z-]{3,9}[ ]
            (?P<secret>(?![a-z_]+\b)[\w.~+/=-]{8,})""",
        ),
        ("token", r"""[Bb]earer\ (?P<secret>(?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{11,}[\w=])"""),
        ("cookie", r"""Cookie:\ (?P<secret>[\w.-]+=[^\s;"']{8,}(?:;\ [\w.-]+=[^\s;"']+)*)"""),
        ("webhook", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"),
        ("signed URL", r"[?&](?:sig|Signature|X-(?:Amz|Goog)-Signature)=(?P<secret>[\w%+/=-]{20,})"),
    )
]


def framed(text: str) -> Iterator[Secret]:
    for kind, pattern in _FRAMES:
        for found in pattern.finditer(text):
            if kind == "private key" or not PLACEHOLDER.match(found["secret"][:JUDGED]):
                yield Secret(*found.span("secret"), kind)
