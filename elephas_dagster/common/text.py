"""Text as it is compared, and ids made from content."""

import os
import re
import unicodedata
from hashlib import blake2b

_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200d\ufeff]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"


def fold(text: str) -> str:
    """Remove case, accents and extra spaces. Marks that tell letters apart, as in kana, stay."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = text.casefold().translate(_PLAIN)
    return " ".join(text.lower().split())


def digest(content: str | bytes) -> str:
    return blake2b(content.encode() if isinstance(content, str) else content, digest_size=8).hexdigest()


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(8).hex()}"


def encodable(text: str) -> str:
    """Replace each half of a character, which cannot be stored, with a question mark."""
    return text if text.isascii() else text.encode(errors="replace").decode()
