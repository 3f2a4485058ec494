"""Takes the quoted messages out of a reply."""

import re

_WROTE = "wrote|writes|schrieb|a écrit|escribió|ha scritto|schreef|escreveu|skrev|napisał\\S*|писал\\S*|写道"
# Such a line may be wrapped once.
_ATTRIBUTION = re.compile(
    rf"^(?:(?:On|Am|Le|El|Il|Op|Em|Den) [^\n]{{0,200}}\d[^\n]{{0,200}}\n)?"
    rf"[^\n]{{0,300}}?\b(?:{_WROTE})\b[^\n]{{0,150}}[:：]\s*\Z",
    re.MULTILINE,
)
_QUOTATION = re.compile(r"(?:^ ?>.*\n?)+", re.MULTILINE)
# Outlook does not mark what it quotes, which is all that follows a copy of the headers.
_COPIED_HEADERS = re.compile(
    r"^(?:-+ ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original) ?-+"
    r"|(?:_{10,}\s*)?\*?(?:From|Von|De|Da|Van) ?:.*\n"
    r"\*?(?:Sent|Date|Gesendet|Datum|Envoyé|Enviado|Inviato|Verzonden)\b)",
    re.MULTILINE,
)
_FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|rv):", re.IGNORECASE)
_LOOKED_BACK = 800


def own_text(subject: str, text: str) -> str:
    """Return what the sender wrote, above, below or between quotations. What was forwarded stays."""
    if _FORWARD.match(subject):
        return text
    if copied := _COPIED_HEADERS.search(text):
        text = text[: copied.start()]
    *before_quotations, last = _QUOTATION.split(text)
    kept = [it[:-_LOOKED_BACK] + _ATTRIBUTION.sub("", it[-_LOOKED_BACK:]) for it in before_quotations]
    return "\n".join([*kept, last])
