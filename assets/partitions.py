"""The daily partitions, and what Dagster has recorded of each day."""

import os
from collections.abc import Mapping
from typing import Any

import dagster as dg

from elephas_dagster.deployment import FIRST_DAY

DEFAULT_FIRST_DAY = "2024-01-01"
ROW_COUNT = "dagster/row_count"
DAY_ROW_COUNT = "dagster/partition_row_count"
RECORDS_A_PAGE = 2000


def daily(timezone: str) -> dg.DailyPartitionsDefinition:
    """Define a partition for each day, today included."""
    first = os.environ.get(FIRST_DAY) or DEFAULT_FIRST_DAY
    return dg.DailyPartitionsDefinition(start_date=first, timezone=timezone, end_offset=1)


def recorded_days(instance: dg.DagsterInstance, key: dg.AssetKey) -> dict[str, dg.AssetMaterialization]:
    """Fetch the latest materialization of each day."""
    latest: dict[str, dg.AssetMaterialization] = {}
    cursor = None
    while True:
        page = instance.fetch_materializations(key, RECORDS_A_PAGE, cursor)
        for record in page.records:
            if record.asset_materialization and record.partition_key:
                latest.setdefault(record.partition_key, record.asset_materialization)
        if not page.has_more:
            return latest
        cursor = page.cursor


def outdated_days(
    days: dg.DailyPartitionsDefinition, recorded: Mapping[str, dg.AssetMaterialization], counts: Mapping[str, int]
) -> list[str]:
    """List the days that Dagster shows as missing, or with another count than the ledger's. The oldest come first."""
    return [day for day in days.get_partition_keys() if figure(recorded.get(day), DAY_ROW_COUNT) != counts.get(day, 0)]


def figure(materialization: dg.AssetMaterialization | None, name: str) -> Any:
    """Read one value of a materialization's metadata, or None."""
    return materialization.metadata[name].value if materialization and name in materialization.metadata else None
