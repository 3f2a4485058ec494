"""Updates Elephas itself."""

from elephas_dagster.maintenance.update import update

__all__ = ["update"]
