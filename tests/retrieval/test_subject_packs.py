from dataclasses import asdict, replace

import pytest
from memory import link, person

from elephas_dagster import api
from elephas_dagster.retrieval import packs
from elephas_dagster.retrieval.packs import Item, LeftOut


def pack_of(text):
    """Make a pack with a text in each of its fields."""
    item = Item(text, text, text, 1, text, text, [text])
    packed = packs.pack([item], 1000, {"query": text}, [LeftOut(text, text)])
    return asdict(replace(packed, notes=[text]))


@pytest.mark.parametrize(
    "escape",
    [
        "\x1b[31;1m",
        "\x1b[?1049h",
        "\x9b2J",
        "\x1b]0;a title\x07",
        "\x1b]8;;https://x.example\x1b\\",
        "\x9d52;c;AAAA\x9c",
        "\x1bP1$r\x1b\\",
        "\x1b(B",
        "\x1b\x1b[0m",
        "\x00\x07\x08\x7f\x80",
        "\u202e\u2066\u2069",
    ],
    ids=ascii,
)
def test_no_field_of_a_pack_has_a_terminal_escape(escape):
    assert pack_of(f"left{escape}right") == pack_of("leftright")


def test_line_breaks_and_other_scripts_stay():
    text = "one\n\ttwo می\u200cخواهم 👩\u200d💻"
    assert pack_of(text + "\r\nthree")["items"][0]["text"] == text + "\nthree"


@pytest.mark.parametrize("text", ["my password is hunter2", "my pass\x1b[0mword is \x1b[1mhunter2"])
def test_no_field_of_a_pack_has_a_secret(text):
    packed = pack_of(text)
    assert "hunter2" not in str(packed)
    assert packed["items"][0]["citations"] == packed["notes"] == ["my password is [masked]"]


@pytest.mark.parametrize("budget", range(20, 60, 7))
def test_the_budget_holds_when_the_mask_is_longer_than_the_secret(budget):
    packed = packs.pack([Item("a", "facts", "note", 1, "high", "PIN:\n4821, PIN: 4821", [])] * 9, budget, {})
    assert packed.items and "4821" not in packed.bundle_text
    assert packs.tokens(packed.bundle_text) <= packed.meta["used_tokens"] <= budget


def test_a_secret_from_a_journal_is_masked_in_a_pack(memory):
    memory.see(person("Ada Quill"), link("Ada Quill", "uses", "postgres://ada:hunter2@db.example"))
    memory.settle()
    assert "postgres://ada:[masked]@db.example" in api.pack(memory.root, "Ada Quill").bundle_text
