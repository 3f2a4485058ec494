"""Where observations lie, and how each part of one is spelled."""

import json

import pytest

from elephas_dagster.model.ontology import HIGH, LOW, MED

ADA = {"name": "Ada Quill", "type": "Person"}
OMAR = {"name": "Omar Vance", "type": "Person"}
LISTED = {"entities_observed": [ADA]}
KNOWS = {"source": "Ada Quill", "type": "knows", "target": "Omar Vance"}
INTAKE = "db/ocas-elephas/intake/s.signal.json"


@pytest.mark.parametrize(
    "journal",
    [
        LISTED,
        [[LISTED]],
        [ADA],
        *[{key: LISTED} for key in ("decision", "payload", "action", "signal", "output")],
        *[{key: [ADA]} for key in ("entities_detected", "entities", "observations", "enriched", "signals")],
        *[{key: ADA} for key in ("signal", "proposed_node", "candidate_entity", "entities_observed", "payload")],
        *[{"entities": [body]} for body in ({"payload": ADA}, {"data": ADA}, {"payload": {"data": ADA}})],
        {"decision": {"payload": json.dumps(LISTED)}},
        {"decisions": ["nothing to do", {"payload": LISTED}]},
        {"content": {"decision": LISTED}, "decision": "all is well"},
        {"signal": json.dumps({"entities": [ADA]})},
        {"signal": {"description": "One new contact", "entities": [ADA]}},
        {"observations": [{"proposed_node": ADA}]},
        {"entities": [{"label": "Ada Quill", "type": "Person", "decision": {"keep": True}}]},
        {"entities": {"people": ["Ada Quill"]}},
        {"entities": {"Ada Quill": "Person"}},
        {"entities": ["Entity/Person/Ada Quill"]},
        {**LISTED, "decision": {"payload": LISTED}},
    ],
)
def test_an_entity_is_found_wherever_it_lies(read, journal):
    result = read(journal)
    assert (result.entities, result.skipped, result.error) == ([ADA], {}, None)


@pytest.mark.parametrize(
    ("item", "name"),
    [
        *[({key: "Elm"}, "Elm") for key in ("name", "label", "entity", "entity_id", "description")],
        ({"entity_id": "Entity/AI/maker/some-model"}, "maker/some-model"),
        ({"entity": "Entity/Person", "description": "Ada"}, "Ada"),
        ({"first_name": "Ada", "last_name": "Quill", "title": "CEO"}, "Ada Quill"),
        ({"service": "Massage", "venue": {"name": "Elm Spa"}}, "Massage at Elm Spa"),
        ({"name": " Ada\x00\nQuill\ud800"}, "Ada Quill\ufffd"),
        ({"name": "\x1b[32mAda\x1b[0m"}, "Ada"),
        ({"name": "{name}"}, "{name}"),
        ({"name": "package.json"}, "package.json"),
        ("7 Eleven", "7 Eleven"),
    ],
)
def test_names_are_read_in_every_spelling(read, item, name):
    assert read({"entities": [item]}).names == [name]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": "ORGANIZATION"}, "Organization"),
        ({"entity_type": "concept/event"}, "Event"),
        ({"proposed_type": "Entity", "thing_type": "Person"}, "Person"),
        ({"proposed_type": "Concept", "thing_type": "Event"}, "Event"),
        ({"concept_type": "Idea"}, "Idea"),
        ({"type": "entity", "entity_type": "Place"}, "Place"),
        ({"type": "Event", "place_type": "venue"}, "Event"),
        ({"type": "Thing/Booking"}, "Thing"),
        ({"type": "Place", "data": {"type": "spa"}}, "Place"),
        ({"email": "x@x.example"}, "Person"),
        ({"name": "Mail from x@x.example"}, "Thing"),
    ],
)
def test_types_are_read_bare_or_compound(read, fields, expected):
    assert read({"entities": [{"name": "X", **fields}]}).entities[0]["type"] == expected


