"""Brings what a ledger of format 1 holds under today's rules. store/format_2.sql has already added the columns."""

import json
from contextlib import suppress

import msgspec

from elephas_dagster.common import clock, lenient_json
from elephas_dagster.common.paths import write_whole
from elephas_dagster.config import Recall
from elephas_dagster.decisions import log
from elephas_dagster.errors import ElephasError
from elephas_dagster.ingest.journals import relationships
from elephas_dagster.ingest.journals.fields import SkipError
from elephas_dagster.maintenance import stored_secrets
from elephas_dagster.model.decisions import Assertion
from elephas_dagster.model.ontology import LOW, Signal
from elephas_dagster.model.predicates import meaning
from elephas_dagster.store import decisions, events
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import Ledger, encode

# Format 1 took this zone where the settings named none.
FORMER_ZONE = "America/Los_Angeles"


def is_due(ledger: Ledger) -> bool:
    return bool(ledger.get("upgrading_from"))


def upgrade(run: Run) -> None:
    ledger = run.ledger
    _keep_zone(run)
    masked = _mask_secrets(run)
    with ledger.transaction():
        _set_future_times_back(run)
        _read_intervals(run)
        _respell(run)
        _make_employers_organizations(ledger)
        _let_corrections_outrank(ledger)
        ledger.execute("UPDATE signals SET confidence = ? WHERE id IN (SELECT signal FROM knowledge)", LOW)
        for event in events.between(ledger, 0, events.newest(ledger)):
            events.rewrite(ledger, events.terms_of(event), event)
        if ledger.get("model") != Recall().model:
            # Its vectors were made without its own pooling and prefixes.
            ledger.set("model", None)
        for key in ("upgrading_from", "secrets_masked", "summarised"):
            ledger.set(key, None)
        ledger.mark_everything()
        ledger.touch()
    log.tell(run, "upgrade", f"Upgraded {run.root.ledger} to format 2. CHANGELOG.md says what that changes.")
    if masked:
        advice = "Earlier backups still hold those secrets."
        log.tell(
            run, "upgrade", f"Masked the keys, tokens and passwords in {masked} of the events and claims. {advice}"
        )


def _mask_secrets(run: Run) -> int:
    """Mask the stored secrets, and return how many events and claims held one. The count outlasts a crash."""
    ledger = run.ledger
    with ledger.transaction():
        masked: int = ledger.get("secrets_masked", 0) + stored_secrets.mask(run.root, ledger)
        ledger.set("secrets_masked", masked)
    if masked:
        # If a reader holds the old pages, SQLite writes over them once that has gone.
        with suppress(ElephasError):
            ledger.compact()
    return masked


def _keep_zone(run: Run) -> None:
    settings = lenient_json.documents(run.root.config.read_bytes())[0]
    if "timezone" not in settings:
        write_whole(run.root.config, msgspec.json.format(msgspec.json.encode(settings | {"timezone": FORMER_ZONE})))
        run.config = msgspec.structs.replace(run.config, timezone=FORMER_ZONE)


def _set_future_times_back(run: Run) -> None:
    """Give what was dated after it was read the time of its reading. Any fault of the machine's own clock is left."""
    ledger = run.ledger
    ledger.set("clock", ledger.value("SELECT max(started_at) FROM runs"))
    limit = clock.shifted(max(run.now, ledger.get("clock", "")), clock.SKEW_MINUTES / (24 * 60))
    ledger.connection.create_function("day_of", 1, lambda time: clock.local_day(time, run.config.zone))
    following = "SELECT min(occurred_at) FROM events AS later WHERE later.n > events.n AND occurred_at <= ?1"
    just_before = f"strftime('%Y-%m-%dT%H:%M:%S+00:00', coalesce(({following}), ?2), '-1 second')"
    ledger.execute(f"UPDATE events SET occurred_at = {just_before} WHERE occurred_at > ?1", limit, run.now)
    ledger.execute(
        "UPDATE knowledge SET said_at = (SELECT occurred_at FROM events WHERE id = event) WHERE said_at > ?", limit
    )
    read = """coalesce((SELECT said_at FROM knowledge WHERE signal = id),
                       (SELECT nullif(read_at, '') FROM files WHERE files.n = file), ?2)"""
    ledger.execute(f"UPDATE signals SET seen_at = {read}, day = day_of({read}) WHERE seen_at > ?1", limit, run.now)


