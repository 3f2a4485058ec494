"""config.json: the settings, their defaults and their checks."""

import re
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct, field

from elephas_dagster.common import clock, lenient_json
from elephas_dagster.common.paths import SKILL, Root, write_whole
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.ontology import DEFAULT_ANIMA, PREDICATES, Predicate

Share = Annotated[float, Meta(gt=0, le=1)]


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


class CustomPredicate(Struct, frozen=True):
    one_at_a_time: bool = False
    symmetric: bool = False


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
            if name in PREDICATES:
                raise ValueError(f"predicates.{name} is built in and cannot be redefined")
            if not re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
                raise ValueError(f"predicates: {name!r} is not a snake_case name such as mentor_of")
            # Checked here, since msgspec's own message would not say which one is wrong.
            try:
                self.predicates[name] = msgspec.convert(self.predicates[name], CustomPredicate, strict=False)
            except ValueError as error:
                raise ValueError(f"predicates.{name}: {error}") from None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def shares(self, anima: str) -> bool:
        """Whether what an anima learns feeds Chronicle, and so reaches the others."""
        return anima == DEFAULT_ANIMA or anima in self.shared_animas

    @property
    def registry(self) -> dict[str, Predicate]:
        """Every known relationship type."""
        added = {
            name: Predicate(symmetric=custom.symmetric, one_at_a_time=custom.one_at_a_time)
            for name, custom in self.predicates.items()
        }
        return PREDICATES | added


def load(root: Root) -> Config:
    """The settings. The file is written only when missing, so keys that we do not know are kept."""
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
