"""Searches imported text by its words, in SQLite's full-text index."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from elephas_dagster.common import clock
from elephas_dagster.common.text import UNSPACED
from elephas_dagster.model.imported import Passage
from elephas_dagster.store.ledger import Ledger

MOST_WORDS = 24
# A word in more passages than this is counted no further, and leads a search only if there is no rarer one.
COMMON = 20_000
_UNSPACED = re.compile(f"[{UNSPACED}]")


class Hit(NamedTuple):
    passage: Passage
    kind: str
    path: str
    time: str
    score: float  # 1 for the best
    covered: float  # the share of the words, by rarity, that it has


def _spaced(text: str) -> str:
    """Make each character a word, in scripts that have no spaces."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def index(imports: Ledger, number: int, passage: Passage, *, add: bool) -> None:
    """Add a passage's words to the index, or take them out."""
    text = _spaced(f"{passage.author.name if passage.author else ''}\n{passage.heading}\n{passage.text}")
    imports.execute("INSERT INTO words (words, rowid, text) VALUES (?, ?, ?)", None if add else "delete", number, text)


def search(imports: Ledger, words: Sequence[str], limit: int) -> list[Hit]:
    """Rank the passages that have any of some words, by BM25."""
    phrases = ['"{}"'.format(_spaced(word).replace('"', " ")) for word in list(dict.fromkeys(words))[:MOST_WORDS]]
    counting = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counts = {phrase: imports.value(counting, phrase, COMMON) for phrase in phrases}
    if not any(counts.values()):
        return []
    rare = [phrase for phrase, count in counts.items() if 0 < count < COMMON]
    query = " OR ".join(rare) if rare else " AND ".join(filter(counts.get, counts))
    ranked = imports.execute("SELECT rowid, rank FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?", query, limit)
    total = imports.value("SELECT max(n) FROM parts") + 1
    rarity = {phrase: math.log(1 + total / (count + 1)) for phrase, count in counts.items()}
    hits, best = [], None
    for number, rank in ranked.fetchall():
        best = best or rank
        sql = "SELECT body, kind, path, modified_ns FROM parts JOIN sources ON sources.n = source WHERE parts.n = ?"
        body, kind, path, modified_ns = imports.execute(sql, number).fetchone()
        passage = msgspec.json.decode(body, type=Passage)
        sql = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
        covered = sum(rarity[phrase] for phrase in phrases if counts[phrase] and imports.value(sql, phrase, number))
        time = passage.time or clock.of_file(modified_ns)
        hits.append(Hit(passage, kind, path, time, rank / best, covered / sum(rarity.values())))
    return hits
