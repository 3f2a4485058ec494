import json
from zoneinfo import ZoneInfo

import pytest

from elephas_dagster.ingest.journals import reader
from elephas_dagster.model.predicates import PREDICATES

ZONE = ZoneInfo("America/Los_Angeles")


class Result:
    """A reading, with its records looked up."""

    def __init__(self, reading):
        self.skill, self.signals, self.skipped, self.error = (
            reading.skill,
            reading.signals,
            reading.skipped,
            reading.error,
        )
        self.records = {key: json.loads(body) for key, body in reading.records.items()}
        self.ids = {signal.id for signal in self.signals}
        self.entities = [self.records[signal.subject] for signal in self.signals if not signal.predicate]
        self.names = [entity["name"] for entity in self.entities]
        self.links = [
            (self._name(signal.subject), signal.predicate, signal.literal or self._name(signal.object))
            for signal in self.signals
            if signal.predicate
        ]

    def _name(self, candidate):
        return self.records[candidate]["name"] or "owner"


@pytest.fixture(scope="session")
def read():
    """Reads bytes, text or a JSON value as if it lay at a path."""

    def reading(content, path="journals/ocas-sift/2026-04-01/r.json"):
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        source = reader.Source(path, "intake" if "intake/" in path else "journal", len(content), 1_800_000_000 * 10**9)
        return Result(reader.read(content, source, ZONE, PREDICATES))

    return reading
