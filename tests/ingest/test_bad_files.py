"""Slips, files that cannot be read, limits, and arbitrary JSON."""

import json
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elephas_dagster import api
from elephas_dagster.common import lenient_json
from elephas_dagster.ingest import scan
from elephas_dagster.ingest.journals import reader, spellings

JOURNAL = '{"entities": [{"name": "Zoë, ]", "type": "Person"}]}'


@pytest.mark.parametrize(
    "data",
    [
        *[JOURNAL.encode(encoding) for encoding in ("utf-8-sig", "utf-16")],
        JOURNAL.replace("}]}", ",},\n],}"),
        JOURNAL.replace("{", '{"note": "two\nlines", "n": NaN, "big": 1e999, "long": ' + "9" * 5000 + ", "),
        f"{{}} {{}},\n{JOURNAL}",
        f"```json\n{JOURNAL}\n```",
        json.dumps(JOURNAL),
        '// "edited\n' + JOURNAL.replace("}]}", '}, // more\n], "url": "https://a.example"}'),
        JOURNAL.replace("{", '{"text": "\\"' + "[" * 200 + '\\\\", '),
    ],
    ids=range(9),
)
def test_slips_that_lose_nothing_are_read(read, data):
    result = read(data)
    assert (result.names, result.error) == (["Zoë, ]"], None)


def test_a_file_cut_anywhere_is_called_cut_short_and_gives_nothing(read):
    data = '{"n": -1.5e3, "ok": true, "no": null, "entities": [{"name": "Zoë \\u00e9\\"", "x": false}]}'.encode()
    for length in range(len(data)):
        result = read(data[:length])
        assert (result.signals, result.error[:9]) == ([], "cut short"), data[:length]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Initialization complete.", "not JSON: Expecting value at line 1, column 1"),
        (JOURNAL.encode("cp1252"), "not UTF-8 text at byte 26"),
        ("[" * 101 + "]" * 101, "nested deeper than the limit of 100 levels"),
        ("[" * 100_000, "nested deeper than the limit of 100 levels"),
        ('{"content":' * 60 + json.dumps('{"content":' * 60 + "0" + "}" * 60) + "}" * 60, "nested deeper"),
        ({"entities": [0] * (lenient_json.MAX_ITEMS + 1)}, "more items than the limit"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(read, data, cause):
    assert read(data).error.startswith(cause)


def test_a_file_past_the_size_limit_is_refused_unopened():
    source = reader.Source("journals/sift/absent.json", "journal", reader.MAX_BYTES + 1, 0)
    assert reader.read_file("/", source, ZoneInfo("UTC"), {}).error == "larger than the limit of 32 MB"


def test_temporary_hidden_and_our_own_files_are_not_listed(tmp_path):
    wanted = {"sift/2026-04-01/a.json", "sift/2026-04-01.json", "sift/action.jsonl", "2026-04-01/cg_1/champion.json"}
    for name in (*wanted, "sift/a.json.tmp", "sift/.a.json", "sift/.old/a.json", "ocas-elephas/2026-04-01/a.json"):
        (tmp_path / "journals" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "journals" / name).touch()
    folders = scan.journal_folders(api.Root(tmp_path), lambda *_: False)
    assert {
        f"{folder.path}/{file[0]}".removeprefix("journals/") for folder in folders for file in folder.files
    } == wanted


WORDS = sorted(
    {
        word
        for name, table in vars(spellings).items()
        if name.isupper() and isinstance(table, tuple | dict)
        for word in table
        if isinstance(word, str)
    }
    | {"metadata", "aliases", "confidence", "user_relevance", "envelope", "role", "count", "side_effect_executed"}
)
ODD = [
    *(
        "Ada",
        "Entity/Person",
        "Concept/Event",
        "lives_in",
        "status",
        "a@b.example",
        "\x00",
        "\ud800",
        "{name}",
        "a\x00:b",
    ),
    *(
        "0001-01-01",
        "0002-01-01T00:00+23:59",
        "9998-12-31",
        "9999-12-31T23:59:59-23:59",
        "2026-02-30",
        "1e400",
        "\u200b",
    ),
    *(10**30, -(2**63) - 1, 1775044800, float("nan"), float("inf")),
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=12) | st.sampled_from(ODD) | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4) | inner.map(json.dumps)
    ),
    max_leaves=8,
)


