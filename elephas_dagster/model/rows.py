"""The ledger's rows. Fields are in the order of their table's columns in store/schema.sql."""

from msgspec import Struct

from elephas_dagster.model.ontology import Status


class Candidate(Struct, gc=False):
    id: str
    evidence: str  # a Tally
    created_at: str


class Member(Struct, gc=False):
    """A candidate's place in a cluster. All but the anchor have a reason for being there."""

    candidate: str
    cluster: str
    reason: str | None = None
    joined_at: str | None = None
    joined_by: str | None = None


class Cluster(Struct, gc=False):
    """Candidates held to be one thing. The id follows the anchor, so it never comes to mean something else."""

    id: str
    anchor: str
    type: str
    name: str
    profile: str  # a Record that sums up the members
    evidence: str  # a Tally
    keys: str | None  # its rows in `keys`
    created_at: str
    merged_into: str | None = None
    merged_at: str | None = None
    sides: str | None = None  # its members and the survivor's when it was absorbed, for an unmerge


class Review(Struct, gc=False):
    a: str
    b: str
    score: float
    worth: float
    evidence: str  # [[name, bits], ...]


class Node(Struct, gc=False):
    """What became of a cluster."""

    id: str
    status: Status
    reason: str
    tier: int
    signals: int
    skill: str
    ripens: str | None  # the time of first evidence, while only age is lacking
    queued_at: str
    resolved_at: str | None = None
    record_time: str | None = None  # when it was first published


class Fact(Struct, gc=False):
    """One interval of one relationship, promoted or not. The id follows its anchor signal."""

    id: str
    subject: str
    predicate: str
    object: str | None
    literal: str | None
    status: Status
    reason: str
    tier: int
    evidence: str  # signal ids
    event_time: str | None
    valid_from: str | None
    valid_until: str | None
    last_seen: str
    ripens: str | None
    record_time: str | None = None  # when it was first promoted
    believed_since: str | None = None  # when it took its present ends and interval
    asserted: int = 0  # whether an assertion is among its evidence


class Inference(Struct, gc=False):
    id: str
    type: str
    tier: int
    description: str
    about: str  # the node ids that it infers something of
    support: str  # the node ids that it rests on
    details: str = "{}"
    created_at: str = ""


class Link(Struct, gc=False):
    """A signal that relates two things, or a thing and a literal."""

    id: str
    kind: str
    skill: str
    run_id: str | None
    seen_at: str
    day: str
    confidence: int
    relevance: str
    subject: str
    predicate: str
    object: str | None
    literal: str | None
    event_time: str | None
    valid_from: str | None
    valid_until: str | None
