"""Scores matching against the truth of generated journals: python -m benchmarks.identity --help."""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.generators.ground_truth import Truth
from benchmarks.generators.history import write_history
from benchmarks.generators.typos import write_registry
from elephas_dagster import api
from elephas_dagster.model.ontology import Json

_SIGHTINGS = """MATCH (s:Signal)-[:Supports]->(c:Candidate)
                WHERE c.proposed_type = 'Entity' AND NOT s.payload CONTAINS '"target"'
                RETURN s.payload AS payload, c.cluster_id AS cluster"""


def clustered_sightings(root: api.Root) -> list[tuple[Json, str]]:
    """List the payload and the cluster of each signal that saw a person."""
    return [(json.loads(row["payload"]), row["cluster"]) for row in api.cypher(root, _SIGHTINGS)]


def b_cubed(root: api.Root, truth: Truth) -> tuple[float, float]:
    """Measure B-cubed precision and recall over the sightings of people.

    For each sighting: how much of its cluster is the same person, and how much of that person is in its cluster.
    """
    rows = [(truth.person_of(payload), cluster) for payload, cluster in clustered_sightings(root)]
    rows = [row for row in rows if row[0] is not None]
    both, people, clusters = Counter(rows), Counter(person for person, _ in rows), Counter(key for _, key in rows)
    precision = sum(both[row] / clusters[row[1]] for row in rows) / len(rows)
    return precision, sum(both[row] / people[row[0]] for row in rows) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journals", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sets = {
        "A year of journals": lambda path: write_history(path, journals=options.journals, seed=options.seed),
        "A registry with typos": lambda path: write_registry(path, people=options.journals // 5, seed=options.seed),
    }
    for title, write in sets.items():
        with tempfile.TemporaryDirectory() as folder:
            truth, root = write(Path(folder)), api.Root(folder)
            api.run(root)
            api.consolidate(root, api.Depth.DEEP)
            precision, recall = b_cubed(root, truth)
            print(f"{title}: precision {precision:.4f}, recall {recall:.4f}, reviews {api.reviews(root).total}")


if __name__ == "__main__":
    main()
