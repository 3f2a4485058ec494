"""The formats that can be imported. To add one, write a module with an `IMPORTER`, and list it here."""

from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.ingest.imports.formats import (
    agent_logs,
    calendar,
    chatgpt,
    claude,
    contact_table,
    hermes,
    journal,
    mail,
    markdown,
    vcard,
)
from elephas_dagster.ingest.imports.importer import Importer

# The first that recognises a file reads it. A note may quote any other format, so that is asked first.
_MODULES = markdown, vcard, calendar, hermes, chatgpt, claude, agent_logs, journal, mail, contact_table


def importer_of(file: InputFile) -> Importer | None:
    return next((module.IMPORTER for module in _MODULES if module.IMPORTER.recognises(file)), None)
