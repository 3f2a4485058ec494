"""Declares what an erasure does with each column that can hold text. A test fails on one that is left out."""

from typing import NamedTuple


class Table(NamedTuple):
    """The columns of one table, parted by spaces, under what becomes of them."""

    # Redacted by `removal.changed_cells`, which needs nothing but this declaration:
    text: str = ""
    json: str = ""
    labels: str = ""  # paths and labels, which get a mask so that they still differ
    key: str = "rowid"  # finds the row again
    # Redacted by `erasure_filter`, which reads the whole signal, record or event:
    filtered: str = ""
    # Dropped, or made again from the other columns and the settings:
    derived: str = ""
    # Ids, times and our own fixed words:
    harmless: str = ""


_FACTS = Table(
    text="predicate literal reason",
    harmless="id subject object status evidence event_time valid_from valid_until last_seen ripens record_time "
    "believed_since",
)
_STATEMENTS = Table(derived="signal event anima_id author predicate object said_at")

LEDGER = {
    "meta": Table(derived="value", harmless="key"),
    "todo": Table(harmless="stage id"),
    "folders": Table(text="error", labels="path", key="path"),
    "files": Table(
        text="error",
        json="skipped",
        labels="folder name moved_to skill",
        harmless="source_type day first_day read_at fault",
    ),
    "signals": Table(
        filtered="skill run_id payload predicate literal",
        harmless="id kind source_type journal_type seen_at day relevance subject object event_time valid_from "
        "valid_until withdrawn_at",
    ),
    "records": Table(filtered="body", harmless="id"),
    "candidates": Table(derived="evidence", harmless="id created_at"),
    "members": Table(text="reason", key="candidate", harmless="candidate cluster joined_at joined_by"),
    "clusters": Table(
        text="name",
        json="profile evidence",
        derived="keys",
        harmless="id anchor type created_at merged_into merged_at sides",
    ),
    "keys": Table(derived="key", harmless="cluster"),
    "reviews": Table(derived="evidence", harmless="a b"),
    "nodes": Table(
        text="reason", labels="skill", key="id", harmless="id status ripens queued_at resolved_at record_time"
    ),
    "facts": _FACTS,
    "beliefs": _FACTS._replace(harmless=f"{_FACTS.harmless} believed_until"),
    "inferences": Table(text="description", json="details", harmless="id type about support created_at"),
    "former": Table(json="body", key="id", harmless="id kind target"),
    "decisions": Table(json="body", key="id", harmless="id kind revoked_by"),
    "runs": Table(text="summary", harmless="id command started_at ended_at counters okrs journal"),
    "claims": Table(text="topic text", labels="anima", key="id", harmless="id lens actor"),
    "events": Table(
        filtered="anima_id session_id role author content meta",
        derived="terms",
        harmless="id conversation event_type occurred_at",
    ),
    "memories": Table(derived="id anima_id summary events ended_at state merged_into"),
    "knowledge": _STATEMENTS,
    "profile": _STATEMENTS,
    "embeddings": Table(derived="vector", harmless="id"),
    "fact_embeddings": Table(derived="name vector"),
    "set_back": Table(harmless="signal was"),
}
USAGE = {"uses": Table(harmless="id other hour")}
# `ingest/imports/erasing.py` applies these. The tables of `words` are SQLite's own.
IMPORTS = {
    "meta": Table(harmless="key value"),
    "imports": Table(filtered="paths anima", harmless="id at"),
    "sources": Table(filtered="path error", harmless="import kind skipped"),
    "items": Table(harmless="key revision"),
    "other_keys": Table(harmless="other key"),
    "parts": Table(filtered="body", harmless="id form"),
    "words": Table(derived="text"),
}
