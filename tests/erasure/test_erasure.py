import json
from hashlib import blake2b

import pytest
from memory import link, person, thing
from typer.testing import CliRunner

from elephas_dagster import api
from elephas_dagster.cli import application
from elephas_dagster.erasure import scrub
from elephas_dagster.pipeline.reading import reading

WILMA = person("Wilhelmina Oakhürst", email="wilma@oakhurst.example", phone="503-555-0142")


def holders(memory, *needles):
    files = [
        path for folder in (memory.root.home, memory.root.own_journals) for path in folder.rglob("*") if path.is_file()
    ]
    return [
        path.name
        for path in files
        if any(it.encode() in (path.name.encode() + path.read_bytes()).lower() for it in needles)
    ]


def column(memory, sql):
    with reading(memory.root) as reader:
        return reader.ledger.column(sql)


def say(memory, *texts, **labels):
    for text in texts:
        api.extract(memory.root, "message_in", text, **{"role": "user"} | labels)


def said(memory):
    return column(memory, "SELECT content FROM events ORDER BY n")


def drop(memory, name, *entities):
    return memory.write(f"db/ocas-elephas/intake/{name}.json", {"source_skill": "look", "entities_observed": entities})


def test_erasing_leaves_nothing_and_neither_rereading_nor_recovery_brings_it_back(memory):
    lunch = thing("Lunch with Wilhelmina Oakhürst", "Event", note="call\nWILMA@oakhurst.example")
    source = memory.see(WILMA, person("Ada Quill"), lunch, link("Ada Quill", "knows", "Wilhelmina Oakhürst"))
    memory.write("db/ocas-elephas/intake/wilhelmina-oakhurst.signal.json", {"source_skill": "look", "payload": WILMA})
    memory.write("db/ocas-elephas/intake/bad.signal.json", json.dumps(WILMA)[1:])
    memory.run()
    api.promote(memory.root, "Ada Quill", "met through Wilhelmina Oakhürst")
    preview = api.erase(memory.root, "wilma@oakhurst.example")
    assert (preview.signals, preview.facts, preview.other_files, len(memory.people())) == (3, 1, [str(source)], 2)

    api.erase(memory.root, "wilma@oakhurst.example", confirm=True)
    for lose_the_ledger in (False, True):
        assert holders(memory, "wilhelmina", "oakh", "555-0142") == []
        assert (memory.names(), memory.links()) == (["Ada Quill", "Lunch with [erased]"], [])
        if lose_the_ledger:
            memory.root.ledger.unlink()
            memory.root.chronicle.unlink()
        source.write_text(source.read_text() + " ")
        memory.write("db/ocas-elephas/intake/again.signal.json", {"payload": person("W. O.", phone="+15035550142")})
        memory.run()
    assert holders(memory, "wilhelmina", "oakh", "5550142") == []
    assert memory.names() == ["Ada Quill", "Lunch with [erased]"]


def test_a_namesake_and_a_shared_phone_are_not_harmed(memory):
    home = {"phone": "503-555-0111"}
    memory.see(person("Maria Lopez", email="maria@north.example", **home), person("Felix Lopez", **home))
    memory.see(person("Maria Lopez", email="ml77@south.example"), link("Maria Lopez", "owns", "Kayak"))
    memory.run()
    done = api.erase(memory.root, "maria@north.example", confirm=True)
    assert sorted(it.name for it in done.namesakes) == ["Felix Lopez", "Maria Lopez"]
    assert (memory.people(), memory.links()) == (["Felix Lopez", "Maria Lopez"], [("Maria Lopez", "owns", "Kayak")])
    assert (holders(memory, "north.example"), memory.node("503-555-0111").name) == ([], "Felix Lopez")


