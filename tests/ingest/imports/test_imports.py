"""Whole imports: again, newer, taken back, watched, erased and restored."""

import os
import random
import shutil
import zipfile

import pytest
from ingest.imports.samples import calendar, card, claude_export, event, message

from elephas_dagster import api
from elephas_dagster.ingest.imports import files

ADA = card("FN:Ada Quill", "EMAIL:ada@q.example", "ORG:Acme")
MOVED = ADA.replace("Acme", "Globex")
KEY = message("Ada Quill <ada@q.example>", "The spare key is with the florist.")


def signals(shelf):
    return api.cypher(shelf.root, "MATCH (s:Signal) RETURN count(s) AS n")[0]["n"]


def holders(shelf, word):
    return [path.name for path in shelf.root.path.rglob("*") if path.is_file() and word in path.read_bytes().lower()]


def test_a_zip_of_everything_is_read_and_what_is_not_is_named(shelf):
    with zipfile.ZipFile(shelf.folder / "takeout.zip", "w") as archive:
        archive.writestr("Takeout/contacts", ADA + card("NOTE:nobody"))
        archive.writestr(
            "Takeout/mail.mbox", KEY + message("Eve <e@x.example>", "Prize", "X-Gmail-Labels: Spam,Unread")
        )
        archive.writestr("Takeout/chats.json", claude_export("Hello")[:-5])
        archive.writestr("Takeout/budget.csv", "month,amount\nMay,12\n")
    made = api.import_paths(shelf.root, [shelf.folder]).imported
    assert made.found == {"contacts": 1, "mail": 1, "chats": 0}
    assert sorted(it.cause for it in made.skipped) == [
        "a contact with no name, address or number",
        "spam, trash or a draft",
    ]
    assert [path[-10:] for path in (*made.unknown, made.unreadable[0].path)] == ["budget.csv", "chats.json"]
    assert shelf.facts("Ada Quill") == ["Ada Quill corresponds with Owner", "Ada Quill works at Acme"]
    [passage, *_] = api.recall(shelf.root, "Who has the spare key?").results
    assert passage.text == 'Mail from Ada Quill, "News": The spare key is with the florist.'
    assert passage.citations == [f"{shelf.folder}/takeout.zip/Takeout/mail.mbox#News"]
    assert "chronicle.lbug" not in holders(shelf, b"florist")
    assert shelf.found("Who has the spare key?", anima_id="stranger") == []


