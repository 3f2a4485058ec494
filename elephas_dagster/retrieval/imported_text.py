"""Finds the passages of imported notes and mail that bear on a question."""

from elephas_dagster.language import words
from elephas_dagster.model.imported import Kind
from elephas_dagster.retrieval import weights
from elephas_dagster.retrieval.inquiry import Inquiry
from elephas_dagster.retrieval.results import Result
from elephas_dagster.store import imports, passages
from elephas_dagster.store.passages import Hit

MOST_PASSAGES = 50
LEAST_COVERED = 0.3  # the share of a question's words, by rarity, that a related passage has


def passage_results(inquiry: Inquiry, limit: int) -> list[Result]:
    """Search the owner's own texts, which only an anima that feeds Chronicle may read."""
    reader = inquiry.reader
    if not reader.config.shares(reader.anima):
        return []
    with imports.opened(reader.root) as opened:
        if not opened:
            return []
        with opened.transaction("DEFERRED"):
            hits = passages.search(opened, words.content_words(inquiry.text), min(2 * limit, MOST_PASSAGES))
    return [
        Result(
            hit.passage.id,
            "passage",
            _text(hit),
            (weights.PASSAGE + weights.PASSAGE_FIT * hit.covered) * (1 + hit.score) / 2,
            supported=False,
            why="a passage alone confirms nothing",
            time=hit.time,
            citations=[f"{hit.path}#{hit.passage.heading}"],
        )
        for hit in hits
        if hit.covered >= LEAST_COVERED and hit.time <= (inquiry.as_of or hit.time)
    ]


def _text(hit: Hit) -> str:
    """Say whose words they are, so that a sender's "I" is never taken for the owner."""
    passage = hit.passage
    if hit.kind == Kind.MAIL:
        sender = passage.author.name if passage.author else "an unknown sender"
        return f'Mail from {sender}, "{passage.heading}": {passage.text}'
    return f"{passage.heading}: {passage.text}"
