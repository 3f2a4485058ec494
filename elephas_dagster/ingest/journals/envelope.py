"""Who saw something, when and how surely: what an observation takes from the objects around it."""

from datetime import tzinfo
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from elephas_dagster.common import clock
from elephas_dagster.common.lenient_json import embedded
from elephas_dagster.ingest.journals import spellings
from elephas_dagster.ingest.journals.fields import (
    MAX_WORD,
    first_text,
    first_time,
    first_value,
    is_stated,
    skill_name,
    snake_case,
    text,
    tier,
)
from elephas_dagster.model.ontology import LOW, MED, Json

_JOURNAL_TYPES = ("Observation", "Action", "Research")
# What an item may say of its own sighting.
SIGHTING = frozenset((*spellings.OWN_SEEN_AT, *spellings.OWN_SKILL, "provenance", "signal_id"))
# What a journal, a container or a wrapper may say.
FIELDS = frozenset(
    (
        *(*spellings.SKILL, *spellings.SEEN_AT, *spellings.RUN, *spellings.SIGNAL_ID, *spellings.JOURNAL_TYPE),
        *(*spellings.HEADERS, "role", "confidence", "user_relevance"),
    )
)


class Doubt(StrEnum):
    """What can be amiss with an item that is kept all the same. These are listed beside the reasons for skipping."""

    UNREAD_TIME = "a time that cannot be read (the item is kept)"
    UNREAD_CONFIDENCE = "a confidence that cannot be read (the item is kept)"
    FUTURE_TIME = "a time in the future (the item is kept, as of when it was written)"


class Envelope(Struct, frozen=True, gc=False):
    skill: str
    seen_at: str
    day: str
    counts: bool = True
    named: bool = False  # the content gave the skill
    dated: bool = False  # the content gave the time
    run_id: str | None = None
    origin: str = ""  # the id of the run or the signal, whichever was given nearest to the item
    journal_type: str = "Observation"
    confidence: int | None = None
    relevance: str = "unknown"
    doubt: Doubt | None = None  # what was stated but not understood

    def within(self, block: Json, zone: tzinfo, *, wraps: bool = False, rated: bool = True) -> "Envelope":
        """Add to this envelope whatever a journal, a container or a signal's wrapper states."""
        if FIELDS.isdisjoint(block):
            return self
        fields = block
        for key in spellings.HEADERS:
            if key in block and type(header := embedded(block[key])) is dict:
                fields = fields | header
        stated: Json = {}
        if skill := first_text(fields, spellings.OWN_SKILL if self.named and not wraps else spellings.SKILL):
            stated.update(skill=skill_name(skill[:MAX_WORD]), named=True)
        times = spellings.OWN_SEEN_AT if self.dated and not wraps else spellings.SEEN_AT
        if seen_at := first_time(fields, times, zone):
            stated.update(seen_at=seen_at, day=clock.local_day(seen_at, zone), dated=True)
        elif is_stated(first_value(fields, times)):
            stated["doubt"] = Doubt.UNREAD_TIME
        if run_id := _id(fields, spellings.RUN):
            stated.update(run_id=run_id, origin=run_id)
        elif signal_id := _id(fields, spellings.SIGNAL_ID if wraps else spellings.SIGNAL_ID[:1]):
            stated.update(run_id=self.run_id or signal_id, origin=signal_id)
        if (journal_type := first_text(fields, spellings.JOURNAL_TYPE).title()) in _JOURNAL_TYPES:
            stated["journal_type"] = journal_type
        if "role" in fields and text(fields["role"]).lower() == "challenger":
            stated["counts"] = False
        if rated and "confidence" in fields and is_stated(fields["confidence"]):
            confidence = tier(fields["confidence"])
            stated |= {"confidence": confidence} if confidence else {"doubt": Doubt.UNREAD_CONFIDENCE}
        if "user_relevance" in fields:
            stated["relevance"] = self.relevance_of(fields)
        return replace(self, **stated) if stated else self

    def around(self, item: Json, zone: tzinfo) -> "Envelope":
        """Add to this envelope whatever an item states of its own sighting."""
        if SIGHTING.isdisjoint(item):
            return self
        return self.within({key: item[key] for key in SIGHTING if key in item}, zone)

    def over(self, item: Json) -> "Envelope":
        """Make the envelope for what is written inside an item."""
        return replace(
            self, confidence=tier(item.get("confidence")) or self.confidence, relevance=self.relevance_of(item)
        )

    @property
    def usual_confidence(self) -> int:
        return self.confidence or (MED if self.journal_type == "Research" else LOW)

    def relevance_of(self, item: Json) -> str:
        if type(stated := item.get("user_relevance")) is not str:
            return self.relevance
        return spellings.RELEVANCE.get(snake_case(stated[:MAX_WORD]), self.relevance)


def _id(fields: Json, keys: tuple[str, ...]) -> str:
    """Read an id. A template that was never filled in, such as `sig_{uuid}`, identifies nothing."""
    found = first_text(fields, keys)[:MAX_WORD]
    return found if "{" not in found and is_stated(found) else ""
