"""The passes. Each fails at once if another writer holds the lock, and returns once the graph is published."""

from elephas_dagster.pipeline.passes import backfill, consolidate, ingest, init, rebuild, run

__all__ = ["backfill", "consolidate", "ingest", "init", "rebuild", "run"]
