"""The reasons for which a result does not answer a question."""

from enum import Enum
from typing import NamedTuple


class Reason(Enum):
    """A kind of objection. Its value is its wording, with a place for any detail."""

    EMPTY = "it says nothing"
    SILENT = "it says nothing of {}"
    NO_ANSWER = "it does not say {}"
    OTHER_NUMBERS = "its numbers are others"
    OPPOSITE = "it says the opposite"
    REVERSED = "it holds the other way round"
    OTHER_SUBJECT = "it is about someone or something else"
    OTHER_TIME = "it is about another time"
    HEDGED = "it is only a wish or a guess"
    NOT_ALL_NAMED = "it is not about all that is named"
    NAME_ALIKE = "the name is only alike"
    NAME_SHARED = "several things go by that name"
    WITHDRAWN = "it is {}"
    LISTED = "it is listed"
    CORRECTED = "a later correction outranks it"
    OUTRANKED = "a person's word outranks it"
    VARIANT = "it matches only a variant"
    EVENT = "an event alone confirms nothing"
    SAID = "the user said so, which alone confirms nothing"
    INFERRED = "it is only inferred"


class Objection(NamedTuple):
    reason: Reason
    detail: str = ""

    @property
    def text(self) -> str:
        return self.reason.value.format(self.detail)


def silent(missing: set[str] | frozenset[str]) -> Objection:
    """Object that a result leaves out some of the question's concepts."""
    return Objection(Reason.SILENT, ", ".join(sorted(missing)) or "what is asked")


def no_answer(asks: str) -> Objection:
    """Object that a result lacks the kind of answer that the question word wants."""
    return Objection(Reason.NO_ANSWER, "how much" if asks == "amount" else asks)
