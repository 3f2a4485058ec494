"""The HTTP API and its guard, on a real server."""

import errno
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import httpx
import pytest
from memory import Memory, link, person
from server.serving import TOKEN, served

from elephas_dagster import api
from elephas_dagster.cli.serve_command import writes_to_system_log
from elephas_dagster.pipeline.arrears import arrears
from elephas_dagster.server import tokens
from elephas_dagster.server.admission import Access
from elephas_dagster.server.request_limits import LARGEST_BODY

CLAIM = {"topic": "drinks", "text": "I drink tea"}
PAGES = (
    "/ /search /search?q=ada /review/matches /review/conflicts /review/candidates /claims /diary /decisions /reference"
)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("http") / "root")
    memory.configure(recall={"model": None})
    memory.see(person("Ada Quill", email="ada@quill.example"), link("Ada Quill", "lives_in", "Lisbon"))
    memory.see(person("Uma Rao", email="u@a.example"), person("Uma Rao", email="r@b.example"))
    memory.see(*[link("Ada Quill", "owns", f"Book {number}") for number in range(45)])
    memory.write("journals/ocas-look/2026-03-17/cut.json", '{"entities_observed": [')
    memory.run()
    return memory


@pytest.fixture(scope="module")
def server(filled):
    with served(filled) as server:
        yield server


