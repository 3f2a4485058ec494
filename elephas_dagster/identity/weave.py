"""Weave's address book, which is only ever read."""

import sqlite3
from contextlib import closing
from typing import Any, NamedTuple

from elephas_dagster.common.paths import Root
from elephas_dagster.model.ontology import Record

POINTER = "weave:person_id"


class Acquaintance(NamedTuple):
    weave_id: str
    name: str
    context: str | None


def people(root: Root) -> dict[str, Record]:
    """Read Weave's people, by Weave's id."""
    found = {}
    for row in _read(root, "SELECT * FROM persons"):
        said = {key: str(value).strip() for key, value in row.items() if value is not None}
        name = said.get("name") or f"{said.get('name_given', '')} {said.get('name_family', '')}".strip()
        identifiers = tuple((kind, said[kind]) for kind in ("email", "phone") if said.get(kind))
        if "id" in said and (name or identifiers):
            org, city = said.get("org", ""), said.get("location_city", "")
            found[said["id"]] = Record("Person", name, identifiers=identifiers, org=org, city=city)
    return found


def acquaintances(root: Root, person: str) -> list[Acquaintance]:
    """List those whom a person knows, according to Weave."""
    sql = """SELECT DISTINCT persons.id, persons.name, context FROM edges
             JOIN persons ON persons.id = iif(CAST(source_id AS TEXT) = ?1, target_id, source_id)
             WHERE rel_type = 'Knows' AND ?1 IN (CAST(source_id AS TEXT), CAST(target_id AS TEXT)) ORDER BY 2"""
    return [Acquaintance(str(row["id"]), row["name"] or "", row["context"]) for row in _read(root, sql, person)]


def _read(root: Root, sql: str, *parameters: str) -> list[dict[str, Any]]:
    """Run a query. Give no rows if the database is missing or not as expected, since it only ever corroborates."""
    if not root.weave.is_file():
        return []
    try:
        with closing(sqlite3.connect(f"{root.weave.as_uri()}?mode=ro", uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            return list(map(dict, connection.execute(sql, parameters)))
    except sqlite3.Error:
        return []