EMAIL = ["email", "ada@quill.example"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"identifiers": [{"type": "Email", "value": EMAIL[1]}]}, [EMAIL]),
        ({"identifiers": [{"type": "email", "address": EMAIL[1]}]}, [EMAIL]),
        ({"identifiers": {"email": EMAIL[1], "source": "mail", "phone": "unknown"}}, [EMAIL]),
        ({"identifiers": [{"type": "email"}, {"type": "email", "value": None}]}, []),
        ({"identifiers": [EMAIL[1], "+1 415 555 0100"]}, [EMAIL, ["phone", "+1 415 555 0100"]]),
        ({"identifiers": [{"type": "weave:person_id", "value": 7}]}, [["weave:person_id", "7"]]),
        ({"identifiers": [{"type": "handle", "platform": "GitHub", "value": "aq"}]}, [["handle", "github:aq"]]),
        ({"resolved_handles": {"github": "aq", "email": EMAIL[1]}}, [EMAIL, ["handle", "github:aq"]]),
        ({"email": "b@b.example", "metadata": json.dumps({"email": EMAIL[1]})}, [EMAIL, ["email", "b@b.example"]]),
        ({"name": f"Ada Quill <{EMAIL[1]}>"}, [EMAIL]),
    ],
)
def test_only_what_identifies_is_an_identifier(read, fields, expected):
    (entity,) = read({"entities": [ADA | fields]}).entities
    assert (entity["name"], entity.get("identifiers", [])) == ("Ada Quill", expected)


def test_attributes_are_read_from_the_item_and_its_metadata(read):
    fields = {"org": {"name": "Acme"}, "location": {"city": "Lyon", "lat": 45.7, "lng": "4.8"}, "aliases": "Addie"}
    fields |= {"occupation": "n/a", "metadata": {"birth_date": "1990-01-02", "address": "1 Elm St"}}
    assert read({"entities": [ADA | fields]}).entities == [
        ADA
        | {"org": "Acme", "city": "Lyon", "coordinates": [45.7, 4.8], "aliases": ["Addie"]}
        | {"birth_date": "1990-01-02", "address": "1 Elm St"}
    ]


def test_the_payload_keeps_every_field(read):
    body = ADA | {"id": "p1", "odd": [1, {"x": None}], "big": 10**30}
    (signal,) = read({"id": "s1", "note": "outer", "payload": body}, INTAKE).signals
    assert json.loads(signal.payload) == body | {"note": "outer", "envelope": {"id": "s1"}}


@pytest.mark.parametrize(
    "journal",
    [
        {"relationships_observed": [KNOWS]},
        {"relationships": [{"subject": "Ada Quill", "predicate": "Knows", "object": "Omar Vance", "source": "mail"}]},
        {"relationships": [["Ada Quill", "knows", "Omar Vance"]]},
        {"observations": [KNOWS, ADA]},
        {"signal": {"payload": KNOWS}},
        {
            "entities": [ADA | {"id": "p1"}, OMAR | {"entity_id": "p2"}],
            "relationships": [{"source_id": "p1", "relationship_type": "knows", "target_id": "p2"}],
        },
        {"entities": [ADA | {"relationships": [{"target": "Omar Vance", "type": "knows", "source": "mail"}]}]},
        {"entities": [OMAR | {"relationships": [KNOWS]}]},
        {"entities": ["Ada Quill", "Omar Vance"], "relationships": [KNOWS]},
    ],
)
def test_a_relationship_is_read_in_every_spelling(read, journal):
    result = read(journal)
    assert result.links == [("Ada Quill", "knows", "Omar Vance")]
    assert [record["type"] for record in result.records.values()] == ["Person", "Person"]


def test_the_same_words_inside_two_entities_are_two_relationships_as_sure_as_each(read):
    inner = {"relationships": [{"type": "lives_in", "target": "Lyon"}]}
    result = read({"entities": [ADA | inner | {"confidence": "high"}, OMAR | inner]})
    assert result.links == [("Ada Quill", "lives_in", "Lyon"), ("Omar Vance", "lives_in", "Lyon")]
    assert [signal.confidence for signal in result.signals[2:]] == [HIGH, LOW]


