"""Dagster's SQLite files, as far as an erasure must reach into them. Dagster has no call that edits an event."""

import json
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

_FIELD = re.compile(r'"(md_str|text|message|user_message|description)": ("(?:[^"\\]|\\.)*")')


def drop_previews(home: Path, redact: Callable[[str], str]) -> None:
    """Empty all previews, since one may hold a name cut short, and redact the messages."""

    def field(found: re.Match[str]) -> str:
        text = json.loads(found[2])
        kept = "" if found[1] == "md_str" else redact(text)
        return found[0] if kept == text else f'"{found[1]}": {json.dumps(kept)}'

    for path in home.rglob("*.db"):
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
            connection.create_function("clean", 1, lambda text: _FIELD.sub(field, text), deterministic=True)
            columns = connection.execute(
                """SELECT tables.name, columns.name
                   FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
                   WHERE tables.type = 'table' AND columns.type = 'TEXT'"""
            ).fetchall()
            for table, column in columns:
                changed = f"""typeof("{column}") = 'text' AND "{column}" <> clean("{column}")"""
                connection.execute(f"""UPDATE "{table}" SET "{column}" = clean("{column}") WHERE {changed}""")
            connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
