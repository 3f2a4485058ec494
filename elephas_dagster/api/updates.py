from elephas_dagster.maintenance.update import update as update
