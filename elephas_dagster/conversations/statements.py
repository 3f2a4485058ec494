"""What authors say of themselves in conversations, and the signals that this becomes."""

from collections.abc import Iterator

from elephas_dagster.common import clock
from elephas_dagster.common.text import digest
from elephas_dagster.conversations import queries
from elephas_dagster.erasure import removal
from elephas_dagster.erasure.erasure_filter import Sieve
from elephas_dagster.erasure.tombstones import ERASED, Tombstones
from elephas_dagster.extraction.patterns import own_statements
from elephas_dagster.model.conversation import Event, Knowledge, author_record
from elephas_dagster.model.ontology import CONVERSATION_SKILL, LOW, OWNER, Record, Signal, new_signal
from elephas_dagster.model.predicates import UNKNOWN_PREDICATE
from elephas_dagster.store import decisions, signals
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import encode


def made_in(run: Run, event: Event) -> Iterator[Knowledge]:
    for said in own_statements(event.content, run.config.registry) if event.is_from_user else ():
        if said.object and ERASED not in said.object:
            author = "" if author_record(event.author, run.config.owner.name).owner else event.author or ""
            key = f"sig_{digest(event.id + _payload(author, said.predicate, said.object))}"
            yield Knowledge(key, event.id, event.anima_id, author, said.predicate, said.object, event.occurred_at)


def without_erased(run: Run, found: list[Knowledge], stones: Tombstones) -> list[Knowledge]:
    records: dict[str, str] = {}
    made = [_signal(run, known, records) for known in found]
    sieve = Sieve(stones, run.config.identity.phone_region, records)
    return [known for known, signal in zip(found, made, strict=True) if sieve.sift(signal) == signal]


def take_in(run: Run) -> None:
    """Add a signal for each new statement that was made to an anima which feeds Chronicle."""
    ledger, records = run.ledger, dict[str, str]()
    shared = set(map(removal.load(run.root, ledger).mask, run.config.shared_animas))
    if ledger.changed("shared_animas", encode(sorted(shared))):
        _withdraw_private(run)
        ledger.set("stated", 0)
    found = queries.knowledge_after(ledger, ledger.get("stated", 0))
    made = [_signal(run, known, records) for known in found if run.config.shares(known.anima_id)]
    signals.add(ledger, [(None, *signal) for signal in made], records)
    ledger.changed("stated", ledger.get("learned", 0))


def _withdraw_private(run: Run) -> None:
    """Take out what came from animas that no longer feed Chronicle."""
    ledger = run.ledger
    if ledger.count("claims"):
        ledger.touch()
    private = {known.signal for known in queries.knowledge(ledger) if not run.config.shares(known.anima_id)}
    if gone := {signal.id for signal, _ in signals.sourced(ledger, private)} - decisions.decided(ledger, private):
        removal.remove(ledger, gone, ())
        ledger.mark_everything()
        run.notices.append(
            f"Took {len(gone)} statements out of Chronicle, since their animas are not in `shared_animas`. "
            "Those animas still recall them, and listing one brings its statements back."
        )


def _payload(author: str, predicate: str, value: str) -> str:
    """Make a signal's payload. That is published, so it tells the relationship and nothing else of the event."""
    return encode({"source": author or OWNER, "type": predicate, "target": value})


def _signal(run: Run, known: Knowledge, records: dict[str, str]) -> Signal:
    """Make a statement's signal, and add its two ends to `records`."""
    kind = run.config.registry.get(known.predicate, UNKNOWN_PREDICATE).object or "Thing"
    subject = author_record(known.author, run.config.owner.name).stored()
    value = Record(kind, known.object, guessed=True).stored()
    records.update((subject, value))
    return new_signal(
        id=known.signal,
        kind="relationship",
        skill=CONVERSATION_SKILL,
        seen_at=known.said_at,
        day=clock.local_day(known.said_at, run.config.zone),
        confidence=LOW,
        payload=_payload(known.author, known.predicate, known.object),
        subject=subject[0],
        predicate=known.predicate,
        object=value[0],
    )
