"""When each pass comes round. Cron cannot say "every 7 minutes", so a schedule may tick more often than it runs."""

from math import gcd
from typing import NamedTuple

from elephas_dagster.common import clock
from elephas_dagster.config import Consolidation
from elephas_dagster.model.ontology import Depth

DEEP_HOUR = 4


class Cadence(NamedTuple):
    minutes: int
    hour: int = 0  # one of the ticks falls on it

    @classmethod
    def of(cls, depth: Depth, settings: Consolidation) -> "Cadence":
        return {
            Depth.IMMEDIATE: cls(settings.immediate_interval_minutes),
            Depth.SCHEDULED: cls(60),
            Depth.DEEP: cls(settings.deep_interval_hours * 60, DEEP_HOUR),
        }[depth]

    @property
    def tick(self) -> int:
        """The longest step, in minutes, that cron can say and that divides the interval."""
        return gcd(self.minutes, 60 if self.minutes % 60 else 24 * 60)

    @property
    def cron(self) -> str:
        if self.tick < 60:
            return f"*/{self.tick} * * * *"
        step = self.tick // 60
        return f"0 {'*' if step == 1 else ','.join(map(str, range(self.hour % step, 24, step)))} * * *"

    def has_elapsed(self, last: str | None, now: str) -> bool:
        """At a tick. Half a tick of slack allows for runs that start late, and for daylight saving."""
        if not last or self.tick == self.minutes:
            return True
        return not 0 <= clock.days_between(last, now) * 24 * 60 < self.minutes - self.tick / 2
