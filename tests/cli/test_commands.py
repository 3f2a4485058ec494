import json
import subprocess
import sys

import pytest
from memory import Memory, link, person
from typer.testing import CliRunner

from elephas_dagster.cli import application
from elephas_dagster.store.lock import write_lock


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("cli"))
    memory.see(
        person("Zoë \x9b31m[bold]Hart", email="zoe@hart.example"), link("zoe@hart.example", "lives_in", "Lisbon")
    )
    memory.see(
        person("Omar Vance", "low"), person("Uma Rao", email="u@a.example"), person("Uma Rao", email="r@b.example")
    )
    memory.run()
    return memory


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["query", "zoe"], "Lisbon"),
        (["query", "--type", "people"], "Uma Rao"),
        (["query", "lives in", "--type", "relationship"], "Lisbon"),
        (["why", "zoe@hart.example"], "ocas-weave"),
        (["traverse", "Lisbon"], "[bold]Hart"),
        (["candidates", "list"], "Omar Vance"),
        (["identity", "reviews"], "r@b.example"),
        (["identity", "resolve", "u@a.example", "r@b.example"], "same name"),
        (["status"], "ingestion_coverage"),
        (["journal"], "elephas.run"),
    ],
)
def test_each_answer_is_a_table_or_json(filled, arguments, shown):
    for flags in ([], ["--json"]):
        result = CliRunner().invoke(application(), [*arguments, *flags, "--root", str(filled.root.path)])
        assert (result.exit_code, shown in result.stdout) == (0, True), result.output
        assert json.loads(result.stdout) if flags else "\x9b" not in result.stdout


def test_json_is_utf8_in_any_locale_and_a_refusal_is_one_message(filled):
    assert "Zoë" in filled.cli("query", "Hart", "--json", env={"LC_ALL": "C", "PYTHONUTF8": "0"}).stdout
    refused = filled.cli("why", "Nobody")
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)


def test_reading_imports_nothing_heavy(filled):
    script = f"""
import sys
from elephas_dagster import cli
cli.application(["status"])(["status", "--root", {str(filled.root.path)!r}], standalone_mode=False)
sys.exit(" ".join({{"dagster", "pandas", "pyarrow", "real_ladybug", "numpy"}} & set(sys.modules)) or 0)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_queued_decision_prints_a_command_that_takes_it_back(memory):
    memory.configure(recall={"model": None})
    memory.run()
    with write_lock(memory.root, "a pass"):
        printed = CliRunner().invoke(application(), ["remember", "I own a canoe", "--topic", "boat"]).output
        undo = printed.partition("To take it back: elephas ")[2].split()
        assert printed.startswith("Queued") and CliRunner().invoke(application(), undo).exit_code == 0
    memory.settle()
    assert memory.claims() == []
