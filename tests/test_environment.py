"""Elephas runs under a limit on address space, and on the SQLite of Ubuntu 22.04."""

import ast
import re
import resource
import sys
from pathlib import Path

import pytest
from memory import link, person

from elephas_dagster import api
from elephas_dagster.graph import schema

TOP = Path(__file__).parents[1]
# The JSON operators came with SQLite 3.38. An arrow of Cypher follows a bracket, and one of Python is not in a string.
JSON_ARROW = re.compile(r"->>|[\w)'}]\s*->\s*(?:'[$\w]|[\d?{:])")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize("gigabytes", [3, 8])
def test_the_graph_is_published_and_read_under_a_limit_on_address_space(memory, gigabytes):
    def limited(*command):
        done = memory.cli(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30,) * 2))
        assert done.returncode == 0, done.stderr
        return done.stdout

    memory.see(person("Ada Quill"), person("Omar Vance"), link("Ada Quill", "knows", "Omar Vance"))
    limited("run")
    assert "Omar Vance" in limited("traverse", "Ada Quill")
    assert "Omar Vance" in limited("query", "--cypher", "MATCH (e:Entity) RETURN e.name")


def test_a_build_that_cannot_fit_is_refused_and_the_graph_stays(memory, monkeypatch):
    memory.see(person("Ada Quill"))
    memory.run()
    memory.see(person("Omar Vance"))
    monkeypatch.setattr(schema, "room_to_map", lambda: 1 << 29)
    with pytest.raises(api.ElephasError, match="only 512 MB is left"):
        memory.run()
    assert memory.people() == ["Ada Quill"]


def strings_in(path):
    if path.suffix == ".sql":
        return path.read_text().splitlines()
    nodes = ast.walk(ast.parse(path.read_text()))
    return [
        ast.unparse(node) if isinstance(node, ast.JoinedStr) else str(node.value) for node in nodes if is_text(node)
    ]


def is_text(node):
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def test_no_sql_uses_the_json_arrows():
    assert all(map(JSON_ARROW.search, ["body ->> 6", "body->'$.name'", "f(body) -> ?", "{column} -> {path}"]))
    sources = [path for ending in ("py", "sql") for path in (TOP / "elephas_dagster").rglob(f"*.{ending}")]
    assert [(path.name, text) for path in sources for text in strings_in(path) if JSON_ARROW.search(text)] == []
