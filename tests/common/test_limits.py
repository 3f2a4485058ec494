"""The command line, MCP, HTTP and the SDK take the same values, and refuse the same."""

from contextlib import ExitStack

import httpx
import pytest
from memory import Memory, link, person
from server.serving import TOKEN, served
from server.test_mcp import connected
from typer.testing import CliRunner

from elephas_dagster import api, sdk
from elephas_dagster.cli import application
from elephas_dagster.common import limits


class Interfaces:
    """Each method makes one call, and tells whether it was accepted."""

    def __init__(self, agent, client):
        self.agent, self.client = agent, client

    def cli(self, *arguments):
        result = CliRunner().invoke(application(arguments[:1]), list(map(str, arguments)))
        assert isinstance(result.exception, SystemExit | api.ElephasError | None)
        return result.exit_code == 0

    def mcp(self, tool, **arguments):
        return not self.agent.start(tool, **arguments).result(60).is_error

    def get(self, path, **parameters):
        return self.client.get(path, params=parameters).is_success

    def post(self, path, **body):
        return self.client.post(path, json=body).is_success

    def python(self, function, *arguments, **options):
        try:
            function(*arguments, **options)
        except api.ElephasError:
            return False
        return True


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("limits") / "root")
    memory.configure(recall={"model": None})
    memory.see(person("Ada Quill"), link("Ada Quill", "lives_in", "Lisbon"))
    memory.run()
    with ExitStack() as stack:
        url = stack.enter_context(served(memory, "--token", TOKEN)).url
        client = httpx.Client(
            base_url=f"{url}/api", headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=60
        )
        yield memory, Interfaces(stack.enter_context(connected(memory)), stack.enter_context(client))


@pytest.fixture
def via(running, monkeypatch):
    memory, interfaces = running
    monkeypatch.setenv("ELEPHAS_ROOT", str(memory.root.path))
    return interfaces


def page(via, limit):
    return [
        via.cli("query", "Ada", "--limit", limit),
        via.mcp("query", text="Ada", limit=limit),
        via.get("/query", text="Ada", limit=limit),
    ]


def offset(via, number):
    return [via.cli("claims", "--offset", number), via.mcp("claims", offset=number), via.get("/claims", offset=number)]


def depth(via, steps):
    return [
        via.cli("traverse", "Ada Quill", "--depth", steps),
        via.mcp("consolidate", action="traverse", text="Ada Quill", depth=steps),
        via.python(api.traverse, api.Root(), "Ada Quill", steps),
    ]


def budget(via, tokens):
    return [
        via.cli("fact", "pack", "--subject", "Ada Quill", "--budget-tokens", tokens),
        via.mcp("inject", budget_tokens=tokens),
        via.post("/inject", budget_tokens=tokens),
        via.python(sdk.inject, budget_tokens=tokens),
    ]


def recall(via, query="Ada", limit=5, variants=()):
    arguments = {"query": query, "limit": limit, "query_variants": list(variants)}
    return [
        via.cli("recall", query, "--limit", limit, *[f"--variant={variant}" for variant in variants]),
        via.mcp("recall", **arguments),
        via.post("/recall", **arguments),
        via.python(sdk.recall, **arguments),
    ]


def remember(via, topic="drinks", text="I drink tea"):
    return [
        via.cli("remember", text, "--topic", topic),
        via.mcp("change_claim", action="remember", topic=topic, text=text),
        via.post("/claims/remember", topic=topic, text=text),
    ]


def promote(via, reason):
    return [
        via.cli("candidates", "promote", "Ada Quill", "--reason", reason),
        via.mcp("decide", action="promote", target="Ada Quill", reason=reason),
        via.post("/candidates/promote", target="Ada Quill", reason=reason),
    ]


def extract(via, author):
    event = {"event_type": "system", "content": "Started", "author": author}
    return [via.post("/extract", **event), via.python(sdk.extract, **event)]


RANGES = {
    "page": (limits.PAGE, page),
    "offset": (limits.OFFSET, offset),
    "depth": (limits.DEPTH, depth),
    "budget": (limits.BUDGET, budget),
    "results": (limits.RESULTS, lambda via, number: recall(via, limit=number)),
}
LENGTHS = {
    "question": (limits.QUESTION, lambda via, size: recall(via, "a" * size)),
    "variant": (limits.QUESTION, lambda via, size: recall(via, variants=["a" * size])),
    "variants": (limits.VARIANTS, lambda via, size: recall(via, variants=["Ada"] * size)),
    "topic": (limits.TOPIC, lambda via, size: remember(via, topic="a" * size)),
    "claim": (limits.TEXT, lambda via, size: remember(via, text="a" * size)),
    "reason": (limits.TEXT, lambda via, size: promote(via, "a" * size)),
    "author": (limits.NAME, lambda via, size: extract(via, "a" * size)),
}


@pytest.mark.parametrize("name", RANGES)
def test_all_take_both_ends_of_a_range_and_nothing_beyond(via, name):
    limit, call = RANGES[name]
    numbers = limit.least - 1, limit.least, limit.most, limit.most + 1
    assert [set(call(via, number)) for number in numbers] == [{False}, {True}, {True}, {False}]


@pytest.mark.parametrize("name", LENGTHS)
def test_all_take_the_greatest_length_and_no_more(via, name):
    limit, call = LENGTHS[name]
    assert [set(call(via, size)) for size in (limit.most, limit.most + 1)] == [{True}, {False}]


def test_inject_takes_a_query_of_any_length(via):
    query = "Ada " * limits.TEXT.most
    assert via.mcp("inject", query=query) and via.post("/inject", query=query) and via.python(sdk.inject, query=query)
