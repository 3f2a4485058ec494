"""Finds and masks keys, tokens and passwords, by their shape or by the name that they are given.

Looking random is never enough, since hashes and ids do too. Every search is linear in the length of the text.
"""

from typing import Any

from elephas_dagster.secrets.colours import placed_in, without_colours
from elephas_dagster.secrets.named_values import Form, kind_named, named
from elephas_dagster.secrets.providers import issued
from elephas_dagster.secrets.syntax import framed
from elephas_dagster.secrets.value_shapes import JUDGED, Secret

MASK = "[masked]"


def masked(text: str) -> str:
    """Replace each secret in a text with the mask."""
    kept, position = [], 0
    for secret in _secrets(text):
        kept.append(text[position : secret.start])
        position = secret.end
    return MASK.join([*kept, text[position:]])


def masked_json(value: Any, name: str = "") -> Any:
    """Mask every string in a JSON value, and each value whose field is named like a secret."""
    if isinstance(value, dict):
        return {masked(key): masked_json(inner, without_colours(key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked_json(inner, name) for inner in value]
    if isinstance(value, str | int) and kind_named(name[-JUDGED:], without_colours(str(value))[:JUDGED], Form.LITERAL):
        return MASK
    return masked(value) if isinstance(value, str) else value


def kinds_in(text: str) -> list[str]:
    """List the kinds of secret in a text, such as "password" or "GitHub Token", each once."""
    return list(dict.fromkeys(secret.kind for secret in _secrets(text)))


def _secrets(text: str) -> list[Secret]:
    """Find the secrets in order. Those that overlap become one."""
    merged: list[Secret] = []
    plain = without_colours(text)
    for secret in sorted([*issued(plain), *framed(plain), *named(plain)], key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return placed_in(text, merged)
