"""`elephas mcp` through a real client on stdio, and SKILL.md against the real command line."""

import json
import os
import re
import shlex
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import pytest
import typer
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from memory import Memory, link, person, thing

from elephas_dagster import api
from elephas_dagster.cli import application
from elephas_dagster.store.lock import write_lock

TOP = Path(__file__).parents[2]
SKILL = (TOP / "SKILL.md").read_text(encoding="utf-8")
READS = {"recall", "inject", "query", "why", "facts", "claims", "reviews"}
CHANGES = {"change_fact", "change_claim", "decide", "consolidate"}


class Agent:
    def __init__(self, memory, portal, client):
        self.memory, self.portal, self.client = memory, portal, client

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments))

    def text(self, tool, **arguments):
        result = self.start(tool, **arguments).result(60)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def __call__(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def refusal(self, tool, **arguments):
        result = self.start(tool, **arguments).result(60)
        assert result.is_error
        return result.content[0].text

    def resource(self, uri):
        return json.loads(self.portal.call(self.client.read_resource, uri).contents[0].text)


@contextmanager
def connected(memory, **environment):
    arguments = ["-m", "elephas_dagster", "mcp", "--root", str(memory.root.path)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | environment)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(memory, portal, client)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    """One server for most of these tests, each of which keeps to names of its own."""
    memory = Memory(tmp_path_factory.mktemp("mcp") / "root")
    memory.configure(recall={"model": ""}, shared_animas=["mine"])
    memory.see(
        person("Ada Quill", email="ada@quill.example", note="long " * 2000),
        person("Bo Marsh"),
        thing("Lisbon", "Place"),
        link("Ada Quill", "lives_in", "Lisbon"),
        link("Ada Quill", "knows", "Bo Marsh"),
        *[person(name, "low") for name in ("Cy Fenn", "Di Oakes", "Eli Stroud", "Flo Ibarra")],
        *[person(name) for name in ("Gus Tarn", "Hal Wick")],
    )
    memory.write("notes.md", "Atlas is in beta.")
    for anima, word in (("mine", "heron"), ("theirs", "walrus")):
        api.extract(memory.root, "message_in", f"We saw a {word} at the harbour", anima_id=anima, role="user")
    memory.run()
    with connected(memory, ELEPHAS_ANIMA_ID="mine", ELEPHAS_ACTOR="person") as agent:
        yield agent


def eventually(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never came about.")


def test_only_tools_that_read_say_so_and_none_erases(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {it.name for it in tools} == READS | CHANGES
    assert {it.name for it in tools if it.annotations.read_only_hint} == READS
    assert "erase" not in json.dumps([it.input_schema for it in tools])
    page = (TOP / "docs/agents.md").read_text(encoding="utf-8")
    assert all(it.description and f"`{it.name}`" in page for it in tools)


def test_reads_lead_from_a_name_to_its_evidence(agent):
    [hit] = agent("query", text="ada")["nodes"]
    [home] = agent("facts", subject=hit["node"]["id"], predicate="lives_in")["items"]
    assert home["object"] == "Lisbon"
    assert agent("facts", subject="Ada Quill", as_of="2001-01-01") == {"items": [], "total": 0}
    assert agent("why", target=home["id"])["signals"][0]["skill"] == "ocas-weave"
    assert [it["name"] for it in agent("query", text="Ada Quill", relationship="knows")["steps"]] == ["Bo Marsh"]
    assert {it["name"] for it in agent("consolidate", action="traverse", text="Lisbon")["steps"]} == {
        "Ada Quill",
        "Bo Marsh",
    }
    assert agent("consolidate", action="query", text="marsh")["total"] == 1


def test_results_leave_out_what_is_empty_and_cut_what_is_long(agent):
    trail = agent.text("why", target="Ada Quill")
    assert "null" not in trail and "[]" not in trail and "more characters]" in trail and len(trail) < 5000


def test_a_claim_is_recalled_at_once_and_can_be_corrected_and_forgotten(agent):
    agent("change_claim", action="remember", topic="drink", text="My favourite drink is oolong tea")
    assert "oolong" in agent("recall", query="favourite drink")["results"][0]["text"]
    assert "oolong" in agent.text("inject", query="favourite drink")
    agent("change_claim", action="correct", topic="drink", text="My favourite drink is coffee")
    claims = [(it["text"], it["by"]) for it in agent("claims")["items"] if it["topic"] == "drink"]
    assert claims == [("My favourite drink is coffee", "agent")]
    agent("change_claim", action="forget", topic="drink")
    assert "coffee" not in agent.text("recall", query="favourite drink")


def test_a_bound_server_shows_no_event_of_another_anima(agent):
    for tool in ("recall", "inject"):
        shown = agent.text(tool, query="saw a heron or a walrus at the harbour")
        assert "saw a heron" in shown and "saw a walrus" not in shown
        assert "bound to the anima 'mine'" in agent.refusal(tool, query="walrus", anima_id="theirs")


def test_an_assertion_cites_only_files_under_the_source_root(agent):
    said = {"action": "assert", "subject": "entity:atlas", "predicate": "status", "object": "beta"}
    outside = agent.memory.write("../outside.md", "private")
    for source in (outside, "../outside.md"):
        assert "does not resolve" in agent.refusal("change_fact", **said, sources=[f"doc:{source}"])
    refusal = agent.refusal("change_fact", **said, sources=["doc:outside.md"], source_root=str(outside.parent))
    assert "takes no source_root" in refusal
    fact = agent("change_fact", **said, sources=["doc:notes.md"])["target"]
    agent("change_fact", action="invalidate", fact_id=fact)
    [ended] = agent("facts", subject="atlas", view="timeline")["items"]
    assert ended["id"] == fact and ended["valid_until"]


def test_decisions_are_an_agents_and_never_override_a_person(agent):
    api.reject(agent.memory.root, "Cy Fenn", "noise", publish=False)
    assert "an agent cannot override" in agent.refusal("decide", action="promote", target="Cy Fenn")
    assert "takes no by" in agent.refusal("decide", action="promote", target="Cy Fenn", by="person")
    merged = agent("decide", action="merge", target="Gus Tarn", other="Hal Wick")
    assert not merged["queued"] and "Hal Wick" not in agent.memory.people()
    assert agent("reviews", queue="decisions")["items"][0]["by"] == "agent"
    agent("decide", action="undo", target=merged["decision_id"])
    assert "Hal Wick" in agent.memory.people()
    assert "Flo Ibarra" in [it["text"] for it in agent("reviews", limit=20)["items"]]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("why", {"target": "Nobody Known"}, "Nobody Known"),
        ("query", {"type": "spaceship"}, "is not a type"),
        ("query", {"offset": 10**30}, "offset"),
        ("facts", {"as_of": "whenever"}, "whenever"),
        ("facts", {"view": "timeline"}, "needs `subject`"),
        ("decide", {"action": "reject", "target": "Flo Ibarra"}, "needs a reason"),
        ("consolidate", {"wait_ms": 30_001}, "30000"),
    ],
)
def test_a_refusal_is_a_tool_error_that_gives_the_cause(agent, tool, arguments, message):
    assert message in agent.refusal(tool, **arguments)


def test_a_write_is_applied_even_if_the_locks_holder_never_looks_at_the_queue(agent):
    with write_lock(agent.memory.root, "another pass"):
        outcome = agent("decide", action="promote", target="Di Oakes")
        assert outcome["queued"] and "Queued" in outcome["notices"][0]
        assert "locked by another pass" in agent.refusal("consolidate")
        assert "Di Oakes" not in agent.memory.people()
    eventually(lambda: "Di Oakes" in agent.memory.people() and not agent.memory.root.lock.read_text())


def test_a_pass_outlives_the_wait_blocks_no_call_and_applies_what_was_queued(agent):
    memory = agent.memory
    memory.see(person("Ivy Lund"))
    with closing(sqlite3.connect(memory.root.ledger)) as ledger:
        # The pass takes the lock, and then cannot write until this closes.
        ledger.execute("BEGIN IMMEDIATE")
        assert agent("consolidate", mode="deep", wait_ms=0)["state"] == "running"
        waiting = agent.start("consolidate", mode="deep", wait_ms=30_000)
        eventually(memory.root.lock.read_text)
        assert agent("decide", action="promote", target="Eli Stroud")["queued"]
        assert "deep pass is still running" in agent.refusal("consolidate")
        assert agent("consolidate", action="stats")["latest_pass"]["state"] == "running"
        assert agent("query", text="ada")["total"] == 1 and not waiting.done()
    report = json.loads(waiting.result(60).content[0].text)["report"]
    assert {"Ivy Lund", "Eli Stroud"} <= set(memory.people())
    assert report["run_id"] in [it["run_id"] for it in agent.resource("elephas://consolidation/log")["items"]]
    assert agent.resource("elephas://consolidation/stats")["latest_pass"]["state"] == "done"


def test_bad_settings_are_reported_until_they_are_mended(agent):
    settings = agent.memory.root.config.read_bytes()
    agent.memory.configure(retention={"days": "many"})
    try:
        assert "retention.days" in agent.refusal("query")
    finally:
        agent.memory.root.config.write_bytes(settings)
    assert agent("query", text="ada")["total"] == 1


def test_every_command_option_and_tool_that_the_skill_names_exists():
    assert re.match(r"---\nname: elephas\ndescription: [^\n:]{1,1024}\n---\n", SKILL)
    lines, top = re.findall(r"`elephas ([^`]+)`", SKILL), typer.main.get_command(application())
    assert len(lines) > 40
    for line in lines:
        command, words = top, shlex.split(line)
        while hasattr(command, "commands"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        assert {it for it in words if it.startswith("--")} <= {o for it in command.params for o in it.opts}, line
    assert set(re.findall(r"\| `(\w+)` \|$", SKILL, re.MULTILINE)) <= READS | CHANGES
    for dotted, line in re.findall(r"^\| `(elephas\.[\w.]+)` \| `([^`]+)`", SKILL, re.MULTILINE):
        assert line.startswith(dotted.replace(".", " "))


def test_forgotten_claims_are_not_offered(agent):
    assert "superseded" in agent.refusal("claims", status="forgotten")
    assert "superseded" in agent.refusal("recall", query="anything", status="forgotten")
