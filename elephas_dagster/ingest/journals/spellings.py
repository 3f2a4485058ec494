"""Every spelling that producers use, by meaning. The first spelling found wins.

To teach Elephas a new one, add it here and raise READER_VERSION, so that old files are read again.
"""

READER_VERSION = 2

# Objects, or lists of them, that may hold the lists below, at any depth.
CONTAINERS = ("decision", "decisions", "payload", "content", "result", "data")
# Containers that can be one observation themselves.
SIGNALS = ("signal", "signals")
ACTIONS = ("action", "actions")
# Parts of a journal that hold no observations, however alike they look.
IGNORED = ("input", "runtime", "metrics", "okr_evaluation", "artifacts", "promotions", "rejections")
# Where an item keeps its body.
BODIES = ("payload", "data")

LISTS = {
    **dict.fromkeys(("entities_observed", "entities_detected", "entities", "observations", "enriched"), "entity"),
    **dict.fromkeys(("proposed_node", "candidate_entity"), "entity"),
    **dict.fromkeys(("relationships_observed", "relationships_detected", "relationships"), "relationship"),
    **dict.fromkeys(("preferences_observed", "preferences_detected", "preferences"), "preference"),
}
# Inside an entity, these lists are about that entity.
OWN_LISTS = ("relationships", "preferences")
# Lists whose bare strings are more often remarks than names.
REMARKS = ("observations",)
# What producers write in place of a value.
NOTHING = frozenset(("", "-", "?", "n/a", "none", "null", "tbd", "unknown"))

# An envelope
SKILL = ("skill_name", "skill", "skill_id", "source_skill", "source_system")
SKILL_PREFIXES = ("ocas-", "hermes-")
RUN = ("run_id",)
SIGNAL_ID = ("signal_id", "id")
JOURNAL_TYPE = ("journal_type", "source_journal_type")
SEEN_AT = (
    *("timestamp", "ts", "time", "run_time", "created_at", "emitted_at", "started_at", "timestamp_start"),
    *("observed_at", "timestamp_end", "completed_at", "date"),
)
# On an item, or inside a journal that has said them, the other spellings describe the thing seen.
OWN_SKILL = ("source_skill",)
OWN_SEEN_AT = ("timestamp", "ts", "emitted_at", "observed_at")
# Further fields of a signal's wrapper that say how it travelled, and not what was seen.
TRANSPORT = ("source_type", "signal_type", "status")
HEADERS = ("run_identity", "provenance")
CONFIDENCE = {"high": 3, "very high": 3, "certain": 3, "med": 2, "medium": 2, "moderate": 2, "low": 1, "very low": 1}
RELEVANCE = {
    "user": "user",
    "agent_only": "agent_only",
    "agent": "agent_only",
    "system": "system",
    "unknown": "unknown",
}

# An entity
NAME = ("name", "label", "entity", "entity_name", "full_name", "display_name", "entity_id", "title", "description")
NAME_PARTS = (("first_name", "given_name", "name_given"), ("last_name", "family_name", "name_family"))
BOOKING = ("service", "venue")
TYPE = ("type", "entity_type", "proposed_type", "concept_type", "thing_type", "place_type", "node_type")
TYPES = {
    **dict.fromkeys(("person", "people", "human", "contact"), "Person"),
    **dict.fromkeys(("ai", "agent"), "AI"),
    **dict.fromkeys(("organization", "organisation", "org", "company"), "Organization"),
    **dict.fromkeys(("event", "appointment", "meeting", "booking"), "Event"),
    "action": "Action",
    **dict.fromkeys(("idea", "topic"), "Idea"),
}
# These say only which table, so they yield to a word of TYPES that belongs to the same table.
BROAD_TYPES = {
    "entity": "Person",
    **dict.fromkeys(("place", "location", "venue", "city", "restaurant"), "Place"),
    "concept": "Idea",
    "thing": "Thing",
}
IDENTIFIER_LISTS = ("identifiers", "resolved_handles", "handles")
IDENTIFIERS = {
    **dict.fromkeys(("email", "emails", "email_address", "e_mail"), "email"),
    **dict.fromkeys(("phone", "phones", "phone_number", "mobile", "tel"), "phone"),
    **dict.fromkeys(("url", "website"), "url"),
    **dict.fromkeys(("handle", "username"), "handle"),
    **dict.fromkeys(("external_id", "file_id", "booking_id"), "external_id"),
    "employee_id": "employee_id",
}
# Keys in a map of identifiers that many things share.
NOT_IDENTIFIERS = (
    "type",
    "name",
    "label",
    "source",
    "platform",
    "confidence",
    "value",
    "verified",
    "status",
    "note",
    "notes",
)
ATTRIBUTES = {
    **dict.fromkeys(("org", "organization", "employer", "company"), "org"),
    **dict.fromkeys(("city", "location_city", "location"), "city"),
    **dict.fromkeys(("birth_date", "date_of_birth", "birthday", "dob"), "birth_date"),
    "occupation": "occupation",
    "address": "address",
}
COORDINATES = ("coordinates", "location", "geo")
LATITUDE, LONGITUDE = ("lat", "latitude"), ("lng", "lon", "longitude")
EVENT_TIME = ("event_time", "datetime")
EVENT_START = ("start_time", "start", "date", "valid_from")

# A relationship. SUBJECT and OBJECT are in pairs, and a whole pair wins.
SUBJECT = ("source", "subject", "source_id", "from")
SUBJECT_TYPE = ("subject_type",)
PREDICATE = ("relationship_type", "predicate", "relationship", "relation", "type")
OBJECT = ("target", "object", "target_id", "to")
OBJECT_TYPE = ("object_type", "target_type")
VALID_FROM = (
    *("valid_from", "validFrom", "start_date", "startDate", "since", "start", "started", "started_on", "start_year"),
    *("from_date", "date_from", "effective_from", "began"),
)
VALID_UNTIL = (
    *("valid_until", "validUntil", "valid_to", "validTo", "valid_through", "end_date", "endDate", "until", "till"),
    *("end", "ended", "ended_at", "ended_on", "end_year", "to_date", "date_to", "effective_until", "effective_to"),
    *("expires", "expires_at", "expired_at", "invalid_at", "left_at", "left_on"),
)
NO_END = ("present", "now", "current", "ongoing", "never", "no", "false")
# Going to a meeting stays true when the meeting is over, so there these say only when it was.
OCCASION_TIMES = ("start", "start_date", "startDate", "end", "end_date", "endDate", "ended_at")

# A preference
PREFERENCE = ("preference", "value", "name")
PREFERENCE_DOMAIN = ("domain", "category")
PREFERENCE_HOLDER = ("subject", "person", "entity")
VALENCE = ("valence", "sentiment", "polarity")
NEGATIVE = ("negative", "neg", "dislike", "dislikes", "disliked", "avoid", "avoids", "hate", "hates", "false", "no")
NEUTRAL = ("neutral", "mixed", "indifferent")

# An action
INTENT = ("side_effect_intent",)
EXECUTED = ("true", "1", "yes")