@pytest.fixture
def stranger(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def client(stranger, filled):
    stranger.headers["Authorization"] = f"Bearer {tokens.of_root(filled.root)}"
    return stranger


def test_nothing_can_be_read_without_the_token(stranger):
    for path in [*PAGES.split(), "/entity/Ada Quill"]:
        answer = stranger.get(path, follow_redirects=True)
        assert answer.url.path == "/login" and "Sign in" in answer.text
    for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": f"Bearer {TOKEN}"}):
        assert stranger.get("/api/query?text=Ada", headers=headers).status_code == 401
    assert stranger.get("/openapi.json").status_code == stranger.post("/api/recall", json={}).status_code == 401
    assert stranger.get("/static/%2e%2e/templates/base.html").status_code == 404


def test_the_printed_link_signs_in_and_drops_its_token(stranger, server, filled):
    token = filled.root.token.read_text().strip()
    wrong = stranger.get(f"{server.sign_in_url}x")
    assert wrong.status_code == 401 and "not the token" in wrong.text and not stranger.cookies
    answer = stranger.get(server.sign_in_url)
    assert answer.headers["location"] == "/" and token not in answer.headers["set-cookie"]
    assert stranger.get("/api/status").status_code == 200
    assert stranger.get(f"/entity/a%2Fb?q=x&token={token}&q=y").headers["location"] == "/entity/a%2Fb?q=x&q=y"


@pytest.mark.parametrize("elsewhere", ["//evil.example", "/\\evil.example", "https://evil.example"])
def test_signing_in_never_leads_to_another_site(stranger, server, filled, elsewhere):
    token = tokens.of_root(filled.root)
    form = stranger.post("/login", data={"token": token, "next": elsewhere}, headers={"Origin": server.url})
    link = stranger.get(f"{server.url}//evil.example?token={token}")
    assert form.headers["location"] == link.headers["location"] == "/"


def test_servers_that_start_together_share_one_private_token(tmp_path):
    root = api.Root(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(tokens.of_root, [root] * 8)) == {root.token.read_text().strip()}
    assert root.token.stat().st_mode & 0o777 == 0o600 and not list(root.home.glob(".*"))


@pytest.mark.parametrize("content, mode", [(b"", 0o600), (b"\xff" * 48, 0o600), (TOKEN.encode(), 0o644)])
def test_a_damaged_or_exposed_token_file_is_refused(tmp_path, content, mode):
    root = api.Root(tmp_path)
    root.create()
    root.token.write_bytes(content)
    root.token.chmod(mode)
    with pytest.raises(api.ElephasError, match="Delete it"):
        tokens.of_root(root)


def test_a_read_only_root_gets_a_token_that_is_not_kept(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(tokens, "write_whole", refuse)
    first, second = (tokens.of_root(api.Root(tmp_path)) for _ in range(2))
    assert tokens.is_valid(first) and first != second


def test_systemds_log_is_told_from_a_terminal_that_inherited_its_variable(monkeypatch):
    output = os.fstat(sys.stdout.fileno())
    for inode, expected in ((output.st_ino, True), (output.st_ino + 1, False)):
        monkeypatch.setenv("JOURNAL_STREAM", f"{output.st_dev}:{inode}")
        assert writes_to_system_log() == expected


def test_the_api_answers_as_the_command_does(client, filled):
    answer = client.get("/api/query", params={"text": "Lisbon"})
    assert "Ada Quill" in answer.text and answer.text == filled.cli("query", "Lisbon", "--json").stdout.strip()
    missing = client.get("/api/why", params={"target": "Nobody"})
    assert missing.status_code == 404 and "Nobody" in missing.json()["error"]


def test_a_decision_is_an_agents_and_cannot_override_a_persons(client):
    kept = client.post("/api/reviews/distinct", json={"a": "u@a.example", "b": "r@b.example", "by": "person"})
    undo = client.post("/api/decisions/undo", json={"decision_id": kept.json()["decision_id"]})
    assert undo.status_code == 409 and "A person decided otherwise" in undo.json()["error"]


def test_a_source_must_lie_under_the_root(client, filled):
    outside = filled.root.path.parent / "secret.md"
    outside.write_text("not for the API")
    filled.write("notes.md", "Atlas is live")
    fact = {"subject": "entity:atlas", "predicate": "status", "object": "live"}
    for more, status in (
        ({"source_refs": ["doc:../secret.md"]}, 409),
        ({"source_refs": [f"doc:{outside}"]}, 409),
        ({"source_refs": ["doc:secret.md"], "source_root": str(outside.parent)}, 422),
        ({"source_refs": ["doc:notes.md"]}, 200),
    ):
        assert client.post("/api/facts/assert", json=fact | more).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "127.0.0.1.evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_a_request_from_elsewhere_is_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.get("/api/query", headers=headers).status_code == 403
    assert client.post("/api/claims/remember", json=CLAIM, headers=headers).status_code == 403


def test_another_site_may_link_to_a_page_but_not_post_a_form(client):
    navigation = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}
    page = client.get("/", headers=navigation)
    assert page.status_code == 200 and "default-src 'none'" in page.headers["content-security-policy"]
    assert client.post("/do/remember", data=CLAIM, headers=navigation).status_code == 403
    assert client.post("/do/remember", data=CLAIM).status_code == 403
    assert client.post("/api/claims/remember", content='{"topic": "a", "text": "b"}').status_code == 415
    own = client.post("/do/remember", data=CLAIM | {"back": "//evil.example"}, headers={"Origin": str(client.base_url)})
    assert own.headers["location"].startswith("/?done=dec_")


def test_what_is_too_large_or_is_not_text_is_refused(client):
    def post(content):
        return client.post("/api/recall", content=content, headers={"Content-Type": "application/json"}).status_code

    assert post(b" " * (LARGEST_BODY + 1)) == post(iter([b" " * LARGEST_BODY, b"{}"])) == 413
    assert post(rb'{"query": "\ud83d"}') == post(b"[" * 100_000) == 400
    assert client.get("/search", params={"q": "a" * 20_000}).status_code == 414


def test_paging_reaches_every_item_once(client):
    seen, path = [], "/entity/Ada Quill"
    while path:
        html = client.get(path).text
        seen += re.findall(r"Book \d+", html.partition('id="facts"')[2])
        path = next(map(unescape, re.findall(r'rel="next" href="([^"#]+)', html)), None)
    assert sorted(seen) == sorted(f"Book {number}" for number in range(45))


def test_every_page_loads_and_the_overview_names_an_unreadable_file(client):
    assert {client.get(path).status_code for path in PAGES.split()} == {200}
    assert "cut.json" in client.get("/").text


def test_any_other_address_needs_a_token():
    for wrong in ({"host": "0.0.0.0"}, {"host": ""}, {"names": ("memory.example",)}, {"token": "short"}, {"token": ""}):
        with pytest.raises(api.ElephasError, match="token"):
            Access(**{"token": None} | wrong)
    access = Access(TOKEN, "0.0.0.0", ("memory.example",))
    hosts = "192.0.2.7:3001", "Memory.example", "[::1]:3001", "evil.example"
    assert [access.answers_to(host) for host in hosts] == [True, True, True, False]


def test_a_given_token_guards_an_empty_root_beside_another(memory, server):
    memory.configure(recall={"model": None})
    with (
        served(memory, "--token", TOKEN, stop=signal.SIGTERM) as empty,
        httpx.Client(base_url=empty.url, trust_env=False) as client,
    ):
        url = empty.url
        assert not memory.root.token.exists()
        client.get(server.sign_in_url)
        assert client.get("/api/status").status_code == client.get("/openapi.json").status_code == 401
        assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
        assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.post("/login", data={"token": "wröng"}, headers={"Origin": url}).status_code == 401
        assert client.get("/").headers["location"] == "/login"
        assert TOKEN not in client.post("/login", data={"token": TOKEN}, headers={"Origin": url}).headers["set-cookie"]
        assert {client.get(path).status_code for path in PAGES.split()} == {200}
        assert client.get(server.url).status_code == 200  # still signed in at the other root
        assert "Nothing is remembered yet" in client.get("/").text
        client.post("/api/claims/remember", json=CLAIM).raise_for_status()
    # It was stopped at once, and published on its way out.
    assert not any(arrears(memory.root)) and api.list_claims(memory.root).total == 1


def test_schemathesis_finds_no_server_error(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = f"--checks {checks} --phases fuzzing --max-examples 4 --seed 1 --generation-database none"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json", *options.split()]
    command += ["--header", f"Authorization: {client.headers['Authorization']}"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0 and "Tested: 24" in ran.stdout, ran.stdout + ran.stderr
