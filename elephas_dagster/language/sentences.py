"""Splits a text into sentences and clauses, and leaves out what it only quotes."""

import re
from collections.abc import Iterator

from elephas_dagster.language import words
from elephas_dagster.language.grammar import read

_COMMON_WORD = "|".join(sorted(word.capitalize() for word in words.STOP))
_SENTENCE_END = re.compile(
    r"(?<!\bDr\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bSt\.)(?<!Mrs\.)(?<!\b[A-Z]\.)(?<=[.!?])\s+|(?<=[。！？])|\n+"
    # One capital is an initial, unless a common word follows it: "I take vitamin D. My son does too."
    rf"|(?<=\b[A-Z]\.)\s+(?=(?:{_COMMON_WORD})[ '’])"
)
_CLAUSE_END = re.compile(
    r";\s+|[；，]|,? (?:but|although|though|while|whereas) "
    r"|,? and (?=I |[Mm]y |[a-z]+ (?:in|at|for|on|to|as|not) |(?:lik|lov|hat|dislik|us|hav|driv)e |own |never |don)"
    r"|, (?=not |never )"
)
_REJECTED = re.compile(r" (?:instead of|rather than|except|unlike|without) .*|(?<=prefer )(.+?) (?:over|to) .*")
_QUOTED = re.compile(r"<memory>.*?(?:</memory>|\Z)|```.*?(?:```|\Z)|^ *>[^\n]*|\"[^\"]*\"|“[^“”]*”", re.S | re.M)


def split(text: str) -> list[str]:
    """List the sentences of a text, each with its closing mark."""
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def clauses(text: str) -> Iterator[str]:
    """Yield the clauses of a text. One that begins with its verb takes the subject of the one before."""
    subject = ""
    parts = [part.strip() for sentence in split(text) for part in _CLAUSE_END.split(sentence.rstrip(".!?。"))]
    for clause in filter(None, parts):
        if subject and clause[0].islower() and not re.match(r"(?:i|my|we|our)\b", clause):
            clause = f"{subject} {clause}"
        subject = " ".join(read(clause).subject)
        yield _REJECTED.sub(lambda rejected: rejected[1] or "", clause)


def without_quotations(text: str) -> str:
    """Remove what the author only passes on: recalled memories, code, and quotations."""
    return _QUOTED.sub("\n", text)
