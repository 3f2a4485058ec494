from elephas_dagster.erasure.preview import erase as erase
