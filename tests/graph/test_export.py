import json
from pathlib import Path

import networkx
import pyarrow.parquet
import pytest
from memory import Memory, link, person

from elephas_dagster import api
from elephas_dagster.graph import schema
from elephas_dagster.graph.export import COLUMNS

ODD = 'Zoë <b>&amp; "Hart" ]]> 李 🐘'


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("export"))
    memory.see(person(ODD), person("Omar Vance"), link(ODD, "knows", "Omar Vance"), link(ODD, "lives_in", "Lisbon"))
    payload = person("Uma Rao", note="a\u2028b\x85c\uffffd\x00e\r\n")
    memory.write("db/ocas-elephas/intake/odd.signal.json", {"id": 'sig "<&>', "payload": payload})
    memory.run()
    return memory


def published(memory, table):
    if table in schema.NODE_TABLES:
        pattern, values = f"(x:{table})", [f"x.`{column}`" for column in COLUMNS[table]]
    else:
        pattern = f"(a)-[x:{table}]->(b)"
        values = ["label(a)", "label(b)", "a.id", "b.id", *[f"x.`{column}`" for column in COLUMNS[table][4:]]]
    rows = memory.rows(f"MATCH {pattern} RETURN {', '.join(values)}")
    return [dict(zip(COLUMNS[table], row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("format", "read"),
    [
        ("jsonl", lambda path: [json.loads(line) for line in path.read_text("utf-8").splitlines()]),
        ("parquet", lambda path: pyarrow.parquet.read_table(path).to_pylist()),
    ],
)
def test_each_table_is_exported_as_it_is_published(filled, format, read):
    made = api.export(filled.root, format=format)
    assert made.rows["Relates"] == 2 and "Lasting" not in made.rows
    assert sorted(map(str, Path(made.folder).iterdir())) == made.files
    for path in map(Path, made.files):
        assert sorted(read(path), key=str) == sorted(published(filled, path.stem), key=str)
        assert path.stat().st_mode & 0o777 == 0o600


def test_graphml_is_read_by_networkx(filled, tmp_path):
    made = json.loads(filled.cli("export", str(tmp_path), "--format", "graphml", "--json").stdout)
    found = networkx.read_graphml(tmp_path / "chronicle.graphml", force_multigraph=True)
    edges = sum(made["rows"][table] for table in schema.EDGE_TABLES)
    assert (len(found.nodes), len(found.edges)) == (sum(made["rows"].values()) - edges, edges)
    name = found.nodes(data="name")
    links = [(name[a], kind, name[b]) for a, b, kind in found.edges(data="relationship_type") if kind]
    assert sorted(links, key=str) == filled.links() and (ODD, "lives_in", "Lisbon") in links
    assert any("c\ufffdd" in (payload or "") for _, payload in found.nodes(data="payload"))


def test_nothing_is_overwritten_or_left_half_done(filled, tmp_path):
    (mine := tmp_path / "Relates.jsonl").write_text("mine")
    with pytest.raises(api.ElephasError, match=r"Relates\.jsonl exists"):
        api.export(filled.root, tmp_path)
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")
