"""No column escapes erasure."""

import sqlite3
from contextlib import closing

import pytest
from memory import link, person

from elephas_dagster import api
from elephas_dagster.erasure import columns
from elephas_dagster.store import usage
from elephas_dagster.store.imports import Imports
from elephas_dagster.store.ledger import Ledger

NAME, EMAIL = "Vesna Trumbuckle", "vesna@trumbuckle.example"


def text_columns(database):
    """List all columns but those of numbers, each as its table and its name."""
    sql = """SELECT tables.name, info.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS info
             WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' AND tables.name NOT GLOB 'words_*'
             AND info.type NOT IN ('INTEGER', 'INT', 'REAL')"""
    with closing(sqlite3.connect(database)) as connection:
        return sorted(connection.execute(sql))


def declared(tables, ways=("text", "json", "labels", "filtered", "derived", "harmless")):
    return sorted(
        (name, column) for name, table in tables.items() for way in ways for column in getattr(table, way).split()
    )


def holding(database, word):
    found = text_columns(database)
    with closing(sqlite3.connect(database)) as connection:
        return {
            (table, column)
            for table, column in found
            if connection.execute(f"SELECT 1 FROM {table} WHERE {column} LIKE ?", [f"%{word}%"]).fetchone()
        }


def test_every_column_that_can_hold_text_is_declared_once(memory):
    memory.root.create()
    with Ledger(memory.root.ledger), Imports(memory.root.imports):
        usage.record(memory.root, ["ent_1"], "2026-06-01T12:00:00+00:00")
    assert text_columns(memory.root.ledger) == declared(columns.LEDGER)
    assert text_columns(memory.root.usage) == declared(columns.USAGE)
    assert text_columns(memory.root.imports) == declared(columns.IMPORTS)


@pytest.fixture
def named_everywhere(memory):
    memory.configure(recall={"model": None}, shared_animas=["trumbuckle"], predicates={"trumbuckle_fan_of": {}})
    memory.see(person(NAME, email=EMAIL), link(NAME, "knows", "Bo Marsh"))
    others = [person("Bo Marsh", org=f"{NAME} Fund"), person("Bo Marsh", email="bo@marsh.example"), person("Cy Fenn")]
    links = [link("Cy Fenn", "trumbuckle_fan_of", "Jazz"), link("Cy Fenn", "status", f"visiting {NAME}")]
    memory.see(*others, *links, skill="trumbuckle", run_id="trumbuckle-1")
    memory.write("journals/weave/trumbuckle/trumbuckle.json", {"entities": [], NAME: [person("Di Oakes")]})
    memory.say(f"I love the songs of {NAME}.", anima_id="trumbuckle", session_id="trumbuckle", meta={NAME: EMAIL})
    memory.say("I live in Dundee.", author=NAME)
    memory.deep()
    api.remember(memory.root, f"I owe {NAME} a book", NAME, anima_id="trumbuckle", publish=False)
    api.promote(memory.root, "Cy Fenn", f"a friend of {NAME}", publish=False)
    api.query(memory.root, NAME)
    return memory


def test_harmless_columns_never_hold_a_name_and_the_others_lose_it(named_everywhere):
    root = named_everywhere.root
    before = holding(root.ledger, "trumbuckle")
    assert len(before) > 30 and before.isdisjoint(declared(columns.LEDGER, ["harmless"]))
    assert holding(root.usage, "trumbuckle") == set()
    api.erase(root, EMAIL, confirm=True)
    named_everywhere.deep()
    assert holding(root.ledger, "trumbuckle") == set()


def test_a_shared_anima_that_is_named_after_the_erased_stays_shared(named_everywhere):
    root = named_everywhere.root
    api.erase(root, EMAIL, confirm=True)
    api.remember(root, "I drink tea", "drinks", anima_id="trumbuckle", publish=False)
    assert named_everywhere.claims() == ["I drink tea", "I owe [erased] a book"]
    with Ledger(root.ledger) as ledger:
        assert ledger.count("private_claims") == 0
