"""The console, in Chromium."""

import shutil
from contextlib import ExitStack, suppress

import pytest
from memory import Memory, link, person, thing
from playwright.sync_api import expect, sync_playwright
from server.serving import eventually, served

from elephas_dagster import api
from elephas_dagster.pipeline.arrears import arrears
from elephas_dagster.store.lock import write_lock

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
MARKUP = "<img src=x onerror=alert(1)>\"'</title></text><script>alert(2)</script> {{7*7}} &amp; Ames"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("console"))
    memory.configure(recall={"model": None})
    memory.see(person("Ada Quill", email="ada@quill.example"), link("Ada Quill", "lives_in", "Porto"), at=400)
    memory.see(person("Ada Quill", email="ada@quill.example"), link("Ada Quill", "lives_in", "Lisbon"), at=20)
    for email in ("u@a.example", "r@b.example"):
        memory.see(person("Uma Rao", email=email))
    for city in ("Denver", "Boulder"):
        memory.see(
            person("Felix Brandt", email="f@b.example"), link("Felix Brandt", "lives_in", city, valid_from="2026-01-05")
        )
    memory.see(*[thing(name, confidence="low") for name in ("Red kite", "Tin drum", "Oak desk")])
    memory.see(person(MARKUP, email="ames@x.example", aliases=[f"Al {MARKUP}"]), link(MARKUP, "owns", f"A {MARKUP}"))
    memory.run()
    return memory


@pytest.fixture(scope="module")
def server(filled):
    with served(filled) as server:
        yield server


@pytest.fixture(scope="module")
def browser(server):
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET.split(), "--disable-sync"])
        expect.set_options(timeout=60_000)
        context = chromium.new_context(base_url=server.url)
        context.request.get(server.sign_in_url)
        yield context


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_page() as page:
        # A breach of the content security policy, or a missing file, is logged as an error.
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert not faults


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def shows(page, selector, text, count=1):
    """A decision that met the server's own publishing is applied a moment later."""
    eventually(lambda: page.locator(selector, has_text=text).count() == count or not page.reload())


def takes_the_lock(stack, root):
    """Once all that went before is applied."""
    with suppress(api.LockedError):
        return not arrears(root).queued and not stack.enter_context(write_lock(root, "a long pass"))


def test_a_pasted_token_signs_in_and_returns_to_the_page(page, server, filled):
    page.context.clear_cookies()
    page.goto("/search?q=ada+quill")
    expect(page.locator("h1")).to_have_text("Sign in")
    page.get_by_label("Token").fill(f"{filled.root.token.read_text().strip()} ")
    press(page, "Enter")
    assert page.url == f"{server.url}/search?q=ada+quill"
    expect(page.locator("#listed")).to_contain_text("Ada Quill")


def test_search_leads_to_an_entity_its_neighbours_and_the_journal_text(page):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("Where does Ada Quill live?")
    press(page, "Enter")
    expect(page.locator("#recalled h2")).to_contain_text("Strong match")
    expect(page.locator("#recalled li").first).to_contain_text("Lisbon")

    page.get_by_role("searchbox").fill("quil")
    press(page, "Enter")
    page.locator("#listed").get_by_role("link", name="Ada Quill").click()
    expect(page.locator("main .fields")).to_contain_text("ada@quill.example")
    expect(page.locator(".timeline rect")).to_have_count(2)
    past, present = (bar.bounding_box() for bar in page.locator(".timeline rect").all())
    assert past["x"] + past["width"] == pytest.approx(present["x"], abs=1)

    page.locator(".constellation a", has_text="Lisbon").click()
    expect(page.locator("h1")).to_have_text("Lisbon")
    page.get_by_role("link", name="Why?").click()
    expect(page.locator(".signals")).to_contain_text("journals/ocas-weave/")
    expect(page.locator(".signals pre")).to_contain_text('"target": "Lisbon"')


def test_one_key_merges_and_one_undoes_and_the_graph_follows(page, filled):
    page.goto("/review/matches")
    expect(page.locator(".weights.for")).to_contain_text("Same name")
    expect(page.locator(".weights.against")).to_contain_text("Different emails")
    press(page, "m")
    expect(page.locator(".empty")).to_contain_text("All clear")
    eventually(lambda: filled.people().count("Uma Rao") == 1)
    assert api.list_decisions(filled.root).items[0].by == "person"
    press(page, "u")
    shows(page, ".panel", "Uma Rao", 2)

    press(page, "m")
    page.goto("/entity/u@a.example")
    shows(page, ".fields", "r@b.example")
    with page.expect_navigation():
        page.get_by_role("button", name="Undo merge").click()
    eventually(lambda: filled.names().count("Uma Rao") == 2)


def test_a_correction_replaces_a_claim(page, filled):
    page.goto("/claims?lens=pulse")
    page.get_by_label("Claim", exact=True).fill("I drink coffee")
    page.get_by_label("Topic").fill("drinks")
    press(page, "Enter")
    shows(page, ".claim", "I drink coffee")
    page.locator("summary", has_text="Correct").click()
    page.get_by_label("The right wording").fill("I drink tea")
    press(page, "Enter")
    shows(page, ".claim", "I drink tea")
    assert [(it.text, it.lens) for it in api.list_claims(filled.root).items] == [("I drink tea", "pulse")]
    for button, status in (("Dispute", "disputed"), ("Forget", "forgotten")):
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        eventually(lambda status=status: api.list_claims(filled.root, status=status).total == 1)


def test_a_number_settles_a_conflict(page, filled):
    page.goto("/review/conflicts")
    chosen = page.locator(".panel h3 a").last.inner_text()
    press(page, "2")
    expect(page.locator(".empty")).to_contain_text("All clear")
    eventually(lambda: [it.object for it in api.current(filled.root, "Felix Brandt").items] == [chosen])


def test_decisions_made_during_a_pass_are_shown_as_queued_and_applied_after_it(page, filled):
    names = []
    with ExitStack() as long_pass:
        eventually(lambda: takes_the_lock(long_pass, filled.root))
        page.goto("/review/candidates")
        for key in "pr":
            names.append(page.locator(".panel h3 a").inner_text())
            press(page, key)
        expect(page.locator(".banner")).to_contain_text("2 decisions are queued")
        expect(page.locator(".toast")).to_contain_text(f"Rejected {names[1]} (queued)")
        assert page.locator(".panel h3 a").inner_text() not in names
        press(page, "u")
        expect(page.locator(".panel h3 a")).to_have_text(names[1])
    eventually(lambda: filled.node(names[0]).status == "confirmed")
    assert filled.node(names[1]).status == "pending"


def test_a_name_full_of_markup_stays_text_and_fits_a_phone(page, filled):
    trail = api.why(filled.root, "ames@x.example")
    run = next(it for it in api.journal(filled.root, 100).items if it.command == "elephas.run")
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (f"/entity/{trail.node.id}", f"/why/{trail.facts[0].id}", "/search?q=ames", f"/diary/{run.run_id}"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto("/search")
    page.get_by_role("searchbox").fill(MARKUP)
    press(page, "Enter")
    expect(page.get_by_role("searchbox")).to_have_value(MARKUP)
    assert page.title().startswith(MARKUP[:30])
