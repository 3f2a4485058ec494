"""Ranks one anima's events for a question. All its statistics are that anima's own."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elephas_dagster.language import words
from elephas_dagster.language.dates import Span
from elephas_dagster.model.conversation import Indexed

Floats = NDArray[np.float32]
K1, B = 1.2, 0.75  # of BM25
# What a turn gains from those around it. An answer seldom repeats the words of its question.
QUESTION_BEFORE, TURN_BEFORE, TURN_AFTER, TWO_AWAY, CONVERSATION = 0.7, 0.1, 0.3, 0.15, 0.4
# Added to a score of which the best is 1.
NAMED_AUTHOR, NAMED_DATE, SUBSTANCE = 0.3, 0.5, 0.1
MOST_SUBSTANCE = 2  # times the mean length
TOLD_WITHIN_DAYS = 7
TOLD_BEFORE = 3  # a day before a date counts as so many after it
# The least similarity, and the least share of a question's terms, that count as related.
ALIKE, COVERED = 0.3, 0.3
STANDS_OUT = 0.25  # once one is related, so is any with this share of the best score


class Hit(NamedTuple):
    id: str
    conversation: str
    score: float  # 1 for the best
    covered: float  # the share of the question's terms, by rarity, that it has itself
    similarity: float


def similarities(vectors: Floats, vector: Floats) -> Floats:
    """Multiply vectors by one. `@` would start threads, which cost more than this work on busy cores."""
    return np.asarray(np.einsum("ij,j->i", vectors, vector))


def _standard(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6), np.float32)


class Index:
    def __init__(self) -> None:
        self.rows: list[Indexed] = []
        self._places: dict[str, int] = {}
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._vectors: Floats = np.zeros((0, 0), np.float32)
        self._times: list[float] = []

    def add(self, rows: Iterable[Indexed]) -> None:
        for row in rows:
            if self._places.setdefault(row.id, place := len(self.rows)) == place:
                self.rows.append(row)
                self._times.append(datetime.fromisoformat(row.occurred_at).timestamp())
                for term in row.terms.split():
                    self._postings[term].append(place)
        self._arrange()

    def add_vectors(self, ids: Sequence[str], vectors: Floats) -> None:
        self._vectors = np.pad(self._vectors, ((0, 0), (0, vectors.shape[1] - self._vectors.shape[1])))
        self._vectors[[self._places[key] for key in ids]] = vectors

    def _arrange(self) -> None:
        rows, count = self.rows, len(self.rows)
        self._vectors = np.pad(self._vectors, ((0, count - len(self._vectors)), (0, 0)))
        self._time = np.array(self._times)
        self._length = np.array([row.terms.count(" ") + 1 for row in rows], np.float32)
        self._asks = np.array([row.asks for row in rows], np.float32)
        self._conversation = np.unique([row.conversation for row in rows], return_inverse=True)[1]
        authors, self._author = np.unique([row.author or "" for row in rows], return_inverse=True)
        self._authors = [set(words.terms(name)) for name in authors.tolist()]
        # The turns before and after each in its conversation. `count` stands for none.
        order = np.lexsort((self._time, self._conversation))
        same = self._conversation[order[1:]] == self._conversation[order[:-1]]
        self._before, self._after = np.full(count + 1, count), np.full(count + 1, count)
        self._before[order[1:][same]], self._after[order[:-1][same]] = order[:-1][same], order[1:][same]

    def has(self, term: str) -> bool:
        return term in self._postings or any(term in name for name in self._authors)

    def search(
        self, terms: Sequence[str], vector: Floats | None, spans: Sequence[Span], until: str | None, limit: int
    ) -> list[Hit]:
        """List the best events that are related to the question."""
        named = np.array([not name.isdisjoint(terms) for name in self._authors])[self._author]
        # A name in a conversation mostly addresses the other speaker.
        sought = [self._meant(it) for it in dict.fromkeys(terms) if not any(it in name for name in self._authors)]
        text, covered = self._bm25(sought)
        similarity = np.zeros_like(text)
        if vector is not None and self._vectors.size:
            similarity = similarities(self._vectors, vector)
        dated = self._dated(spans)
        in_context = self._in_context(_standard(text) + _standard(similarity))
        score = in_context + NAMED_AUTHOR * named + NAMED_DATE * dated
        score += SUBSTANCE * np.log(np.minimum(self._length / self._length.mean(), MOST_SUBSTANCE))
        related = (covered >= COVERED) | (similarity >= ALIKE) | (dated == 1) | (named & (not sought))
        related |= related.any() & (in_context > STANDS_OUT)
        if until:
            related &= self._time <= datetime.fromisoformat(until).timestamp()
        # Of equals, the latest leads.
        places = np.flatnonzero(related)
        best = places[np.lexsort((-self._time[places], -score[places]))[:limit]].tolist()
        return [
            Hit(
                row.id,
                row.conversation,
                math.exp(score[at] - score[best[0]]),
                float(covered[at]),
                float(similarity[at]),
            )
            for at in best
            for row in [self.rows[at]]
        ]

    def _in_context(self, own: Floats) -> Floats:
        padded, before, after = np.append(own, 0), self._before[:-1], self._after[:-1]
        score = own + np.where(np.append(self._asks, 0)[before], QUESTION_BEFORE, TURN_BEFORE) * padded[before]
        score += TURN_AFTER * padded[after] + TWO_AWAY * (padded[self._before[before]] + padded[self._after[after]])
        best = np.zeros(self._conversation.max() + 1)
        np.maximum.at(best, self._conversation, score)
        score += CONVERSATION * best[self._conversation]
        return np.asarray(score / max(score.max(), 1), np.float32)

    def _dated(self, spans: Sequence[Span]) -> Floats:
        """Score each event 1 within a span, and less away from it. Things are mostly told after they happen."""
        near = np.zeros(len(self.rows), np.float32)
        for start, end in [[datetime.fromisoformat(time).timestamp() for time in span] for span in spans]:
            days = np.maximum(TOLD_BEFORE * (start - self._time), self._time - end).clip(0) / 86_400
            near = np.maximum(near, np.exp(-days / TOLD_WITHIN_DAYS))
        return near

    def _meant(self, term: str) -> str:
        near = [] if term in self._postings else sorted(words.typos(term) & self._postings.keys())
        return max(near, key=lambda it: len(self._postings[it]), default=term)

    def _bm25(self, terms: Sequence[str]) -> tuple[Floats, Floats]:
        """Return each event's BM25 score, and the share of the terms that it has."""
        count, whole = len(self.rows), 1e-6
        score, covered = np.zeros(count, np.float32), np.zeros(count, np.float32)
        damping = K1 * (1 - B + B * self._length / self._length.mean())
        for term in terms:
            places, times = np.unique(np.array(self._postings.get(term, ()), int), return_counts=True)
            whole += (rarity := math.log(1 + (count - len(places) + 0.5) / (len(places) + 0.5)))
            score[places] += rarity * times / (times + damping[places])
            covered[places] += rarity
        return score, covered / np.float32(whole)
