"""Drafts facts from text, for review. Nothing here writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elephas_dagster import config
from elephas_dagster.common import lenient_json
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import fold
from elephas_dagster.errors import ElephasError
from elephas_dagster.extraction import patterns
from elephas_dagster.lookup import search
from elephas_dagster.model.ontology import OWNER

LONGEST_TEXT = 1_000_000
Triple = tuple[str, str, str]


@dataclass(frozen=True)
class Draft:
    subject: str
    predicate: str
    object: str
    sentence: str
    source_refs: list[str]


@dataclass(frozen=True)
class Proposal:
    drafts: list[Draft]
    writes_performed: bool = False


@dataclass(frozen=True)
class Measurement:
    """Precision is None without drafts, and recall without golden facts."""

    precision: float | None
    recall: float | None
    drafts: int
    golden: int
    wrong: list[Triple]
    missed: list[Triple]
    writes_performed: bool = False


def propose(root: Root, text: str, source_refs: Sequence[str] = ()) -> Proposal:
    if len(text) > LONGEST_TEXT:
        raise ElephasError(f"The text is longer than the limit of {LONGEST_TEXT} characters.")
    drafts = {}
    for it in patterns.statements(text, config.load(root).registry):
        subject = OWNER if it.subject == patterns.SPEAKER else search.bare(it.subject)
        drafts[subject, *it[1:3]] = Draft(f"entity:{subject}", it.predicate, it.object, it.sentence, list(source_refs))
    return Proposal(list(drafts.values()))


def measure_extraction(root: Root, corpus: Path, golden: Path) -> Measurement:
    """Score the drafts from a corpus against golden facts.

    `corpus` is plain text, or JSON objects with `text`. `golden` has objects with subject, predicate and object.
    """
    data = _read(corpus)
    if data.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"{", b"[")):
        texts = [it["text"] for it in _objects(_json(corpus, data), "text") if isinstance(it["text"], str)]
    else:
        texts = data.decode("utf-8-sig", "replace").splitlines()
    drafted = {_triple(it.subject, it.predicate, it.object) for text in texts for it in propose(root, text).drafts}
    right = {
        _triple(it.get("subject"), it["predicate"], it.get("object"))
        for it in _objects(_json(golden, _read(golden)), "predicate")
    }
    if not texts or not all(map(all, right)):
        path, lacking = (golden, "a fact lacks its subject, predicate or object") if texts else (corpus, "no text")
        raise ElephasError(f"{path}: {lacking}.")
    precision, recall = (round(len(drafted & right) / len(whole), 4) if whole else None for whole in (drafted, right))
    return Measurement(precision, recall, len(drafted), len(right), sorted(drafted - right), sorted(right - drafted))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ElephasError(f"{path}: {error.strerror}.") from None


def _json(path: Path, data: bytes) -> list[Any]:
    try:
        return lenient_json.documents(data)
    except lenient_json.UnreadableError as cause:
        raise ElephasError(f"{path}: {cause}.") from None


def _objects(value: Any, key: str) -> Iterator[dict[str, Any]]:
    """Yield the objects that have a key, at any depth."""
    if isinstance(value, dict) and key in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner, key)


def _triple(*parts: Any) -> Triple:
    plain = [
        part.get("ref") or part.get("value") or part.get("name") if isinstance(part, dict) else part for part in parts
    ]
    subject, predicate, value = (fold(search.bare(str(part or ""))).rstrip(".") for part in plain)
    return subject, predicate, value
