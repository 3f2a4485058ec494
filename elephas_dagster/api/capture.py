from elephas_dagster.conversations.capture import extract as extract
