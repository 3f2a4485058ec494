import json
from datetime import UTC

from elephas_dagster.ingest.journals import reader
from elephas_dagster.model.predicates import PREDICATES


def test_a_signal_has_the_same_id_whether_or_not_its_spelling_is_known():
    journal = {
        "entities_observed": [{"name": "Uma Roy", "relationships": [{"type": "employed_by", "target": "Initech"}]}],
        "relationships_observed": [{"source": "Hooli", "type": "employs", "target": "Uma Roy"}],
    }
    content = json.dumps(journal).encode()
    source = reader.Source("journals/ocas-sift/2026-04-01/r.json", "journal", len(content), 0)
    known, unknown = (reader.read(content, source, UTC, registry).signals for registry in (PREDICATES, {}))
    assert [signal.predicate for signal in known] == [None, "works_at", "works_at"]
    assert [signal.id for signal in known] == [signal.id for signal in unknown]
