"""Decisions: the lasting choices of people and agents, one type for each kind."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from elephas_dagster.model.conversation import Wording
from elephas_dagster.model.ontology import Actor, Signal


class Decision(Struct, kw_only=True, omit_defaults=True, tag_field="kind"):
    """A lasting choice. It names candidates or signals, whose ids outlive reclustering."""

    id: str
    actor: Actor
    at: str
    target: str  # the cluster, fact or decision that was named
    description: str
    reason: str = ""
    subjects: list[str] = []
    others: list[str] = []
    revoked_by: str | None = None  # a later decision's id, or its own if it was refused
    refusal: str = ""  # why it was refused when it left the queue

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def state(self) -> Literal["standing", "refused", "revoked"]:
        if self.refusal:
            return "refused"
        return "revoked" if self.revoked_by else "standing"


class Ruling(Decision):
    """A verdict on a candidate, or on the signals of a fact."""

    signals: list[str] = []  # some of the candidate's evidence at the time


class Promotion(Ruling, tag="promote"):
    """Makes its subjects part of Chronicle."""


class Rejection(Ruling, tag="reject"):
    """Keeps its subjects out of Chronicle."""


class Merge(Decision, tag="merge"):
    """Joins the cluster of `others` to that of `subjects`."""

    name: str = ""  # which the survivor keeps
    other: str = ""  # the cluster that was absorbed
    sides: list[list[str]] = []  # the members that the two had, which an undo restores


class Split(Decision):
    """Holds `subjects` and `others` apart."""


class Unmerge(Split, tag="unmerge"):
    """Parts what was one cluster."""

    automatic_at: str = ""  # when a pass had joined them, if no decision did


class Distinct(Split, tag="distinct"):
    """Keeps two clusters from being joined."""


class Flag(Decision, tag="flag"):
    """Puts a pair up for review."""


class Ending(Decision):
    """A decision that can put an end to what some signals say."""

    ends: list[str] = []
    ends_at: str = ""
    outranks: list[str] = []  # signals that were ended before, and stay so even if that is undone


class Statement(Struct, omit_defaults=True):
    """What an assertion adds to the ledger's other tables."""

    signal: Signal
    records: dict[str, str]
    claim: Wording | None = None
    replaced: list[str] = []  # the words of the claims that a correction takes the place of


class Assertion(Ending, tag="assert"):
    """Adds a signal that is a fact at once. Its only subject is that signal."""

    reopens: list[str] = []  # signals whose end it takes back
    statement: Statement | None = None  # only outside the ledger: in the queue, and in the spare copy


class Invalidation(Ending, tag="invalidate"):
    """Ends a fact, or withdraws claims."""

    forgets: list[str] = []
    disputes: list[str] = []


class Undo(Decision, tag="undo"):
    """Takes back the decision that is its target."""


AnyDecision = Promotion | Rejection | Merge | Unmerge | Distinct | Flag | Assertion | Invalidation | Undo


def of_any_format(text: str | bytes) -> Decision:
    """Decode a decision of today's format, or of format 1, which kept the fields of each kind under `details`."""
    fields = msgspec.json.decode(text, type=dict[str, Any])
    details = msgspec.convert(fields.pop("details", {}), dict[str, Any])
    if "at" in details:
        fields["ends_at"] = details.pop("at")
    if "signal" in details:
        fields["statement"] = details
    if refusal := str(fields.get("revoked_by")).partition("refused: ")[2]:
        fields |= {"revoked_by": fields.get("id"), "refusal": refusal}
    decision: Decision = msgspec.convert(fields | details, AnyDecision)
    return decision
