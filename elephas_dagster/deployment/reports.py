"""The events that tell Dagster of work which no run of its own did."""

from collections.abc import Callable
from typing import NamedTuple

import dagster as dg

from elephas_dagster.store.reader import Reader


class Report(NamedTuple):
    events: list[dg.AssetMaterialization | dg.AssetCheckEvaluation]
    is_complete: bool  # if not, more is left for the next report


Reporter = Callable[[dg.DagsterInstance, Reader], Report]