@st.composite
def mutated_journals(draw):
    person = {"name": "Ada", "type": "Person", "identifiers": [{"type": "email", "value": "a@b.example"}]}
    event = {"name": "Launch", "type": "Event", "event_time": "2026-04-01"}
    place = {"name": "Elm", "type": "Place", "coordinates": {"lat": 1, "lng": 2}}
    link = {"source": "Ada", "type": "lives_in", "target": "Elm", "valid_from": "2020-01-01", "valid_until": None}
    liking = {"category": "food", "value": "olives", "valence": "negative"}
    header, action = (
        {"run_id": "r", "skill": "sift", "ts": 1775044800},
        {"side_effect_intent": "a", "side_effect_executed": True},
    )
    payload = {"entities": [person, event, place], "relationships": [link], "preferences": [liking]}
    journal = {"run_identity": header, "confidence": "high", "decision": {"payload": payload}, "action": action}
    for _ in range(draw(st.integers(1, 5))):
        block = draw(st.sampled_from([person, event, place, link, liking, header, action, payload]))
        block[draw(st.sampled_from(sorted(block)) | st.sampled_from(WORDS))] = draw(VALUES)
    return journal


def test_no_json_breaks_the_reader_or_the_pass_after_it(read, tmp_path):
    root, texts = api.Root(tmp_path), []

    @settings(max_examples=120)
    @given(mutated_journals() | VALUES, st.sampled_from(["journals/a/b.json", "journals/a/b.jsonl", "intake/b.json"]))
    def check(value, path):
        texts.append(json.dumps(value))
        result = read(texts[-1], path)
        ends = {end for signal in result.signals for end in (signal.subject, signal.object) if end}
        assert ends == result.records.keys()
        assert all(
            isinstance(json.loads(signal.payload, parse_constant=pytest.fail), dict) for signal in result.signals
        )

    check()
    (root.journals / "sift").mkdir(parents=True)
    expected = set()
    for number, text in enumerate(texts):
        (tmp_path / (path := f"journals/sift/2026-04-01-{number}.json")).write_text(text)
        expected |= read(text, path).ids
    api.run(root)
    assert api.status(root).tables["Signal"] == len(expected) > 50


def test_words_in_a_file_do_not_pass_for_the_cause_of_its_error(memory):
    items = [{"name": "Ada Quill", "type": "Person"}]
    odd = memory.write("db/ocas-elephas/intake/odd.json", {"source_skill": "look", "entities": [], "cut short": items})
    unfinished = memory.write("db/ocas-elephas/intake/unfinished.json", JOURNAL[:-9])
    memory.settle()
    assert any("cut short" in it.cause for it in api.status(memory.root).unreadable_files.items if "odd" in it.path)
    assert (odd.exists(), unfinished.exists()) == (False, True)


def test_only_items_that_are_left_out_count_as_skipped(memory):
    item = {"name": "Ada Quill", "type": "Person"}
    memory.write("journals/look/2026-06-01/r.json", {"entities": [item | {"confidence": "purple"}], "is kept": [item]})
    assert memory.settle().counters["items_skipped"] == 1
    assert len(api.status(memory.root).skipped) == 2


def test_a_file_that_could_not_be_opened_is_left_and_read_once_it_can_be(memory, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    path = memory.write("db/ocas-elephas/intake/a.json", JOURNAL)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "open", refuse, raising=False)
        memory.settle()
    assert path.exists()
    assert (memory.settle().counters["intake_consumed"], path.exists()) == (1, False)
