"""The state of a root, and of its passes."""

from elephas_dagster.pipeline import gauges
from elephas_dagster.pipeline import status as state
from elephas_dagster.pipeline.reading import on_root

status = on_root(state.status)
journal = on_root(state.journal)
stats = on_root(gauges.stats)