def test_an_erasure_that_was_cut_short_is_finished_by_the_next_pass(memory, monkeypatch):
    memory.see(WILMA)
    memory.run()
    with monkeypatch.context() as patch:
        patch.setattr(scrub.removal, "remove", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            api.erase(memory.root, "wilma@oakhurst.example", confirm=True)
    memory.run()
    assert (memory.people(), holders(memory, "oakh")) == ([], [])


def test_erasing_a_word_or_a_domain_spares_those_who_share_it(memory):
    acme = thing("Acme", "Organization", domain="acme.example")
    memory.see(thing("Paris", "Place"), acme, link("Paris", "located_in", "France"), thing("Trip to Paris", "Event"))
    memory.see(person("Paris Hilton", email="al@paris.example"), person("Ann Lee", email="ann@acme.example"))
    memory.run()
    preview = api.erase(memory.root, "Paris")
    listed = [[it.name for it in found] for found in (preview.namesakes, preview.also_going, preview.redacted)]
    assert listed == [["Paris Hilton"], ["France"], ["Trip to Paris"]]
    for name in ("Paris", "Acme"):
        api.erase(memory.root, name, confirm=True)
    assert memory.names() == ["Ann Lee", "Paris Hilton", "Trip to [erased]"]
    assert api.why(memory.root, "al@paris.example").signals[0].payload["name"] == "Paris Hilton"
    assert api.why(memory.root, "Ann Lee").signals[0].payload["identifiers"][0]["value"] == "ann@acme.example"


def test_what_our_own_records_say_of_the_erased_goes_too(memory):
    memory.write("notes.md", "x")
    memory.see(WILMA, person("Billie Oak"), person("Ada Quill", note="ring (503) 555-0142"))
    memory.settle()
    wilma = api.merge(memory.root, "wilma@oakhurst.example", "Billie Oak", "met in treatment", publish=False).target
    api.assert_fact(memory.root, wilma, "status", "expecting", ["doc:notes.md"], publish=False)
    api.erase(memory.root, wilma, confirm=True)
    assert holders(memory, "treatment", "expecting", "555-0142", wilma) == []


VESNA = person("Vesna Trumbuckle", email="vt@north.example")


def research(memory, name):
    tom = person("Tom Reed", vesna_trumbuckle="former wife", note=f"{name}?q=Vesna%20Trumbuckle, vesnatrumbuckle")
    journal = {
        "run_id": f"{name}VesnaTrumbuckle",
        "entities_observed": [VESNA, tom],
        "relationships_observed": [link("Tom Reed", "met_trumbuckle_at", "Harbour")],
    }
    return memory.write(f"journals/ocas-trumbuckle-watch/2026-06-01/vesna-trumbuckle/{name}-Trumbuckle.json", journal)


def test_no_path_label_or_key_keeps_the_name_and_no_journal_is_read_twice(memory):
    first = research(memory, "a")
    content = first.read_bytes()
    say(memory, "Mrs Trumbuckle is ill", session_id="vesna_trumbuckle", anima_id="Trumbuckle", meta={"TrumbuckleId": 1})
    memory.run()
    api.backup(memory.root, memory.root.path / "before-trumbuckle.tgz")
    api.erase(memory.root, "vt@north.example", confirm=True)
    assert (holders(memory, "trumbuckle", "vesna"), memory.run().counters["journals_ingested"]) == ([], 0)

    later = research(memory, "b")
    drop(memory, "vesna-trumbuckle", person("Ada Quill"))
    memory.write("db/ocas-elephas/intake/bad.json", "Vesna Trumbuckle {")
    memory.write("db/ocas-elephas/intake/events/bad.json", "Vesna Trumbuckle {")
    assert [memory.run().counters["journals_ingested"] for _ in range(2)] == [1, 0]
    signals = column(memory, "SELECT id FROM signals ORDER BY id")
    assert len(set(column(memory, "SELECT run_id FROM signals WHERE source_type = 'journal'"))) == 2
    assert api.erase(memory.root, "Tom Reed").other_files == [str(first), str(later)]

    memory.root.ledger.unlink()
    memory.run()
    assert set(column(memory, "SELECT id FROM signals ORDER BY id")) >= set(signals)
    assert (holders(memory, "trumbuckle", "vesna"), memory.people()) == ([], ["Ada Quill", "Tom Reed"])
    assert first.read_bytes() == content


def test_a_common_name_goes_only_where_it_means_the_person(memory):
    ordinary = ["My surgery is on 3 May", "May I come in May?", "You may ask Dr May Chen"]
    memory.see(person("May", email="m@north.example"), person("Tom Reed", wife="May", month="May"), run_id="scout-may")
    say(memory, *ordinary, "Dr May is away", "I had lunch with May", "May said no")
    say(memory, "I keep bees", author="May")
    memory.run()
    api.promote(memory.root, "m@north.example", "a good neighbour")
    api.erase(memory.root, "m@north.example", confirm=True)
    assert said(memory) == [*ordinary, "Dr [erased] is away", "I had lunch with [erased]", "[erased] said no"]
    assert holders(memory, "promoted may", "scout-may", "neighbour", '"wife":"may"') == []
    assert api.why(memory.root, "Tom Reed").signals[0].payload["month"] == "May"

    later = ["It expires in May 2030", "I play chess with May"]
    say(memory, *later, author="May", occurred_at="2999-01-01")
    memory.see(person("May"))
    memory.run()
    api.erase(memory.root, "Tom Reed", confirm=True)
    assert (said(memory)[-2:], memory.people()) == (later, ["May"])


def test_a_name_that_is_a_word_needs_more_than_its_capital(memory):
    memory.see(person("Bill", email="b@north.example"), thing("Bill Street", "Place"))
    say(memory, "Pay the gas Bill. Bill is due.", "A gift for Bill", "Bill's birthday")
    memory.run()
    api.erase(memory.root, "b@north.example", confirm=True)
    assert said(memory) == ["Pay the gas Bill. Bill is due.", "A gift for [erased]", "[erased]'s birthday"]
    assert memory.names() == ["Bill Street"]


def test_a_common_surname_goes_after_a_title_in_what_was_stored(memory):
    memory.see(person("Will Baker"))
    ordinary = "Our baker will open on Baker Street. Will you come?"
    say(memory, ordinary, "Mr Baker is ill", "see will_baker.txt")
    memory.run()
    api.erase(memory.root, "Will Baker", confirm=True)
    say(memory, "My new dentist is Dr Baker", "Will Baker rang")
    memory.settle()
    assert said(memory) == [
        ordinary,
        "Mr [erased] is ill",
        "see [erased].txt",
        "My new dentist is Dr Baker",
        "[erased] rang",
    ]


def test_a_relative_keeps_the_surname_but_not_the_full_name(memory):
    memory.see(VESNA, person("Igor Trumbuckle", note="brother of Vesna Trumbuckle"))
    say(memory, "The Trumbuckle house is sold, says Vesna")
    memory.run()
    done = api.erase(memory.root, "vt@north.example", confirm=True)
    assert [it.name for it in done.namesakes] == memory.people() == ["Igor Trumbuckle"]
    assert (said(memory), holders(memory, "vesna")) == (["The Trumbuckle house is sold, says [erased]"], [])


def test_a_relative_who_turns_up_later_keeps_the_surname(memory):
    memory.see(VESNA)
    memory.run()
    api.erase(memory.root, "vt@north.example", confirm=True)
    memory.see(person("Igor Trumbuckle", note="brother of Vesna Trumbuckle"), person("Mrs Trumbuckle"))
    memory.run()
    say(memory, "Igor Trumbuckle asked after Mrs Trumbuckle")
    memory.run()
    assert (memory.people(), said(memory)) == (["Igor Trumbuckle"], ["Igor Trumbuckle asked after Mrs [erased]"])
    assert holders(memory, "vesna") == []


def test_our_own_field_names_keep_their_meaning(memory):
    memory.see(thing("Event Time"), thing("Elephas"), thing("Picnic", "Event", event_time="2026-05-03"))
    memory.run()
    for name in ("Event Time", "Elephas"):
        api.erase(memory.root, name, confirm=True)
    assert api.why(memory.root, "Picnic").signals[0].payload["event_time"] == "2026-05-03"
    records = map(json.loads, memory.root.decisions.read_text().splitlines())
    assert {it["skill_id"] for it in records} == {"ocas-elephas"}


def test_tombstones_of_the_first_format_hold_and_spare_ordinary_words(memory):
    def hashed(text, size=12):
        return blake2b(text.encode(), key=b"salt", digest_size=size).hexdigest()

    memory.write("journals/ocas-scout/vesna-trumbuckle.json", {"entities_observed": [person("Tom Reed")]})
    memory.run()
    stone = {
        "salt": "salt",
        "at": "2026-01-01T00:00:00+00:00",
        "ids": [hashed("email:vt@north.example"), hashed("Person n may ")],
        "phrases": [hashed("vesna trumbuckle"), hashed("May")],
        "openings": [[hashed("vesna", 2), 2], [hashed("may", 2), 1]],
    }
    memory.root.tombstones.write_text(json.dumps(stone) + "\n")
    with reading(memory.root) as reader:
        reader.ledger.set("erasures", 1)
    memory.see(VESNA, person("May"))
    say(memory, "On 3 May, Dr May saw Vesna%20Trumbuckle")
    memory.run()
    assert (said(memory), memory.people()) == (["On 3 May, Dr [erased] saw [erased]"], ["May", "Tom Reed"])
    assert holders(memory, "trumbuckle") == []


def test_the_preview_shows_each_text_as_it_will_be_and_changes_nothing(memory):
    memory.see(VESNA, person("Tom Reed", occupation="driver to Mrs Trumbuckle"))
    say(memory, "Vesna is ill")
    say(memory, "I keep bees", author="Vesna Trumbuckle")
    memory.run()
    api.remember(memory.root, "I owe Trumbuckle a book", "debts")
    api.promote(memory.root, "Tom Reed", "Vesna vouched for him")
    preview = api.erase(memory.root, "vt@north.example")
    assert {(it.where.split()[0], it.before, it.after) for it in preview.texts} >= {
        ("claim", "I owe Trumbuckle a book", "I owe [erased] a book"),
        ("event", "Vesna is ill", "[erased] is ill"),
        ("event", "I keep bees", None),
        ("signal", "driver to Mrs Trumbuckle", "driver to Mrs [erased]"),
        ("record", "driver to Mrs Trumbuckle", "driver to Mrs [erased]"),
        ("decision", "Vesna vouched for him", "[erased] vouched for him"),
    }
    command = ["erase", "vt@north.example", "--root", str(memory.root.path)]
    assert "+ I owe [erased] a book" in CliRunner().invoke(application(), command).output
    shown = json.loads(CliRunner().invoke(application(), [*command, "--json"]).output)
    assert shown["texts"] == [vars(it) for it in preview.texts]
    assert said(memory) == ["Vesna is ill", "I keep bees"]
    assert api.erase(memory.root, "vt@north.example", confirm=True).texts == preview.texts
    assert column(memory, "SELECT text FROM claims") + said(memory) == ["I owe [erased] a book", "[erased] is ill"]


def test_the_preview_lists_the_exports_and_backups_that_hold_the_name(memory, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("copies")
    memory.see(person("Tom Reed"))
    memory.run()
    api.export(memory.root, elsewhere / "too-early")
    api.backup(memory.root)
    memory.see(person("Ada Quill", note="cousin of vesna_trumbuckle"))
    memory.run()
    exports = [api.export(memory.root).folder]
    (memory.root.home / "backups.jsonl").unlink()
    exports += [api.export(memory.root, elsewhere / it, it).folder for it in ("jsonl", "parquet", "graphml")]
    backup = api.backup(memory.root, elsewhere / "b.tgz").path
    memory.see(VESNA)
    memory.run()
    preview = api.erase(memory.root, "vt@north.example")
    assert (preview.exports, preview.backups) == (sorted(exports), [backup])


@pytest.mark.parametrize("backed_up", ["before it came", "while it waited", "once it was read", "after the erasure"])
def test_restoring_keeps_the_others_of_a_deleted_intake_file_once(memory, backed_up):
    backups = {}
    memory.see(VESNA)
    memory.run()
    backups["before it came"] = api.backup(memory.root).path
    drop(memory, "first", VESNA, person("Tom Reed", note="knows Vesna Trumbuckle"))
    backups["while it waited"] = api.backup(memory.root).path
    memory.run()
    backups["once it was read"] = api.backup(memory.root).path
    api.erase(memory.root, "vt@north.example", confirm=True)
    backups["after the erasure"] = api.backup(memory.root).path
    drop(memory, "second", VESNA, person("Ada Quill"))
    memory.run()
    signals = column(memory, "SELECT id FROM signals ORDER BY id")

    api.restore(memory.root, backups[backed_up], replace=True)
    assert (memory.people(), holders(memory, "trumbuckle")) == (["Ada Quill", "Tom Reed"], [])
    assert column(memory, "SELECT id FROM signals ORDER BY id") == signals
    api.erase(memory.root, "Tom Reed", confirm=True)
    assert holders(memory, "tom reed") == []


def test_a_phone_number_goes_with_its_brackets_and_the_preview_shows_only_what_names_the_erased(memory):
    memory.see(WILMA, person("Ada Quill"))
    say(memory, "call (503) 555-0142", "or +1 (503) 555-0142", "her line (503 555 0142)")
    memory.run()
    shown = api.erase(memory.root, "wilma@oakhurst.example", confirm=True).texts
    assert said(memory) == ["call [erased]", "or [erased]", "her line ([erased])"]
    assert [it.before for it in shown if "0142" not in it.before] == [WILMA["name"]]
    assert "Promotions in run" in memory.root.decisions.read_text()
