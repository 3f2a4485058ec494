"""What the stages of one run share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import new_id
from elephas_dagster.config import Config
from elephas_dagster.model.decisions import Decision
from elephas_dagster.model.ontology import Depth, Json
from elephas_dagster.store.files import Days
from elephas_dagster.store.ledger import Ledger

PREVIEW = 10
HeadStart = tuple[Path, Future[dict[str, int]]]  # a graph file, and its counts once it is begun
Progress = Callable[[str, int, int], None]  # a stage, how much of it is done, and of how much


@dataclass(frozen=True)
class Change:
    """What one stage did."""

    changed: int = 0
    preview: Sequence[Json] = ()
    days: Mapping[str, int] = field(default_factory=dict)  # `changed`, by the day of the journal


@dataclass
class Run:
    root: Root
    config: Config
    ledger: Ledger
    command: str
    depth: Depth = Depth.IMMEDIATE
    days: Days = None  # the only days whose journals are taken in
    rederive: bool = False
    discreet: bool = False  # its caller keeps records that an erasure cannot reach
    progress: Progress = lambda stage, done, total: None
    release: Callable[[], None] = lambda: None  # records the run and gives up the lock; once is enough
    has_failed: Callable[[], bool] = lambda: False  # for a caller that keeps the errors of stages to itself
    id: str = field(default_factory=lambda: new_id("r"))
    now: str = field(default_factory=clock.now)
    counters: Counter[str] = field(default_factory=Counter)
    events: dict[str, list[Json]] = field(default_factory=lambda: defaultdict(list))
    decisions: list[Decision] = field(default_factory=list)
    head_start: HeadStart | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def everything(self) -> bool:
        """Whether all is taken as changed."""
        return self.rederive or self.depth == Depth.DEEP