def _read_intervals(run: Run) -> None:
    """Read the starts and ends that were given under a spelling which format 1 did not know."""
    sql = "SELECT id, payload, valid_from, valid_until FROM signals WHERE kind = 'relationship'"
    changed = []
    for key, payload, start, end in run.ledger.execute(sql).fetchall():
        with suppress(SkipError):
            link = relationships.relationship(json.loads(payload), run.config.zone, run.config.registry)
            if (interval := (start or link.valid_from, end or link.valid_until)) != (start, end):
                changed.append((*interval, key))
    run.ledger.many("UPDATE signals SET valid_from = ?, valid_until = ? WHERE id = ?", changed)


def _respell(run: Run) -> None:
    """Put the signals that were stored under another spelling of a known type under that type."""
    ledger, registry = run.ledger, run.config.registry
    stored = ledger.column("SELECT DISTINCT predicate FROM signals WHERE kind = 'relationship'")
    for spelling in [name for name in stored if name and meaning(name, registry).name != name]:
        sql = f"SELECT {', '.join(Signal._fields)} FROM signals WHERE kind = 'relationship' AND predicate = ?"
        for old in ledger.rows(Signal, sql, spelling):
            ongoing = False
            with suppress(SkipError):
                ongoing = relationships.relationship(json.loads(old.payload), run.config.zone, registry).ongoing
            new = relationships.respelled(old, registry, ongoing=ongoing)
            ledger.execute(
                "UPDATE signals SET subject = ?, predicate = ?, object = ?, supports = ?, valid_until = ? WHERE id = ?",
                *(new.subject, new.predicate, new.object, new.supports, new.valid_until, new.id),
            )
            if types := registry.get(new.predicate or ""):
                _give_type(ledger, new.subject, types.subject)
                _give_type(ledger, new.object, types.object)


def _give_type(ledger: Ledger, record: str | None, kind: str | None) -> None:
    """Give a type to a record that was taken for a thing only because nothing told its type. It keeps its id."""
    ledger.execute(
        """UPDATE records SET body = json_set(body, '$.type', coalesce(?, 'Thing'))
           WHERE id = ? AND json_extract(body, '$.type') = 'Thing' AND json_extract(body, '$.guessed')""",
        kind,
        record,
    )


def _make_employers_organizations(ledger: Ledger) -> None:
    """Make an Organization of each place that was only ever a bare employer. It keeps its id."""
    ledger.execute(
        """UPDATE records SET body = json_set(body, '$.type', 'Organization')
           WHERE id IN (SELECT object FROM signals WHERE predicate = 'works_at')
           AND json_extract(body, '$.type') = 'Place' AND json_extract(body, '$.guessed')
           AND NOT EXISTS (SELECT 1 FROM signals WHERE object = records.id AND predicate <> 'works_at')"""
    )


def _let_corrections_outrank(ledger: Ledger) -> None:
    """Have each decision name all that was ended before it in its chain, so that undoing one link revives none."""
    ended_by: dict[str, list[str]] = {}
    for decision in reversed(decisions.recent(ledger)):
        if isinstance(decision, Assertion):
            decision.outranks = [signal for ended in decision.ends for signal in ended_by.get(ended, ())]
            ended_by.update(dict.fromkeys(decision.subjects, decision.ends + decision.outranks))
            ledger.execute("UPDATE decisions SET body = ? WHERE id = ?", encode(decision), decision.id)