def test_namesakes_in_one_journal_are_told_apart_by_time_or_not_at_all(read):
    events = [{"name": "Standup", "type": "Event", "event_time": f"2026-04-0{day}"} for day in (1, 2)]
    attended = {"source": "Ada", "type": "attended", "target": "Standup"}
    result = read({"entities": events, "relationships": [attended | {"event_time": "2026-04-02"}, attended]})
    first, second, dated, undated = result.signals
    assert dated.object == second.subject
    assert undated.object not in (first.subject, second.subject)


@pytest.mark.parametrize(
    ("item", "link"),
    [
        ({"preference": "window seats", "domain": "travel"}, ("owner", "prefers", "window seats")),
        ({"category": "food", "value": "olives", "valence": "Strongly negative"}, ("owner", "dislikes", "olives")),
        ({"category": "food", "value": "olives", "valence": -0.7}, ("owner", "dislikes", "olives")),
        ({"category": "food", "value": "olives", "valence": "neutral"}, ("owner", "neutral_about", "olives")),
        ({"preference": "dark mode", "value": False}, ("owner", "dislikes", "dark mode")),
        ({"preference": "seat", "value": "aisle"}, ("owner", "prefers", "seat: aisle")),
        ({"subject": "Ada", "preference": "tea"}, ("Ada", "prefers", "tea")),
        ("tea", ("owner", "prefers", "tea")),
    ],
)
def test_a_preference_is_the_owners_unless_it_has_a_subject(read, item, link):
    assert read({"preferences_observed": [item]}).links == [link]


def test_a_preference_inside_a_person_is_theirs_and_inside_a_place_the_owners(read):
    items = [ADA | {"preferences": ["tea"]}, {"name": "Elm", "type": "Place", "preferences": ["patio"]}]
    assert read({"entities": items}).links == [("Ada Quill", "prefers", "tea"), ("owner", "prefers", "patio")]


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ({}, {}, LOW),
        ({"journal_type": "research"}, {}, MED),
        ({"confidence": "HIGH"}, {}, HIGH),
        ({"confidence": "high"}, {"confidence": 0}, LOW),
        *[({}, {"confidence": stated}, MED) for stated in ("Medium.", "med", 0.5, "0,79", "60%")],
        ({}, {"confidence": 0.8}, HIGH),
        ({"journal_type": "research"}, {"confidence": float("nan")}, MED),
        ({}, {"confidence": 1e9}, LOW),
    ],
)
def test_confidence_is_the_items_else_its_envelopes(read, outer, inner, expected):
    journal = outer | {"decision": {"confidence": 1.0, "payload": {"entities": [ADA | inner]}}}
    assert read(journal).signals[0].confidence == expected


def test_relevance_is_the_items_else_its_envelopes(read):
    result = read({"user_relevance": "Agent-Only", "entities": [ADA, OMAR | {"user_relevance": "user"}]})
    assert [signal.relevance for signal in result.signals] == ["agent_only", "user"]


@pytest.mark.parametrize(
    "header",
    [
        *[{key: "2026-04-02T12:00:00Z"} for key in ("timestamp", "ts", "time", "run_time", "created_at")],
        *[{"run_identity": {key: 1775131200}} for key in ("emitted_at", "started_at", "timestamp_start")],
        {"provenance": {"observed_at": "2026-04-02 05:00"}},
    ],
)
def test_the_time_seen_is_read_in_every_spelling(read, header):
    assert read(header | LISTED).signals[0].seen_at == "2026-04-02T12:00:00+00:00"


@pytest.mark.parametrize("path", ["journals/scout/2026-04-01/r.json", "journals/hermes-scout/2026-04-01.json"])
def test_the_path_gives_the_skill_and_day_that_a_journal_omits(read, path):
    (signal,) = read(LISTED, path).signals
    assert (signal.skill, signal.seen_at) == ("ocas-scout", "2026-04-01T07:00:00+00:00")


@pytest.mark.parametrize(
    "header",
    [
        *[{key: "Hermes_Scout"} for key in ("skill_name", "skill", "skill_id", "source_skill")],
        {"provenance": {"source_system": "scout"}},
    ],
)
def test_the_skill_is_read_in_every_spelling(read, header):
    assert read(header | LISTED).signals[0].skill == "ocas-scout"


