"""The relationship types. One record holds all that is known of each, whether it is built in or from the settings."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from elephas_dagster.common.text import fold

# What the object is: a node, a node or a literal, or mostly a literal.
Value = Literal["node", "either", "literal"]


class Cues(NamedTuple):
    """The words with which a question asks for a relationship, with spaces between them."""

    verbs: str = ""  # the subject does this to the object
    roles: str = ""  # the object is the subject's this
    inverse_verbs: str = ""  # the object does this to the subject
    inverse_roles: str = ""  # the subject is the object's this


class Predicate(NamedTuple):
    """A relationship type. `subject` and `object` are the types that a bare mention at each end takes."""

    subject: str | None = None
    object: str | None = None
    value: Value = "node"
    symmetric: bool = False
    one_at_a_time: bool = False
    stance: str = ""  # types of the same stance exclude each other for one object
    acquaintance: bool = False  # the two people know each other
    attendance: bool = False  # the subject was at the event
    occasion: bool = False  # a stated start and end are the occasion's, and the fact outlasts them

    # How it is asked for.
    cues: Cues | None = None  # None leaves them to its name
    negative: bool = False  # it denies its cues, as `dislikes` denies "like"
    timeless: bool = False  # what happened stays true, so it answers in any tense
    bare_questions: tuple[str, ...] = ()  # the question words that ask for it with only a name: "Where is the gala?"
    value_answers: tuple[str, ...] = ()  # the question words that its value answers, whatever the value's type

    # How it is stated in text, as regular expressions.
    verbs: str = ""  # the words between the subject and the object
    sentences: tuple[str, ...] = ()  # whole sentences of another shape, with the groups `subject` and `object`

    # What else journals call it.
    spellings: tuple[str, ...] = ()
    inverse_spellings: tuple[str, ...] = ()  # with the ends the other way round
    past_spellings: tuple[str, ...] = ()  # which say that it is over


Registry = Mapping[str, Predicate]
UNKNOWN_PREDICATE = Predicate()
PREFERS, DISLIKES, NEUTRAL_ABOUT = "prefers", "dislikes", "neutral_about"

_ACQUAINTANCE = Predicate("Person", "Person", symmetric=True, acquaintance=True)
_ATTENDANCE = Predicate("Person", "Event", attendance=True, occasion=True, timeless=True)

# Where a sentence fits the verbs of several, the first is meant.
PREDICATES = {
    "lives_in": Predicate(
        "Person",
        "Place",
        one_at_a_time=True,
        cues=Cues("live", "home residence city"),
        verbs=r"(?:lives?|resides?|(?:is|am|are) (?:now )?(?:living|based)) in|(?:moved|relocated) to",
        spellings=("living_in", "resides_in", "resident_of"),
        inverse_spellings=("has_resident",),
        past_spellings=("lived_in", "resided_in", "formerly_lived_in", "previously_lived_in", "used_to_live_in"),
    ),
    "works_at": Predicate(
        "Person",
        "Organization",
        cues=Cues("work", "employer workplace company", "employ"),
        verbs=r"(?:works?|(?:is|am) (?:now )?working) (?:at|for)|(?:is|am) employed (?:at|by)",
        spellings=(
            *("works_for", "working_at", "working_for"),
            *("employed_at", "employed_by", "is_employed_by", "employee_of", "has_employer"),
        ),
        inverse_spellings=("employs", "employer_of", "has_employee"),
        past_spellings=(
            *("worked_at", "worked_for", "formerly_worked_at", "previously_worked_at", "used_to_work_at"),
            *("was_employed_by", "formerly_employed_by", "previously_employed_by", "former_employee_of"),
        ),
    ),
    "reports_to": Predicate(
        "Person", "Person", cues=Cues("report", "manager", "manages supervises"), verbs=r"reports? to"
    ),
    "spouse_of": _ACQUAINTANCE._replace(
        cues=Cues("know marry", "spouse wife husband partner"), verbs=r"(?:is|am) married to"
    ),
    "friend_of": _ACQUAINTANCE._replace(cues=Cues("know", "friend"), verbs=r"(?:is|am) (?:a friend of|friends with)"),
    "colleague_of": _ACQUAINTANCE._replace(cues=Cues("know", "colleague teammate"), verbs=r"(?:is|am) a colleague of"),
    "family_of": _ACQUAINTANCE._replace(cues=Cues("know related", "family relative")),
    "acquaintance_of": _ACQUAINTANCE._replace(cues=Cues("know", "acquaintance")),
    "introduced_by": Predicate(
        "Person", "Person", cues=Cues(inverse_verbs="introduce"), timeless=True, verbs=r"was introduced by"
    ),
    "depends_on": Predicate(
        value="either",
        cues=Cues("depend rely require need", "dependency"),
        verbs=r"(?:depends?|rel(?:y|ies)) on|requires?",
    ),
    "configured_as": Predicate(
        value="literal",
        one_at_a_time=True,
        cues=Cues("configured set", "configuration"),
        verbs=r"(?:is|are|was) (?:now )?(?:configured as|set to)",
    ),
    "retired_by": Predicate(
        value="either",
        one_at_a_time=True,
        cues=Cues(inverse_verbs="retire"),
        timeless=True,
        verbs=r"(?:is|was|been) retired by",
    ),
    "replaces": Predicate(
        value="either",
        cues=Cues("replace supersede"),
        timeless=True,
        verbs=r"replaces|replaced|supersedes",
        sentences=(r"(?P<object>.+?) (?:is|was|has been) replaced by (?P<subject>.+)",),
    ),
    "status": Predicate(
        value="literal",
        one_at_a_time=True,
        cues=Cues(roles="status state stage"),
        value_answers=("whether",),
        verbs=r"status is|(?:is|are) (?:now |currently |still )?(?:in )?(?=(?:alpha|beta|production|active|paused"
        r"|blocked|deprecated|archived|live|shipped|retired|done|stable)$)",
        sentences=(r"[Tt]he status of (?P<subject>.+?) is (?P<object>.+)",),
    ),
    "source_of_truth": Predicate(
        value="either",
        one_at_a_time=True,
        cues=Cues(roles="source truth"),
        value_answers=("where",),
        verbs=r"source of truth is",
        sentences=(
            r"[Tt]he source of truth for (?P<subject>.+?) is (?P<object>.+)",
            r"(?P<object>.+?) is the source of truth for (?P<subject>.+)",
        ),
    ),
    "decision": Predicate(
        value="literal", cues=Cues("decide", "decision"), timeless=True, verbs=r"decided (?:to|on|that)"
    ),
    PREFERS: Predicate(
        "Person",
        "Idea",
        stance=PREFERS,
        cues=Cues("like", "preference"),
        verbs=r"prefers?|loves?|likes?|enjoys?",
        sentences=(r"(?P<subject>[Mm]y) favou?rite \w+(?: \w+)? is (?P<object>.+)",),
    ),
    DISLIKES: Predicate(
        "Person",
        "Idea",
        stance=PREFERS,
        cues=Cues("like"),
        negative=True,
        verbs=r"dislikes?|hates?|can'?t stand|cannot stand|do(?:es)?(?: not|n't) (?:like|enjoy)",
    ),
    NEUTRAL_ABOUT: Predicate("Person", "Idea"),
    "part_of": Predicate(
        "Idea", "Idea", cues=Cues("part belong", inverse_verbs="include contain"), verbs=r"(?:is|are) part of"
    ),
    "related_to": Predicate("Idea", "Idea"),
    "derived_from": Predicate("Idea", "Idea", timeless=True),
    "located_in": Predicate(
        "Event", "Place", cues=Cues("located", "location"), bare_questions=("where",), verbs=r"(?:is|are) located in"
    ),
    "occurred_at": Predicate(
        "Event",
        "Place",
        occasion=True,
        cues=Cues("occur happen held", "venue location"),
        timeless=True,
        bare_questions=("where",),
    ),
    "uses": Predicate("Person", "Thing", value="either", verbs=r"uses?|(?:is|am|are) using|runs on"),
    "owns": Predicate(
        "Person",
        "Thing",
        value="either",
        cues=Cues("own", inverse_verbs="belong", inverse_roles="owner"),
        verbs=r"owns?",
        sentences=(r"(?P<object>.+?) is owned by (?P<subject>.+)",),
    ),
    "created": Predicate(
        "Person",
        "Thing",
        cues=Cues("create make build founded write", inverse_roles="creator author founder"),
        timeless=True,
        verbs=r"created|founded",
    ),
    "knows": _ACQUAINTANCE._replace(cues=Cues("know", "acquaintance"), verbs=r"knows?(?= [A-Z])"),
    "visited": Predicate(
        "Person", "Place", occasion=True, cues=Cues("visit go travel"), timeless=True, verbs=r"visited"
    ),
    "associated_with": Predicate("Person", "Place"),
    "attended": _ATTENDANCE._replace(
        cues=Cues("attend go come participate", inverse_roles="attendee guest"),
        bare_questions=("who",),
        verbs=r"attended",
    ),
    "participated_in": _ATTENDANCE._replace(
        cues=Cues("participate attend join", inverse_roles="participant"), bare_questions=("who",)
    ),
    "organized": _ATTENDANCE._replace(cues=Cues("organize host arrange"), verbs=r"organi[sz]ed"),
}


def _kin(is_their: str, has_them_as: str) -> Predicate:
    """Describe a kinship by what the subject is to the object, and what the object is to the subject."""
    return Predicate("Person", "Person", acquaintance=True, cues=Cues(roles=has_them_as, inverse_roles=is_their))


# The settings may define these names otherwise, as owners add types for kin themselves.
DEFAULTS = {
    "parent_of": _kin("parent", "child"),
    "mother_of": _kin("mother parent", "child"),
    "father_of": _kin("father parent", "child"),
    "child_of": _kin("child", "parent"),
    "daughter_of": _kin("daughter child", "parent"),
    "son_of": _kin("son child", "parent"),
    "sibling_of": _ACQUAINTANCE._replace(cues=Cues("know", "sibling")),
    "sister_of": _kin("sister sibling", "sibling"),
    "brother_of": _kin("brother sibling", "sibling"),
    "partner_of": _ACQUAINTANCE._replace(cues=Cues("know", "partner")),
    "invited_to": Predicate("Person", "Event", occasion=True, timeless=True, cues=Cues("invite")),
    "corresponds_with": Predicate("Person", "Person", cues=Cues("correspond", "correspondent")),
}
PREDICATES |= DEFAULTS

ITSELF = "is"  # the field that is a node's own description
# The fields of a node. Questions ask for them as for relationships, but they are no facts.
FIELDS = {
    "email": Predicate(cues=Cues(roles="email")),
    "phone": Predicate(cues=Cues(roles="phone number")),
    "url": Predicate(cues=Cues(roles="url website site link")),
    "handle": Predicate(cues=Cues(roles="handle username")),
    "occupation": Predicate(cues=Cues(roles="job role title"), value_answers=("whether",)),
    "address": Predicate(bare_questions=("where",), value_answers=("where",)),
    "birth_date": Predicate(cues=Cues("born", "birthday"), timeless=True, value_answers=("when",)),
    "event_time": Predicate(cues=Cues("happen occur held start", "date time"), timeless=True, bare_questions=("when",)),
    "alias": Predicate(cues=Cues(roles="alias nickname")),
    ITSELF: Predicate(cues=Cues(), bare_questions=("who", "what", ""), value_answers=("who",)),
}


def slot(name: str, value: str, registry: Registry) -> tuple[str, str]:
    """Return the key under which a later statement about a subject replaces an earlier one."""
    predicate = registry.get(name, UNKNOWN_PREDICATE)
    if predicate.one_at_a_time:
        return name, ""
    return predicate.stance or name, fold(value)


class Meaning(NamedTuple):
    """The relationship type that a spelling stands for."""

    name: str
    inverse: bool = False
    past: bool = False


def meaning(spelling: str, registry: Registry) -> Meaning:
    """Look up a journal's name for a relationship. A known type, and a name that no type lists, mean themselves."""
    if spelling not in registry:
        for name, predicate in registry.items():
            inverse, past = spelling in predicate.inverse_spellings, spelling in predicate.past_spellings
            if inverse or past or spelling in predicate.spellings:
                return Meaning(name, inverse, past)
    return Meaning(spelling)
