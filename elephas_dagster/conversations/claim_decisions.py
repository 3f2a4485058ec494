"""Claims: what the owner says of themselves, in their own words.

Each is an assertion whose value is only a token. The wording stays in the ledger, so nothing that is made from
signals, facts or decisions can give it away.
"""

import re
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import msgspec

from elephas_dagster import secrets
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import fold, new_id
from elephas_dagster.decisions import authority
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.facts.assertions import LONGEST_LITERAL, End, assertion
from elephas_dagster.lookup.views import Page
from elephas_dagster.model.conversation import CLAIM, Claim, ClaimStatus, Lens, Wording
from elephas_dagster.model.ontology import HIGH, OWNER, Actor
from elephas_dagster.model.rows import Decision
from elephas_dagster.pipeline.access import Outcome, Reader, Unchanged, decide, reading

LONGEST_TOPIC = 100
STANDING = ("active", "disputed")


@dataclass(frozen=True)
class ClaimView:
    """Its id is its fact's. It is `corrected` if it came as a correction."""

    id: str
    topic: str
    lens: str
    text: str
    status: str
    by: str
    corrected: bool
    valid_from: str
    valid_until: str | None


def remember(
    root: Root,
    text: str,
    topic: str,
    lens: Lens | None = None,
    *,
    by: Actor = "person",
    publish: bool = True,
    anima_id: str | None = None,
) -> Outcome:
    """Add a claim to a topic. The lens is by default the topic's, or else `identity`."""
    plan = partial(_claim, topic=topic, text=text, lens=lens, by=by, corrects=False)
    return decide(root, "elephas.remember", plan, publish=publish, anima_id=anima_id)


def correct(
    root: Root,
    topic: str,
    text: str,
    lens: Lens | None = None,
    *,
    by: Actor = "person",
    publish: bool = True,
    anima_id: str | None = None,
) -> Outcome:
    """Replace a topic's claims, or the one of that id, with a claim that outranks all older evidence."""
    plan = partial(_claim, topic=topic, text=text, lens=lens, by=by, corrects=True)
    return decide(root, "elephas.correct", plan, publish=publish, anima_id=anima_id)


def forget(
    root: Root, topic: str, reason: str = "", *, by: Actor = "person", publish: bool = True, anima_id: str | None = None
) -> Outcome:
    """Keep a topic's claims, or the one of that id, out of recall, even as things of the past."""
    plan = partial(_withdrawal, topic=topic, how="forgets", reason=reason, by=by)
    return decide(root, "elephas.forget", plan, publish=publish, anima_id=anima_id)


def dispute(
    root: Root, topic: str, reason: str = "", *, by: Actor = "person", publish: bool = True, anima_id: str | None = None
) -> Outcome:
    """Mark a topic's claims, or the one of that id, as doubted. They are still recalled, but never as strong."""
    plan = partial(_withdrawal, topic=topic, how="disputes", reason=reason, by=by)
    return decide(root, "elephas.dispute", plan, publish=publish, anima_id=anima_id)


def list_claims(
    root: Root,
    lens: Lens | None = None,
    status: ClaimStatus | None = None,
    limit: int = 100,
    offset: int = 0,
    *,
    by: Actor = "person",
    anima_id: str | None = None,
) -> Page[ClaimView]:
    """The newest first. By default, those that are active or disputed."""
    check_choice(lens, get_args(Lens), "lens")
    check_status(status, by)
    with reading(root, anima_id=anima_id) as reader:
        found = [
            ClaimView(w.id, w.topic, w.lens, w.text, it.status, w.by, w.corrects, it.valid_from, it.valid_until)
            for it in authority.weighed(reader, reader.claims())
            for w in [it.wording]
            if lens in (None, w.lens) and it.status in ([status] if status else STANDING)
        ]
    return Page(found[offset : offset + limit], len(found))


def check_status(status: ClaimStatus | None, by: Actor) -> None:
    check_choice(status, get_args(ClaimStatus), "status")
    if status == "forgotten" and by != "person":
        raise ElephasError("Only a person can see forgotten claims, in the console or with `elephas claims`.")


def check_choice(value: str | None, choices: tuple[str, ...], what: str) -> None:
    if value is not None and value not in choices:
        raise ElephasError(f"{value!r} is not a {what}. These are: {', '.join(choices)}.")


