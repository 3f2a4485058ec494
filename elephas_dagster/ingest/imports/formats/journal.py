"""A skill's journal that lies outside the root. It is read as one under journals/ is."""

from collections import Counter
from collections.abc import Iterator

from elephas_dagster.common.text import digest
from elephas_dagster.ingest.imports import json_exports
from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.ingest.imports.importer import Context, Importer
from elephas_dagster.ingest.journals import reader
from elephas_dagster.model.imported import Item, Kind, Observed, Part

_KEYS = ("entities_observed", "relationships_observed", "preferences_observed", "run_identity", "signal_id")


def _split(file: InputFile) -> Iterator[tuple[bytes, int]]:
    yield file.whole(), file.modified_ns


def _read(piece: tuple[bytes, int], context: Context) -> Iterator[Item]:
    (content, modified_ns), zone = piece, context.config.zone
    _, folder, inside = context.path.rpartition("/journals/")
    source = reader.Source(f"journals/{inside if folder else context.place}", "journal", len(content), modified_ns)
    found = reader.not_after(reader.read(content, source, zone, context.config.registry), source, zone, context.now)
    observed: list[Part] = [
        Observed(signal, {end: found.records[end] for end in (signal.subject, signal.object) if end})
        for signal in found.signals
    ]
    losses = [
        *map(str, Counter(found.skipped).elements()),
        *(["a journal that cannot be read to its end"] if found.error else []),
    ]
    yield Item([f"journal\0{digest(content)}"], observed, losses=losses)


IMPORTER = Importer(Kind.JOURNALS, lambda file: any(json_exports.has_key(file, key) for key in _KEYS), _split, _read)
