"""What a question or a decision works with: one snapshot of the ledger, the settings, the time, and who asks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol, TypedDict

from elephas_dagster.common import clock
from elephas_dagster.common.clock import Time
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import new_id
from elephas_dagster.config import Config
from elephas_dagster.model.conversation import Claim, anima_of
from elephas_dagster.model.ontology import DEFAULT_ANIMA, Actor
from elephas_dagster.store import claims
from elephas_dagster.store.ledger import Ledger


class Erased(Protocol):
    """Takes the names of the erased out of a text, or out of a label."""

    def redact(self, text: str, /) -> str: ...

    def mask(self, label: str, /) -> str: ...


class Signature(TypedDict):
    """The fields that every decision takes from whoever makes it."""

    id: str
    actor: Actor
    at: str
    reason: str


class Unchanged(NamedTuple):
    """What stands in place of a decision, when all is already as asked."""

    target: str
    description: str


@dataclass(frozen=True)
class Reader:
    root: Root
    config: Config
    ledger: Ledger
    now: str
    erased: Callable[[], Erased | None]  # None while nobody was erased
    source_root: Path | None = None  # where sources lie, if not where they did when they were cited
    anima: str = DEFAULT_ANIMA
    actor: Actor = "person"

    def asked_by(self, anima_id: str | None, actor: Actor = "person") -> "Reader":
        """Return the same snapshot for an anima. One that is named after someone erased is known by a mask."""
        anima, erased = anima_of(anima_id), self.erased()
        return replace(self, anima=erased.mask(anima) if erased else anima, actor=actor)

    def with_sources_in(self, folder: Path | None) -> "Reader":
        return replace(self, source_root=folder)

    def may_know(self, anima: str) -> bool:
        """Tell whether the asker may know what an anima was told."""
        return anima == self.anima or self.config.shares(anima)

    def claims(self, at: str | None = None) -> list[Claim]:
        """List the claims that the asker may know of, as they stood at a time. The newest come first."""
        return [claim for claim in claims.every(self.ledger, at or self.now) if self.may_know(claim.wording.anima)]

    def time(self, value: Time | None) -> str | None:
        return None if value is None else clock.require(value, self.config.zone)

    def day(self, time: str) -> str:
        return clock.local_day(time, self.config.zone)

    def minute(self, time: str) -> str:
        return clock.local_minute(time, self.config.zone)

    def redacted(self, text: str) -> str:
        """Return a text without the names of the erased."""
        return erased.redact(text) if (erased := self.erased()) else text

    def signature(self, reason: str = "") -> Signature:
        return Signature(id=new_id("dec"), actor=self.actor, at=self.now, reason=self.redacted(reason))
