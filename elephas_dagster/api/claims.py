"""Claims: what the owner says of themselves, in their own words.

Each is an assertion whose value is only a token. The wording stays in the ledger, so nothing that is made from
signals, facts or decisions can give it away.
"""

import re
from dataclasses import dataclass
from typing import Literal, get_args

import msgspec

from elephas_dagster.api.access import Outcome, Reader, decide, reading
from elephas_dagster.api.asserting import LONGEST_LITERAL, End, assertion
from elephas_dagster.api.views import Page
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.layout import Root
from elephas_dagster.ontology import HIGH, OWNER, Actor
from elephas_dagster.retrieval.records import CLAIM, Claim, ClaimStatus, Lens, Wording
from elephas_dagster.rows import Decision
from elephas_dagster.store import claims, decisions, erasure
from elephas_dagster.text import fold, new_id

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
    root: Root, text: str, topic: str, lens: Lens | None = None, *, by: Actor = "person", publish: bool = True
) -> Outcome:
    """Add a claim to a topic. The lens is by default the topic's, or else `identity`."""
    return decide(root, "elephas.remember", lambda r: _claim(r, topic, text, lens, by, corrects=False), publish=publish)


def correct(
    root: Root, topic: str, text: str, lens: Lens | None = None, *, by: Actor = "person", publish: bool = True
) -> Outcome:
    """Replace a topic's claims, or the one of that id, with a claim that outranks all older evidence."""
    return decide(root, "elephas.correct", lambda r: _claim(r, topic, text, lens, by, corrects=True), publish=publish)


def forget(root: Root, topic: str, reason: str = "", *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Keep a topic's claims, or the one of that id, out of recall, even as things of the past."""
    return decide(root, "elephas.forget", lambda r: _withdrawal(r, topic, "forgets", reason, by), publish=publish)


def dispute(root: Root, topic: str, reason: str = "", *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Mark a topic's claims, or the one of that id, as doubted. They are still recalled, but never as strong."""
    return decide(root, "elephas.dispute", lambda r: _withdrawal(r, topic, "disputes", reason, by), publish=publish)


def list_claims(
    root: Root, lens: Lens | None = None, status: ClaimStatus | None = None, limit: int = 100, offset: int = 0
) -> Page[ClaimView]:
    """The newest first. By default, those that are active or disputed."""
    check_choice(lens, get_args(Lens), "lens")
    check_choice(status, get_args(ClaimStatus), "status")
    with reading(root) as reader:
        found = [
            ClaimView(w.id, w.topic, w.lens, w.text, it.status, w.by, w.corrects, it.valid_from, it.valid_until)
            for it in claims.every(reader.ledger, reader.now)
            for w in [it.wording]
            if lens in (None, w.lens) and it.status in ([status] if status else STANDING)
        ]
    return Page(found[offset : offset + limit], len(found))


def check_choice(value: str | None, choices: tuple[str, ...], what: str) -> None:
    if value is not None and value not in choices:
        raise ElephasError(f"{value!r} is not a {what}. These are: {', '.join(choices)}.")


def _under(reader: Reader, topic: str) -> list[Claim]:
    """Those that are not forgotten, with any that wait in the queue. The newest first."""
    waiting = [
        Claim(msgspec.convert(it.details[CLAIM], Wording), "active", it.at, None)
        for _, it in decisions.queued(reader.root)
        if CLAIM in it.details
    ]
    known = [it for it in waiting[::-1] + claims.every(reader.ledger, reader.now) if it.status != "forgotten"]
    found = [it for it in known if fold(topic) in (it.wording.id, fold(it.wording.topic))]
    if not found and re.fullmatch("fact_[0-9a-f]{16}", topic):
        raise NotFoundError(f"There is no claim {topic}. `elephas claims` lists them.")
    return found


def _claim(reader: Reader, topic: str, text: str, lens: Lens | None, by: Actor, *, corrects: bool) -> Decision:
    check_choice(lens, get_args(Lens), "lens")
    for what, value, longest in (("topic", topic, LONGEST_TOPIC), ("claim", text, LONGEST_LITERAL)):
        if not 0 < len(value.strip()) <= longest:
            raise ElephasError(f"A {what} must have from 1 to {longest} characters.")
    redact = erasure.load(reader.root, reader.ledger).redact
    topic, text = (redact(it.strip().encode(errors="replace").decode()) for it in (" ".join(topic.split()), text))
    older = _under(reader, topic)
    standing = [it for it in older if it.status in STANDING]
    if older:
        topic, lens = older[0].wording.topic, lens or older[0].wording.lens
    # Saying it again adds no weight, so an agent that repeats what it recalled confirms nothing.
    for same in [] if corrects else [it for it in standing if fold(it.wording.text) == fold(text)]:
        for made in decisions.naming(reader.ledger, [same.signal]):
            if made.kind == "assert" and (by == "agent" or (made.actor == by and same.status == "active")):
                return made
    owner = End(reader, f"person:{OWNER}", None)
    decision = assertion(reader, owner, CLAIM, new_id("private"), (reader.now, None), HIGH, {}, (), by)
    decision.description = f"{'Corrected the claims' if corrects else 'Remembered a claim'} about {topic}"
    decision.details["ends"] = [it.signal for it in standing if corrects or fold(it.wording.text) == fold(text)]
    wording = Wording(decision.target, topic, lens or "identity", text, by, corrects)
    decision.details[CLAIM] = msgspec.to_builtins(wording)
    return decision


def _withdrawal(reader: Reader, topic: str, how: Literal["forgets", "disputes"], reason: str, by: Actor) -> Decision:
    found = [it for it in _under(reader, topic) if how == "forgets" or it.status in STANDING]
    if not found:
        raise NotFoundError(f"There is no claim about {topic!r}. `elephas claims` lists them.")
    details: dict[str, object] = {how: [it.wording.id for it in found]}
    if how == "forgets":
        details |= {"at": reader.now, "ends": [it.signal for it in found if it.status in STANDING]}
    first, count = found[0].wording, f"{len(found)} claims" if found[1:] else "a claim"
    text = f"{'Forgot' if how == 'forgets' else 'Disputed'} {count} about {first.topic}"
    subjects = [it.signal for it in found]
    return reader.decision("invalidate", by, first.id, text, reason=reason, subjects=subjects, details=details)
