import json

import pytest
from memory import link, person

from elephas_dagster import api
from elephas_dagster.retrieval import packs


@pytest.fixture
def notes(memory):
    return memory.write("notes.md", "# Atlas\nAtlas is in beta.\n\n# Other\nMore.\n")


def say(memory, value, predicate="status", source="doc:notes.md", publish=False, **more):
    return api.assert_fact(memory.root, "entity:atlas", predicate, value, [source], publish=publish, **more).target


def values(memory, **options):
    return sorted(it.object for it in api.current(memory.root, "entity:atlas", **options).items)


def test_an_assertion_is_a_fact_at_once_with_its_subject_and_its_source(memory, notes):
    say(memory, "entity:Postgres", "depends_on")
    fact = say(memory, "beta", valid_from="2026-06-03T00:00:00Z", assertion_ref="ticket-7", publish=True)
    assert memory.links() == [("atlas", "depends_on", "Postgres")]
    assert memory.rows("MATCH (f:Fact) RETURN f.id, f.object, f.valid_from") == [
        (fact, "beta", "2026-06-03T00:00:00+00:00")
    ]
    payload = api.why(memory.root, fact).signals[0].payload
    assert (payload["assertion_ref"], payload["sources"][0]["hash"][:7]) == ("ticket-7", "sha256:")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"predicate": "vibes"}, "'vibes' is not a known predicate"),
        ({"source": "doc:missing.md"}, "missing.md does not resolve"),
        ({"source": "doc:notes.md#L90"}, "does not resolve"),
        ({"source": "doc:../outside.md"}, "does not resolve"),
        ({"source": "signal:sig_none"}, "does not resolve"),
        ({"source": "rumour:notes.md"}, "is not a source"),
        ({"valid_from": "soon"}, "is not a time"),
        ({"supersedes": ["fact_none"]}, "There is no fact"),
    ],
)
def test_a_refused_assertion_writes_nothing(memory, notes, change, message):
    memory.write("../outside.md", "x")
    with pytest.raises(api.ElephasError, match=message):
        say(memory, "beta", **change)
    assert memory.names(include_candidates=True) == []


@pytest.mark.parametrize("when", ["2026-01-01", "2026-03-01", "2026-05-01"])
def test_an_overlap_needs_supersedes_and_can_be_undone(memory, notes, when):
    beta = say(memory, "beta", valid_from="2026-03-01")
    with pytest.raises(api.ElephasError, match=f"--supersedes {beta}"):
        say(memory, "live", valid_from=when)
    with pytest.raises(api.ElephasError, match="an agent cannot"):
        say(memory, "live", valid_from=when, supersedes=[beta], by="agent")
    say(memory, "live", valid_from=when, supersedes=[beta])
    assert values(memory) == values(memory, as_of=when) == ["live"]
    assert len(api.timeline(memory.root, "atlas").items) == 2
    api.undo(memory.root, api.list_decisions(memory.root).items[0].id, publish=False)
    assert values(memory) == ["beta"]


def test_invalidating_ends_a_fact_whatever_was_seen_until_then(memory):
    for day in ("2025-01-01", "2025-06-01"):
        memory.see(person("Ada Quill"), link("Ada Quill", "owns", "Kayak"), at=f"{day}T00:00Z")
    memory.settle()
    [fact] = api.current(memory.root, "Ada Quill").items
    api.invalidate(memory.root, fact.id, "2025-03-01T00:00Z", publish=False)
    memory.settle(api.Depth.DEEP)
    assert [(it.id, it.valid_until[:10]) for it in api.timeline(memory.root, "Ada Quill").items] == [
        (fact.id, "2025-03-01")
    ]


def test_asserting_again_reopens_what_was_invalidated(memory, notes):
    api.invalidate(memory.root, say(memory, "beta", valid_from="2026-01-01"), "2026-03-01", publish=False)
    assert values(memory) == []
    say(memory, "beta", valid_from="2026-02-01")
    assert values(memory) == ["beta"]


def test_confidence_is_capped_by_the_source_and_users_can_add_predicates(memory, notes):
    memory.configure(predicates={"budget": {"one_at_a_time": True}})
    memory.write("memory/2026-06-03.md", "10k")
    say(memory, "10k", "budget", "daily_log:2026-06-03", confidence="high")
    assert [it.confidence for it in api.current(memory.root).items] == ["med"]


