"""A copy adds nothing, and a collision loses nothing."""

import json

import pytest

ADA = {"name": "Ada Quill", "type": "Person"}
NOON = "2026-04-01T12:00:00Z"
SIGNAL = {"id": "sig_1", "source_skill": "ocas-sift", "timestamp": NOON, "payload": ADA}
INTAKE = "db/ocas-elephas/intake/sig_1.signal.json"
LOG = "journals/ocas-sift/action.jsonl"


@pytest.mark.parametrize("header", [{"run_id": "r1"}, {"ts": NOON}, {"run_id": "r1", "ts": NOON}])
def test_the_same_item_of_a_run_in_two_files_is_one_signal(read, header):
    copy = read(header | {"decision": {"entities_observed": [ADA]}}, "journals/sift/2026-04-02/copy.json")
    assert len(copy.ids | read(header | {"entities": [ADA]}).ids) == 1


@pytest.mark.parametrize(
    ("journal", "sent"),
    [
        ({"signal": SIGNAL}, SIGNAL),
        ({"entities": [SIGNAL | {"source_type": "journal"}]}, SIGNAL | {"source_type": "intake", "status": "active"}),
        ({"entities": [ADA | {"signal_id": "sig_1", "timestamp": NOON}]}, SIGNAL),
        ({"ts": NOON, "entities": [ADA]}, SIGNAL | {"run_id": "r1"}),
    ],
)
def test_a_signal_sent_through_journal_and_intake_is_one(read, journal, sent):
    (signal,) = read({"run_id": "r1", "ts": "2026-04-01T11:00:00Z"} | journal).signals
    assert (read(sent, INTAKE).ids, signal.run_id) == ({signal.id}, "r1")


@pytest.mark.parametrize(
    "change",
    [
        {"payload": ADA | {"name": "Omar"}},
        {"timestamp": "2026-04-02T12:00:00Z"},
        {"source_skill": "ocas-look"},
        {"confidence": "high"},
        {"user_relevance": "agent_only"},
        {"email": "ada@quill.example"},
    ],
)
def test_different_signals_with_one_id_and_file_name_are_both_kept(read, change):
    assert len(read(SIGNAL, INTAKE).ids | read(SIGNAL | change, INTAKE).ids) == 2


def test_an_entitys_id_or_an_unfilled_template_is_not_a_run(read):
    assert read({"signal": ADA | {"id": "ada"}}).signals[0].run_id is None
    assert read(SIGNAL | {"id": "sig_{uuid7}"}, INTAKE).signals[0].run_id is None


def test_an_action_executed_in_different_runs_gives_a_signal_each(read):
    action = {"action": {"side_effect_intent": "send_email", "side_effect_executed": True}}
    results = [read(action | {"run_id": run, "ts": NOON}) for run in ("r1", "r2")]
    results += [read(action, f"journals/2026-04-01/cg_{group}/champion.json") for group in (1, 2)]
    assert len(set().union(*[result.ids for result in results])) == 4
    assert results[0].entities == [{"type": "Action", "name": "send_email"}]


def test_a_challengers_signals_count_for_nothing_and_hide_none_of_the_champions(read):
    journal = {"run_id": "r1", "entities": [ADA]}
    (champion,) = read(journal, "journals/sift/2026-04-01/cg_1/champion.json").signals
    (by_path,) = read(journal, "journals/sift/2026-04-01/cg_1/challenger.json").signals
    (by_role,) = read(journal | {"run_identity": {"role": "Challenger"}}).signals
    assert (champion.counts, by_path.counts, by_role.counts) == (1, 0, 0)
    assert champion.id != by_path.id


def test_a_log_read_at_every_length_gives_each_entry_once(read):
    entries = [{"ts": NOON, "entities": [ADA]}, {"ts": "2026-04-02T12:00:00Z", "entities": [ADA]}, {"entities": [ADA]}]
    log = f"{json.dumps(entries[0])}\r\n\n{json.dumps(entries[1], indent=1)}\n{json.dumps(entries[2])}\n"
    whole = read(log, LOG)
    assert (len(whole.ids), whole.error) == (3, None)
    assert set().union(*[read(log[:length], LOG).ids for length in range(len(log))]) == whole.ids


def test_a_bad_line_of_a_log_costs_only_itself(read):
    lines = [
        b'{"entities": ["A"]}',
        b"Traceback",
        b'{"entities": ["Cu',
        b'{"entities": ["\xff"]}',
        b'{"entities": ["B"]}',
    ]
    result = read(b"\n".join(lines), LOG)
    assert result.names == ["A", "B"]
    assert result.error == "not JSON: Expecting value at line 2, column 1 (and 2 more)"
