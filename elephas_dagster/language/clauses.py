"""Splits a statement into clauses, and finds the subject and the tense of each."""

import re
from collections.abc import Iterator, Sequence

from elephas_dagster.language.grammar import Sentence, read

_CLAUSE = re.compile(
    r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bSt)(?<!Mrs)[.;!?]\s+|[。；，\n]|,? (?:but|although|though|while|whereas) "
    r"|,? and (?=I |[Mm]y |[a-z]+ (?:in|at|for|on|to|as|not) |(?:lik|lov|hat|dislik|us|hav|driv)e |own |never |don)"
    r"|, (?=not |never )"
)
_REJECTED = re.compile(r" (?:instead of|rather than|except|unlike|without) .*|(?<=prefer )(.+?) (?:over|to) .*")
_VERB = re.compile(r"am|is|are|was|were|has|have|had|do|does|did|can|will|not|never|\w{2,}(?:s|ed)")
_PAST = re.compile(r"^(?:i|we) (?:\w+ly )?(?!need)(?:\w{3,}ed|sold|left|lost|went|grew)\b|\b(?:until|no longer)\b")


def clauses(text: str) -> Iterator[str]:
    """One that begins with its verb takes the subject of the one before."""
    subject = ""
    for clause in filter(None, map(str.strip, _CLAUSE.split(text))):
        if subject and clause[0].islower() and not re.match(r"(?:i|my|we|our)\b", clause):
            clause = f"{subject} {clause}"
        subject = " ".join(subject_of(read(clause))[0])
        yield _REJECTED.sub(lambda it: it[1] or "", clause)


def subject_of(said: Sentence) -> tuple[Sequence[str], str]:
    """The words before the verb, and the verb. There are none if no verb is seen, as in a bare note."""
    if said.words[:1] in (("i",), ("we",)):
        return said.words[:1], ""
    verbs = [at for at, word in enumerate(said.words) if at > (said.words[0] == "my") and _VERB.fullmatch(word)]
    # A plural noun looks like a verb, until the real one follows.
    at = next((at for at in verbs[:2] if said.words[at] in ("is", "are", "was", "were")), verbs[0] if verbs else 0)
    return said.words[:at], said.words[at] if at else ""


def is_past(said: Sentence) -> bool:
    return said.past or bool(_PAST.search(said.text))