def test_words_about_the_thing_seen_do_not_change_who_saw_it_or_when(read):
    item = ADA | {"created_at": "2001-01-01", "provenance": {"source_system": "linkedin"}}
    payload = {"skill": "ocas-built", "time": "2030-01-01", "entities": [item]}
    (signal,) = read({"skill": "forge", "ts": "2026-04-02T12:00:00Z", "payload": payload}).signals
    assert (signal.skill, signal.day) == ("ocas-forge", "2026-04-02")


def test_validity_may_be_a_year_a_month_or_open(read):
    links = [KNOWS | {"valid_from": 2019, "valid_until": end} for end in ("2021-03", "present", "9999-12-31")]
    assert [(s.valid_from[:10], s.valid_until) for s in read({"relationships": links}).signals] == [
        ("2019-01-01", "2021-03-01T08:00:00+00:00"),
        ("2019-01-01", None),
        ("2019-01-01", None),
    ]


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"entities": [{"name": "gaps", "type": "system", "count": 4}]}, "a counter in place of an entity"),
        ({"entities": [{"name": "ocas-sift/2026-04-01/r.json"}]}, "a journal's path in place of a name"),
        ({"entities": {"type": "Person"}}, "an entity with no name"),
        ({"entities": [{"decision": {"keep": True}}]}, "an entity with no name"),
        ({"entities": 3}, "a count in place of a list"),
        ({"entities": '[{"name": "Om'}, "broken JSON in a string"),
        ({"observations": ["No new mail"]}, "a sentence in place of an object"),
        ({"relationships": [{"type": "x", "count": 2}]}, "a relationship with a missing end"),
        ({"relationships": [KNOWS | {"target": "unknown"}]}, "a relationship with a missing end"),
        ({"relationships": [KNOWS | {"valid_until": "last year"}]}, "a relationship whose end cannot be read"),
        ({"relationships": [KNOWS | {"type": "lives_in", "event_time": "once"}]}, "a change whose time cannot be read"),
        ({"people_met": [OMAR]}, "items under the unknown key 'people_met'"),
    ],
)
def test_a_bad_item_is_counted_and_costs_the_others_nothing(read, more, reason):
    result = read(more | LISTED)
    assert (list(result.records.values()), result.skipped) == ([ADA], {reason: 1})


@pytest.mark.parametrize(
    "journal",
    [
        {"timestamp": "01/02/2026", **LISTED},
        {"entities": [ADA | {"confidence": "probable"}]},
        {"entities": [{"name": "Dentist", "type": "Event", "event_time": "next Tuesday"}]},
        {"relationships": [KNOWS | {"valid_from": "childhood"}]},
    ],
)
def test_an_item_with_a_detail_that_cannot_be_read_is_kept_and_counted(read, journal):
    result = read(journal)
    assert len(result.signals) == 1
    assert [reason.endswith("(the item is kept)") for reason in result.skipped] == [True]


@pytest.mark.parametrize(
    "journal",
    [
        *[{"entities_observed": nothing} for nothing in (0, "0", None, [], {}, "none", "[]", [None])],
        {"enriched": True, "decision": "Nothing to do", "metrics": {"entities_observed": 3}},
        {"source_skill": "sift", "payload": {"entities_observed": []}},
        {"name": "nightly", "type": "action", "timestamp": "ISO 8601"},
        {"action": {"side_effect_intent": "send", "side_effect_executed": False}},
        {"skill_name": "ocas-elephas", "action": {"side_effect_intent": "write", "side_effect_executed": True}},
    ],
)
def test_a_run_that_saw_nothing_is_no_news(read, journal):
    result = read(journal)
    assert (result.signals, result.skipped, result.error) == ([], {}, None)


def test_an_intake_file_with_no_signal_is_an_error(read):
    template = {"signal_id": "sig_{hash}", "timestamp": "ISO 8601", "payload": {"type": "Person|Place", "data": {}}}
    assert read(template, INTAKE).error == "a signal with no entity, relationship or preference"