def _under(reader: Reader, topic: str) -> list[Claim]:
    """The claims of a topic, or the one of that id. The newest first."""
    found = [it for it in reader.claims() if fold(topic) in (it.wording.id, fold(it.wording.topic))]
    if re.fullmatch("fact_[0-9a-f]{16}", topic) and all(it.status == "forgotten" for it in found):
        raise NotFoundError(f"There is no claim {topic}. `elephas claims` lists them.")
    return found


def _claim(
    reader: Reader, *, topic: str, text: str, lens: Lens | None, by: Actor, corrects: bool
) -> Decision | Unchanged:
    check_choice(lens, get_args(Lens), "lens")
    topic = _cleaned(reader, " ".join(topic.split()), "topic", LONGEST_TOPIC)
    text = _cleaned(reader, text, "claim", LONGEST_LITERAL)
    older = _under(reader, topic)
    for latest in [it.wording for it in older if it.status != "forgotten"][:1]:
        topic, lens = latest.topic, lens or latest.lens
    same = [it for it in older if it.status in STANDING and fold(it.wording.text) == fold(text)]
    # Saying it again adds no weight, so an agent that repeats what it recalled confirms nothing.
    for known in [] if corrects else same:
        if by == "agent" or (known.wording.by == by and known.status == "active"):
            return Unchanged(known.wording.id, f"That is already remembered about {topic}")
    is_shared = reader.config.shares(reader.anima)
    # What takes the place of a claim must be known to all who knew that one.
    replaceable = [it for it in (older if corrects else same) if is_shared or it.wording.anima == reader.anima]
    replaced = [it for it in replaceable if it.status in STANDING]
    if by == "agent" and (objection := authority.PersonsWord(reader, reader.claims()).objection_to(text)):
        raise ElephasError(objection)
    owner = End(reader, f"person:{OWNER}", None)
    decision = assertion(reader, owner, CLAIM, new_id("private"), (reader.now, None), HIGH, {}, (), by)
    verb = "Corrected the claims" if corrects and replaced else "Remembered a claim"
    decision.description = f"{verb} about {_public_topic(reader, reader.anima, topic)}"
    decision.details |= {
        "ends": [it.signal for it in replaced],
        # Those that are ended already stay so, even if the decision that ended them is undone.
        "outranks": [it.signal for it in replaceable if it not in replaced and by in ("person", it.wording.by)],
        "replaced": [it.wording.text for it in replaced if corrects],
        CLAIM: msgspec.to_builtins(
            Wording(decision.target, topic, lens or "identity", text, by, corrects, reader.anima)
        ),
    }
    return decision


def _cleaned(reader: Reader, text: str, what: str, longest: int) -> str:
    if not 0 < len(text.strip()) <= longest:
        raise ElephasError(f"A {what} must have from 1 to {longest} characters.")
    if kinds := secrets.kinds_in(text):
        raise ElephasError(f"The {what} holds a secret ({', '.join(kinds)}), and memory is no place for one.")
    return reader.redacted(text.strip().encode(errors="replace").decode())


def _public_topic(reader: Reader, anima: str, topic: str) -> str:
    """A decision's description is published, so it names no topic that an anima keeps to itself."""
    return topic if reader.config.shares(anima) else "a private topic"


def _withdrawal(reader: Reader, *, topic: str, how: Literal["forgets", "disputes"], reason: str, by: Actor) -> Decision:
    statuses = (*STANDING, "superseded") if how == "forgets" else STANDING
    if not (found := [it for it in _under(reader, topic) if it.status in statuses]):
        raise NotFoundError(f"There is no claim about {topic!r}. `elephas claims` lists them.")
    details: dict[str, object] = {how: [it.wording.id for it in found]}
    if how == "forgets":
        details |= {"at": reader.now, "ends": [it.signal for it in found if it.status in STANDING]}
    first, count = found[0].wording, f"{len(found)} claims" if found[1:] else "a claim"
    verb = "Forgot" if how == "forgets" else "Disputed"
    text = f"{verb} {count} about {_public_topic(reader, first.anima, first.topic)}"
    reason = reason if reader.config.shares(first.anima) else ""
    subjects = [it.signal for it in found]
    return reader.decision("invalidate", by, first.id, text, reason=reason, subjects=subjects, details=details)
