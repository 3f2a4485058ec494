"""Every stage of a pass, in order. The passes, Dagster's assets and the schedules are all made from this list."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto

from elephas_dagster.conversations import stage as conversations
from elephas_dagster.facts import stage as promotion
from elephas_dagster.graph import publisher
from elephas_dagster.graph import stage as graph
from elephas_dagster.identity import candidates as scoring
from elephas_dagster.identity import stage as identity
from elephas_dagster.inference import stage as inference
from elephas_dagster.ingest import discovery
from elephas_dagster.ingest import stage as ingest
from elephas_dagster.ingest.imports.stage import WATCHERS
from elephas_dagster.model.imported import Kind
from elephas_dagster.model.ontology import Depth, Json
from elephas_dagster.retrieval import stage as embedding
from elephas_dagster.store import clusters, facts, files, previews
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.reader import Reader

Step = Callable[[Run], Change]
Reasons = Callable[[Reader], Iterable[str]]


class Phase(Enum):
    """Which passes a stage is part of."""

    FIND = auto()  # lists other programs' files, which only a full pass does
    DERIVE = auto()  # keeps the ledger up to date, also after each decision
    PUBLISH = auto()
    EMBED = auto()  # may download a model and take long, so it runs once the lock is given up


@dataclass(frozen=True)
class Stage:
    """One step of a pass, and the table that it keeps."""

    step: Step
    _: KW_ONLY
    inputs: Sequence[Step]  # the stages whose tables it reads
    description: str  # what one row is
    columns: Mapping[str, str]  # a name, with its type unless that is text, and its meaning
    count: Callable[[Ledger], int]
    count_by_day: Callable[[Ledger], Mapping[str, int]] | None = None  # makes it a partitioned asset
    preview_by_day: Callable[[Ledger, Mapping[str, int]], Sequence[Json]] | None = None  # rows with a `day`
    preview: Callable[[Ledger], Sequence[Json]] | None = None  # shown in place of the rows that changed
    due: Mapping[Depth, Reasons] = field(default_factory=dict)  # what each depth adds to the work
    phase: Phase = Phase.DERIVE
    kind: str = "sqlite"  # the technology that Dagster shows

    @property
    def name(self) -> str:
        return self.step.__name__


_FILE = {
    "folder": "Its folder, from the root.",
    "name": "Its name in that folder.",
    "day": "The day in its path, or else the day on which it last changed.",
    "size: integer": "In bytes. A file is read again when its size or time changes.",
    "read_at": "When its signals were committed. Empty while it waits.",
    "skill": "The skill that wrote it.",
    "skipped: json": "How many of its items were skipped, by reason.",
    "error": "Why it could not be read.",
}
_KNOWN = {
    "signal": "The signal that it became.",
    "event": "Where it was said.",
    "anima_id": "Who heard it.",
    "author": "Who said it. Empty for the owner.",
    "predicate": "The relationship type.",
    "object": "What the author is related to.",
    "said_at": "When.",
}

_ITEMS = {
    Kind.CONTACTS: "a card in an imported address book. It becomes a person or an organization",
    Kind.CALENDARS: "an imported event, or a series of them. It becomes events, places and attendance",
    Kind.MAIL: "an imported message. It becomes correspondents, and text that recall can find",
    Kind.NOTES: "an imported Markdown file. It becomes passages that recall can find",
    Kind.CHATS: "a message in an imported chat history. It becomes an event",
    Kind.JOURNALS: "a journal that was imported from outside the root",
}
_ITEM = {
    "source: integer": "The file that it came from.",
    "key": "The same for every export of it.",
    "revision": "Of two with one key, the greater counts.",
}
_IMPORTS = [
    Stage(
        watcher,
        inputs=[],
        phase=Phase.FIND,
        due={Depth.IMMEDIATE: watcher.due},
        kind="file",
        description=f"One row is {_ITEMS[kind]}. Watched files are read again here.",
        columns=_ITEM,
        count=watcher.count,
    )
    for kind, watcher in WATCHERS.items()
]

STAGES = (
    *_IMPORTS,
    Stage(
        discovery.journals,
        inputs=[],
        phase=Phase.FIND,
        due={Depth.IMMEDIATE: discovery.journals_due},
        kind="json",
        description="One row is a journal file that a skill wrote. Files are listed here, and never changed or moved.",
        columns=_FILE,
        count=lambda ledger: files.count_files(ledger, "journal"),
        count_by_day=files.journals_by_day,
        preview_by_day=previews.newest_journals,
    ),
    Stage(
        discovery.intake,
        inputs=[],
        due={Depth.IMMEDIATE: discovery.intake_due},
        kind="json",
        description="One row is a signal file dropped in intake/. It is moved only once its content is committed.",
        columns=_FILE | {"moved_to": "Where it went: intake/processed/ or intake/errors/."},
        count=lambda ledger: files.count_files(ledger, "intake"),
    ),
    Stage(
        conversations.events,
        inputs=[WATCHERS[Kind.CHATS]],
        due={Depth.IMMEDIATE: conversations.events_due},
        description="One row is a message, tool call, tool result or system event. Only its own anima can recall it.",
        columns={
            "id": "Given when it was captured.",
            "anima_id": "The agent whose conversation it is in.",
            "session_id": "That conversation.",
            "event_type": "message_in, message_out, tool_call, tool_result or system.",
            "role": "Such as user or assistant.",
            "author": "Who said it.",
            "occurred_at": "When.",
            "content": "Its text, which is never published or previewed.",
            "meta: json": "Whatever the caller kept with it.",
        },
        count=lambda ledger: ledger.count("events"),
    ),
    Stage(
        conversations.memories,
        inputs=[conversations.events],
        due={Depth.IMMEDIATE: conversations.memories_due, Depth.DEEP: conversations.fading_memories},
        description="One row is a conversation in a few of its own sentences. A deep pass merges and archives them.",
        columns={
            "anima_id": "Whose it is.",
            "summary": "The sentences.",
            "events: json": "The ids of its events.",
            "importance: real": "That of its most important event.",
            "state": "active, lasting, merged or archived.",
            "merged_into": "The later memory that says the same.",
        },
        count=lambda ledger: ledger.count("memories"),
    ),
    Stage(
        conversations.knowledge,
        inputs=[conversations.events],
        due={Depth.IMMEDIATE: conversations.knowledge_due},
        description="One row is a clear statement that a user made of themselves. If shared, it becomes a signal.",
        columns=_KNOWN,
        count=lambda ledger: ledger.count("knowledge"),
    ),
    Stage(
        ingest.signals,
        inputs=[
            discovery.journals,
            discovery.intake,
            conversations.knowledge,
            *[WATCHERS[kind] for kind in Kind if kind not in (Kind.NOTES, Kind.CHATS)],
        ],
        due={Depth.IMMEDIATE: ingest.signals_due},
        description="One row is one observation: an entity, relationship, preference or action. It never changes.",
        columns={
            "id": "The same for every copy of the observation.",
            "kind": "entity, relationship, preference, action or assertion.",
            "skill": "The skill that saw it.",
            "run_id": "That skill's run.",
            "source_type": "journal or intake.",
            "seen_at": "When the skill saw it.",
            "confidence: integer": "1 low, 2 med, 3 high.",
            "relevance": "user, agent_only, system or unknown.",
            "payload: json": "Every field of the observation.",
            "subject": "The candidate that it is about.",
            "predicate": "The relationship type, if it relates two things.",
            "object": "The candidate at the other end.",
        },
        count=lambda ledger: ledger.count("signals"),
        count_by_day=files.signals_by_day,
        preview_by_day=previews.newest_signals,
    ),
    Stage(
        scoring.candidates,
        inputs=[ingest.signals],
        due={Depth.IMMEDIATE: scoring.candidates_due},
        description="One row is a distinct record of a person, place, concept or thing, with its evidence tallied.",
        columns={
            "id": "A digest of the record.",
            "evidence: json": "How many signals support it, from which skills, on which days and how confidently.",
            "created_at": "When it was first scored.",
        },
        count=lambda ledger: ledger.count("candidates"),
    ),
    Stage(
        identity.identity_clusters,
        inputs=[scoring.candidates],
        due={Depth.IMMEDIATE: identity.identity_clusters_due, Depth.DEEP: identity.weave_changes},
        description="One row is a cluster: the candidates held to be the same thing. Any merge can be undone.",
        columns={
            "id": "Also the id of its node in Chronicle. It never comes to mean something else.",
            "anchor": "The candidate that the id follows.",
            "type": "Person, AI, Organization, Place, Event, Action, Idea or Thing.",
            "name": "The name that stands for its members.",
            "profile: json": "Their aliases, identifiers and attributes together.",
            "evidence: json": "Their tallies together.",
            "merged_into": "The cluster that absorbed it.",
        },
        count=clusters.count_clusters,
    ),
    Stage(
        promotion.facts,
        inputs=[identity.identity_clusters],
        due={Depth.IMMEDIATE: promotion.facts_due, Depth.SCHEDULED: promotion.ripening, Depth.DEEP: promotion.ageing},
        description="One row is a promoted node, or one interval of a promoted relationship, with its evidence.",
        columns={
            "id": "A node's is its cluster's.",
            "subject": "The node that a relationship starts from.",
            "predicate": "The relationship type.",
            "object": "The node that it leads to.",
            "literal": "The value, where it leads to no node.",
            "tier: integer": "1 low, 2 med, 3 high.",
            "reason": "Why it was promoted.",
            "evidence: json": "The ids of a relationship's signals.",
            "valid_from": "When it began to hold.",
            "valid_until": "When it ceased to. Empty while it holds.",
            "record_time": "When it was first promoted.",
        },
        count=facts.count_facts,
    ),
    Stage(
        conversations.profile,
        inputs=[conversations.knowledge, promotion.facts],
        description="One row is a statement that still stands, of those that an anima heard. These head its pack.",
        columns=_KNOWN,
        count=lambda ledger: ledger.count("profile"),
    ),
    Stage(
        inference.inferences,
        inputs=[promotion.facts],
        phase=Phase.PUBLISH,
        description="One row is a pattern that the facts suggest. Only a deep pass makes them, and it changes no fact.",
        columns={
            "id": "The same for as long as the pattern holds.",
            "type": "Such as social_opportunity.",
            "tier: integer": "1 low, 2 med, 3 high.",
            "description": "The pattern, in a sentence.",
            "about: json": "The nodes that it says something of.",
            "support: json": "The nodes that it rests on.",
            "created_at": "When it was first inferred.",
        },
        count=lambda ledger: ledger.count("inferences"),
        preview=previews.standing_inferences,
    ),
    Stage(
        graph.chronicle,
        inputs=[ingest.signals, identity.identity_clusters, promotion.facts, inference.inferences],
        phase=Phase.PUBLISH,
        due={Depth.IMMEDIATE: graph.chronicle_due},
        kind="ladybug",
        description="One row is a node or an edge of chronicle.lbug, which is built anew, verified and swapped in.",
        columns={
            "Entity: node table": "People, AIs and organizations.",
            "Place: node table": "Venues, addresses and cities.",
            "Concept: node table": "Events, actions and ideas.",
            "Thing: node table": "Objects, documents and tools.",
            "Fact: node table": "Facts whose object is a literal.",
            "Signal: node table": "Observations, with their provenance.",
            "Candidate: node table": "Distinct records, promoted or not.",
            "Inference: node table": "Patterns that the facts suggest.",
            "Lasting: node table": "Decisions, and which ledger the graph was built from.",
            "Relates: edge table": "Relationships, with their evidence and validity.",
            "Supports: edge table": "From a signal to its candidate.",
            "Promotes: edge table": "From a candidate to its node.",
            "Infers: edge table": "From an inference to the nodes that it is about.",
        },
        count=lambda ledger: sum(publisher.published_counts(ledger).values()),
    ),
    Stage(
        embedding.embeddings,
        inputs=[conversations.events, promotion.facts],
        phase=Phase.EMBED,
        due={Depth.IMMEDIATE: embedding.embeddings_due, Depth.DEEP: embedding.model_retry_due},
        kind="onnx",
        description="One row is the meaning of an event or a claim, as a vector.",
        columns={"id": "The event's or the claim's.", "vector: float16": "From the model in `recall.model`."},
        count=lambda ledger: ledger.count("embeddings"),
    ),
    Stage(
        embedding.fact_embeddings,
        inputs=[promotion.facts],
        phase=Phase.EMBED,
        due={Depth.DEEP: embedding.fact_embeddings_due},
        kind="onnx",
        description="One row is the meaning of a name in the facts. A deep pass adds some, once recall is in use.",
        columns={"name": "Of anything but a person.", "vector: float16": "From the model in `recall.model`."},
        count=lambda ledger: ledger.count("fact_embeddings"),
    ),
)


def _steps(*phases: Phase) -> tuple[Step, ...]:
    return tuple(stage.step for stage in STAGES if stage.phase in phases)


EVERYTHING = _steps(*Phase)
DERIVE = _steps(Phase.DERIVE)
PUBLISH = _steps(Phase.DERIVE, Phase.PUBLISH)
UNLOCKED = _steps(Phase.EMBED)
CONSOLIDATE = (*PUBLISH, *UNLOCKED)
UNPUBLISHED = (*DERIVE, *UNLOCKED)
INGEST = tuple(step for step in EVERYTHING if step not in (promotion.facts, inference.inferences))