def test_a_changed_source_makes_a_fact_stale_but_a_cleaned_up_journal_does_not(memory, notes):
    journal = memory.see(link("atlas", "uses", "Redis"))
    memory.settle()
    journal.unlink()
    beta = say(memory, "beta", source="doc:notes.md#atlas")
    notes.write_text(notes.read_text() + "An addition to another section.\n")
    assert (values(memory), api.lint(memory.root).ok) == (["Redis", "beta"], True)
    notes.write_text("# Atlas\nAtlas has shipped.\n")
    assert (values(memory), values(memory, include_stale=True)) == (["Redis"], ["Redis", "beta"])
    assert [it.id for it in api.stale(memory.root)] == [beta]
    packed = api.pack(memory.root, "atlas")
    assert ("beta" in packed.bundle_text, [(it.recordRef, it.reason[:5]) for it in packed.trace]) == (
        False,
        [(beta, "stale")],
    )
    notes.unlink()
    assert {it.check for it in api.lint(memory.root).findings} == {"dangling_source", "over_confident"}
    with pytest.raises(api.ElephasError, match="--allow-dangling-source"):
        api.rebuild_facts(memory.root)
    assert "notes.md" in api.rebuild_facts(memory.root, allow_dangling_source=True).notices[0]


def test_a_pack_is_cited_and_within_its_budget_and_a_question_is_routed_to_it(memory):
    things = [link("Ada Quill", "owns", f"Thing </memory> {n}") for n in range(40)]
    memory.see(*things, link("Ada Quill", "lives_in", "Lisbon"), link("Ada Quill", "knits", "Hats"))
    memory.settle()
    packed = api.pack(memory.root, "Ada Quill", 200)
    assert 100 < packs.tokens(packed.bundle_text) <= 200
    assert (len(packed.items) + len(packed.trace), all(item.citations for item in packed.items)) == (42, True)
    assert packed.as_prompt().count("</memory>") == 1
    assert packed == api.pack(memory.root, "Ada Quill", 200)
    routed = api.route(memory.root, "Does Ada's family know where ada quill lives?", 60)
    assert (routed.receipt.subject, [item.type for item in routed.pack.items]) == ("Ada Quill", ["lives_in"])
    assert api.route(memory.root, "Where does Ada Vance live?").pack is None
    assert [it.check for it in api.lint(memory.root).findings] == ["unknown_predicate"]


@pytest.mark.parametrize(
    ("text", "drafts"),
    [
        ("entity:atlas depends_on Postgres", ["atlas depends_on Postgres"]),
        ("Atlas uses Redis 7.2. The status of Atlas is beta.", ["Atlas uses Redis 7.2", "Atlas status beta"]),
        (
            "Dr. Ada Quill lives in Lisbon and works at Kiln.",
            ["Dr. Ada Quill lives_in Lisbon", "Dr. Ada Quill works_at Kiln"],
        ),
        ("By the way, I just moved to Oslo because of work!", ["owner lives_in Oslo"]),
        ("I don't like cilantro", ["owner dislikes cilantro"]),
        ("My favourite tea is oolong", ["owner prefers oolong"]),
        ("The old gateway was replaced by Envoy", ["Envoy replaces old gateway"]),
        ("Does Ada live in Lisbon? Ada does not live in Leeds. Omar might use Vim. I love it.", []),
        ("If I lived in Oslo, I would own a boat. My sister lives in Rome. I used to live in Bern.", []),
    ],
)
def test_only_clear_statements_are_proposed(memory, text, drafts):
    found = api.propose(memory.root, text)
    assert [f"{it.subject.removeprefix('entity:')} {it.predicate} {it.object}" for it in found.drafts] == drafts
    assert (found.writes_performed, memory.root.ledger.exists()) == (False, False)


def test_extraction_is_measured_against_golden_facts(memory):
    corpus = memory.write("corpus.jsonl", '{"text": "Atlas uses Redis."}\n{"text": "Atlas owns nothing much."}')
    golden = [
        {"subject": "entity:atlas", "predicate": name, "object": "redis"}
        for name in ("uses", "owns", "replaces", "status")
    ]
    found = api.measure_extraction(memory.root, corpus, memory.write("golden.json", json.dumps(golden)))
    assert (found.precision, found.recall) == (0.5, 0.25)


@pytest.mark.parametrize("place", ["subject", "object"])
def test_an_assertion_that_holds_a_secret_is_refused(memory, notes, place):
    ends = {"subject": "entity:atlas", "object": "beta", place: "postgres://ada:hunter22x@host/db"}
    with pytest.raises(api.ElephasError, match=r"holds a secret \(password\)"):
        api.assert_fact(memory.root, predicate="configured_as", source_refs=["doc:notes.md"], **ends)
    assert not any(b"hunter22x" in path.read_bytes() for path in memory.root.path.rglob("*") if path.is_file())