def test_what_cannot_be_imported_is_refused_by_name_and_leaves_no_import(shelf, monkeypatch):
    monkeypatch.setattr(files, "HARMLESS_SIZE", 1000)
    with zipfile.ZipFile(shelf.folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.md", "a" * 1_000_000)
    for name, cause in (("bomb.zip", "times its size"), ("missing.vcf", "no such file")):
        with pytest.raises(api.ElephasError, match=f"{name}.*{cause}"):
            api.import_paths(shelf.root, [shelf.folder / name])
    with pytest.raises(api.ElephasError, match=r"budget\.csv: not contacts"):
        shelf.bring("budget.csv", "name,amount\nMay,12\n")
    assert api.list_imports(shelf.root) == []


def test_someone_who_only_sent_mail_waits_however_often_they_wrote(shelf):
    sent = message("Me <me@q.example>", "Hi", "To: Bo Lind <bo@q.example>", "X-Gmail-Labels: Sent")
    shelf.bring(
        "a.mbox", sent + "".join(message("Cy Roth <cy@q.example>", "I live in Milan.", day=n) for n in range(1, 6))
    )
    api.consolidate(shelf.root, api.Depth.SCHEDULED)
    assert [name for name in shelf.memory.people() if name != "Owner"] == ["Bo Lind"]
    assert api.recall(shelf.root, "Where do I live?").status != "strong_match"
    assert api.query(shelf.root, "Cy Roth", include_candidates=True).nodes[0].facts[0].last_seen[:10] == "2026-03-05"


def test_importing_again_or_from_a_copy_adds_nothing(shelf):
    shelf.bring("a.vcf", ADA)
    before = signals(shelf)
    assert api.import_paths(shelf.root, [shelf.folder / "a.vcf"]).imported.id is None
    shelf.bring("copy.vcf", ADA)
    assert signals(shelf) == before


def test_a_newer_export_replaces_a_card_and_taking_it_back_restores_the_old(shelf):
    first = shelf.bring("old.vcf", ADA)
    [node] = [hit.node.id for hit in api.query(shelf.root, "Ada").nodes]
    second = shelf.bring("new.vcf", MOVED + card("FN:Bo Lind"))
    assert shelf.facts(node) == ["Ada Quill works at Globex"]
    api.take_back(shelf.root, second.id)
    assert (shelf.facts(node), shelf.memory.people()) == (["Ada Quill works at Acme"], ["Ada Quill"])
    api.take_back(shelf.root, first.id)
    assert (signals(shelf), shelf.memory.people(), api.list_imports(shelf.root)) == (0, [], [])


def test_namesakes_without_a_uid_do_not_replace_each_other(shelf):
    shelf.bring("a.vcf", card("FN:John Smith", "ORG:Acme") + card("FN:John Smith", "ORG:Globex"))
    shelf.bring("b.vcf", card("FN:Maria Lopez", "EMAIL:m@a.example", "ORG:Acme"))
    shelf.bring("c.vcf", card("FN:Maria Lopez", "EMAIL:ml77@b.example", "ORG:Globex"))
    assert len(shelf.facts()) == 4


def test_an_older_export_replaces_nothing(shelf):
    shelf.bring("new.vcf", MOVED)
    os.utime(old := shelf.write("old.vcf", ADA), (1.7e9, 1.7e9))
    api.import_paths(shelf.root, [old])
    assert shelf.facts() == ["Ada Quill works at Globex"]


def test_a_cancellation_takes_attendance_away(shelf):
    lines = "UID:1", "SUMMARY:Lunch", "DTSTART:20260304T120000Z", "ATTENDEE;CN=Bo Lind:mailto:bo@q.example"
    shelf.bring("invite.ics", calendar(event(*lines)))
    assert shelf.facts() == ["Bo Lind attended Lunch"]
    shelf.bring("cancel.ics", calendar("METHOD:CANCEL\r\n", event(*lines, "SEQUENCE:1")))
    assert shelf.facts() == []


def test_taking_back_text_leaves_none_of_it(shelf):
    shelf.write("a.mbox", KEY)
    shelf.write("c.json", claude_export("I live in Zanzibar.", "Lovely."))
    made = api.import_paths(shelf.root, [shelf.folder]).imported
    assert holders(shelf, b"florist") and holders(shelf, b"zanzibar")
    api.take_back(shelf.root, made.id)
    assert holders(shelf, b"florist") == holders(shelf, b"zanzibar") == []


def test_a_watched_folder_is_followed_until_it_is_unwatched(shelf):
    shelf.write("a.md", "The stopcock is in the cellar.")
    made = api.import_paths(shelf.root, [shelf.folder], watch=True).imported
    shelf.write("a.md", "The stopcock is under the stairs.")
    shelf.write("b.vcf", ADA)
    api.run(shelf.root)
    assert shelf.found("Where is the stopcock?") == ["a: The stopcock is under the stairs."]
    (shelf.folder / "a.md").rename(shelf.folder / "Water.md")
    api.run(shelf.root)
    assert shelf.found("Where is the stopcock?") == ["Water: The stopcock is under the stairs."]
    assert api.run(shelf.root).summary == "Nothing new."
    api.unwatch(shelf.root, made.id)
    shelf.write("b.vcf", MOVED)
    api.run(shelf.root)
    assert shelf.facts() == ["Ada Quill works at Acme"]


def test_secrets_are_masked_before_they_are_stored(shelf):
    shelf.write("a.md", "The router's password is Otter77xq")
    shelf.write("c.json", claude_export("My password is Otter77xq"))
    api.import_paths(shelf.root, [shelf.folder])
    assert holders(shelf, b"router") and holders(shelf, b"otter77xq") == []


def test_erasure_reaches_imports_and_holds_when_they_come_again(shelf):
    shelf.write("vesna trumbuckle.vcf", card("FN:Vesna Trumbuckle", "EMAIL:vt@north.example"))
    shelf.write(
        "a.mbox",
        message("V <vt@north.example>", "My own words.")
        + message("Bo <bo@q.example>", "Ask Vesna Trumbuckle about kayaks."),
    )
    api.import_paths(shelf.root, [shelf.folder])
    done = api.erase(shelf.root, "vt@north.example", confirm=True)
    assert str(shelf.folder / "a.mbox") in done.other_files
    assert "News: Ask [erased] about kayaks." in [it.after for it in done.texts]
    for _ in range(2):
        assert holders(shelf, b"trumbuckle") == holders(shelf, b"my own words") == []
        assert shelf.found("kayaks") == ['Mail from Bo, "News": Ask [erased] about kayaks.']
        os.utime(shelf.folder / "a.mbox")
        api.import_paths(shelf.root, [shelf.folder])


def test_imports_survive_a_lost_ledger_and_a_restore(shelf):
    shelf.bring("a.vcf", ADA)
    made = api.backup(shelf.root)
    shelf.bring("b.vcf", card("FN:Bo Lind"))
    api.restore(shelf.root, made.path, replace=True)
    assert shelf.memory.people() == ["Ada Quill", "Bo Lind"]
    for lost in (shelf.root.ledger, shelf.root.chronicle, shelf.folder / "a.vcf"):
        lost.unlink()
    api.run(shelf.root)
    assert shelf.memory.people() == ["Ada Quill", "Bo Lind"]


def test_after_any_imports_and_undos_the_latest_standing_card_counts(shelf):
    chance, standing = random.Random(4), {}
    for step in range(10):
        if standing and chance.random() < 0.4:
            del standing[api.take_back(shelf.root, chance.choice(list(standing))).imported.id]
        else:
            jobs = {
                name: chance.choice(["Acme", "Globex"])
                for name in chance.sample(["Ada Quill", "Bo Lind", "Cy Roth"], 2)
            }
            cards = [card(f"UID:{name}", f"FN:{name}", f"ORG:{org}") for name, org in jobs.items()]
            standing[shelf.bring(f"{step}.vcf", "".join(cards)).id] = jobs
        latest = {name: org for jobs in standing.values() for name, org in jobs.items()}
        assert shelf.facts() == sorted(f"{name} works at {org}" for name, org in latest.items())
        assert shelf.memory.people() == sorted(latest)


def test_contacts_among_the_journals_are_not_ignored_in_silence(memory):
    memory.write("journals/mine/contacts.vcf", ADA)
    memory.run()
    assert "elephas import" in api.status(memory.root).unreadable_files.items[0].cause


def test_the_hosts_notes_are_imported_and_why_names_the_card(shelf, monkeypatch):
    shelf.write("memories/MEMORY.md", "The boiler is in the attic.")
    monkeypatch.setenv("HOME", str(shelf.folder))
    monkeypatch.setenv("HERMES_HOME", str(shelf.folder))
    assert "Found notes: 1." in shelf.memory.cli("ingest", "memory").stdout
    shelf.bring("a.vcf", ADA)
    assert "a.vcf: card Ada Quill" in shelf.memory.cli("why", "Ada Quill").stdout


def test_a_journal_from_elsewhere_counts_once_with_its_copy_under_the_root(shelf):
    text = '{"run_id": "r", "timestamp": "2026-03-02T10:00:00Z", "confidence": "high", "entities_observed": ["Oslo"]}'
    shelf.memory.write("journals/weave/r.json", text)
    shelf.memory.run()
    made = shelf.bring("journals/weave/r.json", text)
    assert (made.found, signals(shelf)) == ({"journals": 1}, 1)
    api.take_back(shelf.root, made.id)
    assert signals(shelf) == 1


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_maildir_is_read_with_its_folders(shelf, is_zipped):
    for folder in ("cur", "new", ".Sent/cur", ".Sent/new", ".Trash/cur", ".Trash/new"):
        shelf.write(f"Maildir/{folder}/1.host:2,S", message("Bo Lind <bo@q.example>").partition("\n")[2])
    path = shelf.folder / "Maildir"
    path = shutil.make_archive(path, "zip", shelf.folder, "Maildir") if is_zipped else path
    made = api.import_paths(shelf.root, [path]).imported
    assert (made.found, [it.count for it in made.skipped]) == ({"mail": 4}, [2])
    assert api.import_paths(shelf.root, [path]).imported.id is None
