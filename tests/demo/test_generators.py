import json
from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from benchmarks.generators.history import Skew, write_history
from benchmarks.generators.typos import write_registry
from elephas_dagster.common.paths import Root
from elephas_dagster.demo import DEMO_PERSON, write_demo
from elephas_dagster.errors import ElephasError
from elephas_dagster.ingest.journals.reader import Source, read_file
from elephas_dagster.ingest.scan import journal_folders
from elephas_dagster.model.ontology import OBJECT, SUBJECT
from elephas_dagster.model.predicates import PREDICATES

NOW = datetime(2026, 3, 17, 9, 30, tzinfo=UTC)
SEEDED = {
    "history": lambda root, seed: write_history(root, journals=300, days=20, seed=seed, end=NOW, skew=Skew(0.2, 3, 3)),
    "registry": lambda root, seed: write_registry(root, people=80, seed=seed),
}


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*.json")}


def read_all(root):
    """The signals and records under a root, of which nothing may be unreadable."""
    signals, records = [], {}
    for folder in journal_folders(Root(root), lambda *_: False):
        for name, size, time in folder.files:
            source = Source(f"{folder.path}/{name}", "journal", size, time)
            reading = read_file(str(root), source, UTC, PREDICATES)
            assert (reading.error, reading.skipped) == (None, {}), source.path
            signals += reading.signals
            records |= {key: json.loads(body) for key, body in reading.records.items()}
    return signals, records


@pytest.mark.parametrize("kind", SEEDED)
def test_the_seed_decides_everything(tmp_path, kind):
    first, again, other = (SEEDED[kind](tmp_path / name, seed) for name, seed in (("a", 1), ("b", 1), ("c", 2)))
    assert first == again != other
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("kind", SEEDED)
def test_truth_covers_every_sighting_once(tmp_path, kind):
    truth = SEEDED[kind](tmp_path, 3)
    signals, records = read_all(tmp_path)
    numbers = [
        json.loads(signal.payload)["sighting"]
        for signal in signals
        for end, bit in ((signal.subject, SUBJECT), (signal.object, OBJECT))
        if signal.supports & bit and records[end]["type"] == "Person" and not records[end].get("owner")
    ]
    assert len(numbers) > 100
    assert sorted(numbers) == list(range(len(truth.sightings)))


def test_a_history_has_the_size_skew_moves_and_habits_asked_for(tmp_path):
    truth = write_history(tmp_path, journals=1000, days=90, end=NOW, skew=Skew(hub_share=0.3, namesakes=20))
    signals, _ = read_all(tmp_path)
    with_hub = {signal.run_id for signal in signals if truth.person_of(json.loads(signal.payload)) == 0}
    assert len(contents(tmp_path)) == 1000
    assert 250 < len(with_hub) < 400
    assert Counter(truth.names).most_common(1)[0][1] >= 20
    assert any(len(homes) == 2 and homes[0].since < homes[1].since for homes in truth.homes.values())
    assert len(truth.habits) == 2
    for habit, times in truth.habits.items():
        assert min((later - earlier).days for earlier, later in pairwise(times)) == habit.every_days


def test_an_impossible_history_is_refused(tmp_path):
    with pytest.raises(ElephasError, match="hub_share"):
        write_history(tmp_path, journals=10, skew=Skew(hub_share=2))


def test_the_demo_tells_its_story_up_to_now(tmp_path):
    write_demo(tmp_path / "a", NOW)
    write_demo(tmp_path / "b", NOW)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert 150 <= len(contents(tmp_path / "a")) <= 300
    signals, records = read_all(tmp_path / "a")
    assert max(datetime.fromisoformat(signal.seen_at) for signal in signals) == NOW

    links = defaultdict(list)
    for signal in sorted(signals, key=lambda signal: signal.seen_at):
        if signal.object:
            links[records[signal.subject]["name"], signal.predicate].append(records[signal.object]["name"])
    assert links[DEMO_PERSON, "lives_in"] == ["Portland", "Seattle"]
    assert links["Tessa Quinn", "attended"].count("Pottery class") >= 8
    shared = [who for (who, _), others in links.items() if {"Priya Raman", "Naomi Tanaka"} <= set(others)]
    assert len(shared) >= 3
