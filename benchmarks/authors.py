"""Scores matching on the authors in a Git .mailmap file: python -m benchmarks.authors --help."""

import argparse
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec
import networkx

from benchmarks.generators.ground_truth import SIGHTING
from benchmarks.identity import clustered_sightings
from elephas_dagster import api
from elephas_dagster.common.text import fold

_NAME_AND_ADDRESS = re.compile(r"([^<>]*)<([^<>]*)>")


class Author(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>"


Pairs = set[tuple[Author, Author]]


def read_mailmap(text: str) -> tuple[list[Author], Pairs]:
    """List the authors in a .mailmap, and the pairs of them that it shows to be one person.

    Authors are one if a line joins them, or if their lines give the same proper name or proper address.
    An address without a name takes the proper name of its line.
    """
    keys: dict[Author, list[Hashable]] = defaultdict(list)
    for line in text.splitlines():
        # NumPy marks a user name that stands in for a real name with a "!".
        entries = [(name.strip(" \t!"), address) for name, address in _NAME_AND_ADDRESS.findall(line.partition("#")[0])]
        if entries and entries[0][0]:
            proper_name, proper_address = entries[0]
            for name, address in entries:
                keys[Author(name or proper_name, address.lower())] += [proper_name, proper_address.lower()]
    return list(keys), pairs_sharing(keys, keys.__getitem__)


def pairs_sharing(authors: Iterable[Author], keys_of: Callable[[Author], Iterable[Hashable]]) -> Pairs:
    """List the pairs of authors that a chain of common keys connects."""
    graph = networkx.Graph([(author, key) for author in authors for key in keys_of(author) if key])
    people = [
        sorted(node for node in part if isinstance(node, Author)) for part in networkx.connected_components(graph)
    ]
    return {pair for person in people for pair in combinations(person, 2)}


def merged_pairs(authors: list[Author], root: api.Root) -> Pairs:
    """Report each author in a journal, run a deep pass, and list the pairs that it merged."""
    people = [
        {
            "type": "Person",
            "name": author.name,
            "confidence": "high",
            "identifiers": [{"type": "email", "value": author.address}],
            SIGHTING: number,
        }
        for number, author in enumerate(authors)
    ]
    now = datetime.now(UTC)
    journal = {
        "run_identity": {"run_id": "authors", "skill_name": "ocas-weave", "timestamp_start": now},
        "decision": {"payload": {"entities_observed": people}},
    }
    folder = root.journals / "ocas-weave" / str(now.date())
    folder.mkdir(parents=True)
    (folder / "authors.json").write_bytes(msgspec.json.encode(journal))
    api.run(root)
    api.consolidate(root, api.Depth.DEEP)
    clusters = {authors[payload[SIGHTING]]: cluster for payload, cluster in clustered_sightings(root)}
    return pairs_sharing(clusters, lambda author: [clusters[author]])


def _full_name(author: Author) -> str:
    return fold(author.name) if " " in author.name else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mailmaps", type=Path, nargs="+")
    parser.add_argument("--missed", action="store_true", help="list the missed pairs too, beside the wrong ones")
    options = parser.parse_args()
    for path in options.mailmaps:
        authors, true = read_mailmap(path.read_text(encoding="utf-8"))
        with tempfile.TemporaryDirectory() as folder:
            merged = merged_pairs(authors, api.Root(folder))
            reviews = api.reviews(api.Root(folder)).total
        print(f"{path}: {len(authors)} authors, {len(true)} duplicate pairs, {reviews} reviews")
        for title, found in {
            "Equal address": pairs_sharing(authors, lambda author: [author.address]),
            "Equal address or full name": pairs_sharing(authors, lambda author: [author.address, _full_name(author)]),
            "Elephas": merged,
        }.items():
            right = len(found & true)
            print(f"  {title}: precision {right / max(1, len(found)):.3f}, recall {right / max(1, len(true)):.3f}")
        for a, b in sorted(merged - true):
            print(f"  Wrong: {a} | {b}")
        for a, b in sorted(true - merged) if options.missed else ():
            print(f"  Missed: {a} | {b}")


if __name__ == "__main__":
    main()
