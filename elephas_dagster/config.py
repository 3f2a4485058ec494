"""Reads and checks the settings in config.json."""

import re
from functools import cache
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct, field

from elephas_dagster.common import clock, lenient_json
from elephas_dagster.common.paths import SKILL, Root, write_whole
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.ontology import DEFAULT_ANIMA, TABLES
from elephas_dagster.model.predicates import DEFAULTS, PREDICATES, Cues, Predicate, Value

Share = Annotated[float, Meta(gt=0, le=1)]
_SNAKE_CASE = r"\A[a-z][a-z0-9]*(_[a-z0-9]+)*\Z"
Words = tuple[Annotated[str, Meta(pattern=r"\w")], ...]
Spellings = tuple[Annotated[str, Meta(pattern=_SNAKE_CASE)], ...]
QuestionWords = tuple[Literal["who", "what", "where", "when", "whether", "amount"], ...]


class Consolidation(Struct, frozen=True):
    immediate_interval_minutes: Annotated[int, Meta(ge=1, le=1440)] = 15
    deep_interval_hours: Annotated[int, Meta(ge=1, le=8760)] = 24


class Identity(Struct, frozen=True):
    auto_merge_threshold: Share = 0.90
    flag_review_threshold: Share = 0.70
    phone_region: Annotated[str, Meta(pattern="^[A-Z]{2}$")] = "US"

    def __post_init__(self) -> None:
        if self.flag_review_threshold > self.auto_merge_threshold:
            raise ValueError("flag_review_threshold must not be above auto_merge_threshold")
        if self.phone_region != "US":
            from phonenumbers import SUPPORTED_REGIONS

            if self.phone_region not in SUPPORTED_REGIONS:
                raise ValueError(f"phone_region {self.phone_region!r} is not a country code such as US or GB")


class Inference(Struct, frozen=True):
    enabled: bool = True
    min_supporting_nodes: Annotated[int, Meta(ge=1, le=1_000_000)] = 3


class Retention(Struct, frozen=True):
    days: Annotated[int, Meta(ge=0, le=100_000)] = 0


class Recall(Struct, frozen=True):
    model: str | None = "Xenova/all-MiniLM-L6-v2"

    @property
    def model_name(self) -> str | None:
        return None if self.model in ("", "none") else self.model


class OwnerIdentifier(Struct, frozen=True):
    type: Literal["email", "phone", "handle", "url", "domain", "employee_id", "external_id"]
    value: Annotated[str, Meta(pattern=r"\S")]


class Owner(Struct, frozen=True):
    name: Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]*\Z")] = ""
    identifiers: tuple[OwnerIdentifier, ...] = ()


class CustomCues(Struct, frozen=True):
    verbs: Words = ()
    roles: Words = ()
    inverse_verbs: Words = ()
    inverse_roles: Words = ()


class CustomPredicate(Struct, frozen=True):
    """A relationship type as the settings give it. `Predicate` explains the keys. Here `verbs` are plain phrases."""

    subject: str | None = None
    object: str | None = None
    value: Value = "node"
    symmetric: bool = False
    one_at_a_time: bool = False
    stance: str = ""
    acquaintance: bool = False
    attendance: bool = False
    occasion: bool = False
    cues: CustomCues | None = None
    negative: bool = False
    timeless: bool = False
    bare_questions: QuestionWords = ()
    value_answers: QuestionWords = ()
    verbs: Words = ()
    spellings: Spellings = ()
    inverse_spellings: Spellings = ()
    past_spellings: Spellings = ()

    def __post_init__(self) -> None:
        for end in (self.subject, self.object):
            if end is not None and end not in TABLES:
                raise ValueError(f"{end!r} is not a type of subject or object. These are: {', '.join(TABLES)}")


@cache
def _predicate(custom: CustomPredicate) -> Predicate:
    cues = Cues(*map(" ".join, msgspec.structs.astuple(custom.cues))) if custom.cues else None
    verbs = "|".join(re.escape(phrase.strip()) for phrase in custom.verbs)
    return Predicate(**msgspec.structs.asdict(custom))._replace(cues=cues, verbs=verbs)


class Config(Struct, frozen=True):
    skill_id: str = SKILL
    skill_version: str = "2.3.0"
    config_version: str | int = "1"
    created_at: str = ""
    updated_at: str = ""
    timezone: str = field(default_factory=clock.machine_zone)
    consolidation: Consolidation = Consolidation()
    identity: Identity = Identity()
    inference: Inference = Inference()
    retention: Retention = Retention()
    recall: Recall = Recall()
    owner: Owner = Owner()
    shared_animas: tuple[str, ...] = ()
    predicates: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"timezone {self.timezone!r} is not a zone name such as Europe/Lisbon") from None
        for name in self.predicates:
            if name in PREDICATES and name not in DEFAULTS:
                raise ValueError(f"predicates.{name} is built in and cannot be redefined")
            if not re.match(_SNAKE_CASE, name):
                raise ValueError(f"predicates: {name!r} is not a snake_case name such as mentor_of")
            # Checked here, since msgspec's own message would not say which one is wrong.
            try:
                self.predicates[name] = msgspec.convert(self.predicates[name], CustomPredicate, strict=False)
            except ValueError as error:
                raise ValueError(f"predicates.{name}: {error}") from None
        self._check_spellings()

    def _check_spellings(self) -> None:
        """Refuse a spelling that would have two meanings."""
        meanings = {name: name for name in PREDICATES}
        for name, predicate in self.registry.items():
            for spelling in (*predicate.spellings, *predicate.inverse_spellings, *predicate.past_spellings):
                if spelling in meanings:
                    raise ValueError(f"predicates.{name}: the spelling {spelling} already means {meanings[spelling]}")
                meanings[spelling] = name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def shares(self, anima: str) -> bool:
        """Say whether what an anima learns feeds Chronicle, and so reaches the others."""
        return anima == DEFAULT_ANIMA or anima in self.shared_animas

    @property
    def registry(self) -> dict[str, Predicate]:
        """Return every known relationship type, by name."""
        return PREDICATES | {name: _predicate(custom) for name, custom in self.predicates.items()}


def load(root: Root) -> Config:
    """Read the settings. The file is written only when missing, so keys that we do not know are kept."""
    if not root.config.exists():
        root.create()
        now = clock.now()
        write_whole(root.config, msgspec.json.format(msgspec.json.encode(Config(created_at=now, updated_at=now))))
    try:
        found = lenient_json.documents(root.config.read_bytes())
        return msgspec.convert(found[0] if len(found) == 1 else found, Config, strict=False)
    except OSError as error:
        raise ElephasError(f"{root.config}: cannot be opened: {error.strerror}") from None
    except ValueError as error:
        cause, at, setting = str(error).rpartition(" - at `$.")
        raise ElephasError(f"{root.config}: {f'{setting[:-1]}: {cause}' if at else error}") from None
