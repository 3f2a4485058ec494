"""Publishes and queries a Chronicle of a given size, from rows written straight into the ledger."""

import argparse
import resource
import tempfile
import time
from functools import partial

from elephas_dagster import api
from elephas_dagster.graph import publisher
from elephas_dagster.store.ledger import Ledger

_COUNTING = "WITH RECURSIVE counted(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n + 1 < ?1)"
_THEN = "'2026-01-01T00:00:00+00:00'"


def fill(ledger: Ledger, nodes: int, edges: int) -> None:
    node = "printf('ent_%016x', {})".format
    with ledger.transaction():
        ledger.execute(
            f"""{_COUNTING} INSERT INTO clusters (id, anchor, type, name, profile, evidence, created_at)
                SELECT {node("n")}, '', 'Person', 'Person ' || n, json_object('type', 'Person', 'name', 'Person ' || n),
                       '[]', {_THEN} FROM counted""",
            nodes,
        )
        ledger.execute("INSERT INTO keys SELECT '=' || lower(name), id FROM clusters")
        ledger.execute(
            f"INSERT INTO nodes SELECT id, 'confirmed', '', 3, 1, '', NULL, {_THEN}, {_THEN}, {_THEN} FROM clusters"
        )
        ledger.execute(
            f"""{_COUNTING} INSERT INTO facts
                SELECT printf('fact_%016x', n), {node("n * ?2 / ?1")}, 'knows', {node("n * 7919 % ?2")}, NULL,
                       'confirmed', '', 3, json_array(printf('sig_%016x', n)), NULL, {_THEN}, NULL, {_THEN}, NULL,
                       {_THEN}, {_THEN}, 0 FROM counted""",
            edges,
            nodes,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500_000)
    parser.add_argument("--edges", type=int, default=5_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = api.Root(folder)
        api.init(root)
        with Ledger(root.ledger) as ledger:
            fill(ledger, options.nodes, options.edges)
            steps = {
                "publish": partial(publisher.publish, root, ledger),
                "query": partial(api.query, root, "Person 123456"),
                "current facts": partial(api.current, root, "Person 123"),
                "traverse, two steps": partial(api.traverse, root, "Person 123"),
                "Cypher: count the edges": partial(api.cypher, root, "MATCH ()-[r:Relates]->() RETURN count(r)"),
            }
            for title, step in steps.items():
                start = time.perf_counter()
                step()
                print(f"{title}: {time.perf_counter() - start:.2f} s", flush=True)
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()
