"""Claims: what the owner says of themselves, in their own words.

Each is an assertion whose value is only a token. The wording stays in the ledger, so nothing that is made from
signals, facts or decisions can give it away.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

from msgspec.structs import replace

from elephas_dagster.common import limits
from elephas_dagster.common.text import encodable, fold, new_id
from elephas_dagster.decisions import authority
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.facts.assertions import End, assertion, refuse_secrets
from elephas_dagster.lookup.views import Page
from elephas_dagster.model.conversation import CLAIM, Claim, ClaimStatus, Lens, Wording
from elephas_dagster.model.decisions import Decision, Invalidation
from elephas_dagster.model.ontology import HIGH, OWNER, Actor
from elephas_dagster.store.reader import Reader, Unchanged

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


def list_claims(
    reader: Reader,
    lens: Lens | None = None,
    status: ClaimStatus | None = None,
    limit: int = 100,
    offset: int = 0,
    *,
    by: Actor = "person",
    anima_id: str | None = None,
) -> Page[ClaimView]:
    """List the claims, the newest first. By default, those that are active or disputed."""
    check_choice(lens, get_args(Lens), "lens")
    check_status(status, by)
    reader = reader.asked_by(anima_id, by)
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
    """List the claims of a topic, or the one of that id. The newest first."""
    found = [it for it in reader.claims() if fold(topic) in (it.wording.id, fold(it.wording.topic))]
    if re.fullmatch("fact_[0-9a-f]{16}", topic) and all(it.status == "forgotten" for it in found):
        raise NotFoundError(f"There is no claim {topic}. `elephas claims` lists them.")
    return found


def claim(reader: Reader, topic: str, text: str, lens: Lens | None, *, corrects: bool) -> Decision | Unchanged:
    """Add a claim to a topic. One that `corrects` takes the place of the others."""
    by = reader.actor
    check_choice(lens, get_args(Lens), "lens")
    topic = _cleaned(reader, " ".join(topic.split()), "topic", limits.TOPIC.most)
    text = _cleaned(reader, text, "claim", limits.TEXT.most)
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
    decision = assertion(reader, owner, CLAIM, new_id("private"), (reader.now, None), HIGH, {}, ())
    verb = "Corrected the claims" if corrects and replaced else "Remembered a claim"
    decision.description = f"{verb} about {_public_topic(reader, reader.anima, topic)}"
    decision.ends = [it.signal for it in replaced]
    decision.outranks = [it.signal for it in replaceable if it not in replaced and by in ("person", it.wording.by)]
    assert decision.statement
    decision.statement.claim = Wording(decision.target, topic, lens or "identity", text, by, corrects, reader.anima)
    decision.statement.replaced = [it.wording.text for it in replaced if corrects]
    return decision


def _cleaned(reader: Reader, text: str, what: str, longest: int) -> str:
    if not 0 < len(text.strip()) <= longest:
        raise ElephasError(f"A {what} must have from 1 to {longest} characters.")
    refuse_secrets(text, what)
    return reader.redacted(encodable(text.strip()))


def _public_topic(reader: Reader, anima: str, topic: str) -> str:
    """Word a topic for a decision's description, which names none that an anima keeps to itself."""
    return topic if reader.config.shares(anima) else "a private topic"


def forget(reader: Reader, topic: str, reason: str) -> Invalidation:
    found = _to_withdraw(reader, topic, (*STANDING, "superseded"))
    ended = [it.signal for it in found if it.status in STANDING]
    decision = _withdrawal(reader, "Forgot", found, reason)
    return replace(decision, forgets=[it.wording.id for it in found], ends=ended, ends_at=reader.now)


def dispute(reader: Reader, topic: str, reason: str) -> Invalidation:
    found = _to_withdraw(reader, topic, STANDING)
    return replace(_withdrawal(reader, "Disputed", found, reason), disputes=[it.wording.id for it in found])


def _to_withdraw(reader: Reader, topic: str, statuses: Collection[str]) -> list[Claim]:
    if not (found := [it for it in _under(reader, topic) if it.status in statuses]):
        raise NotFoundError(f"There is no claim about {topic!r}. `elephas claims` lists them.")
    return found


def _withdrawal(reader: Reader, verb: str, found: list[Claim], reason: str) -> Invalidation:
    first, count = found[0].wording, f"{len(found)} claims" if found[1:] else "a claim"
    return Invalidation(
        **reader.signature(reason if reader.config.shares(first.anima) else ""),
        target=first.id,
        description=f"{verb} {count} about {_public_topic(reader, first.anima, first.topic)}",
        subjects=[it.signal for it in found],
    )
