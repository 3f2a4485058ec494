"""How present a piece of knowledge is. It decays with time, and affects ranking only."""

from typing import NamedTuple

from elephas_dagster.common import clock
from elephas_dagster.store.usage import Use

# Each tier's half-life in days, and how often something must be seen or used to reach it.
TIERS = {"fast": (0.5, 1), "medium": (4, 2), "slow": (28, 4), "glacial": (240, 8)}
ASSERTED_AS = TIERS["slow"][1]


class Strength(NamedTuple):
    tier: str
    value: float


def strength(sightings: int, last_seen: str, use: Use, now: str) -> Strength:
    times = max(1, sightings + use.hours)
    tier = next(name for name, (_, needed) in reversed(TIERS.items()) if times >= needed)
    age = max(0, clock.days_between(max(last_seen, use.last), now))
    return Strength(tier, round(0.5 ** (age / TIERS[tier][0]), 4))


def bond(use: Use, now: str) -> float:
    """Score how two things were retrieved together: 0 for never, and towards 1 for often and lately."""
    return round(strength(0, use.last, use, now).value * (1 - 0.5**use.hours), 4) if use.hours else 0
