"""Mail, notes and chats."""

import json
import sqlite3
from contextlib import closing

import pytest
from ingest.imports.samples import message

from elephas_dagster.ingest.imports.formats import mail

ADA = "Ada Quill <ada@q.example>"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("Yes, Friday.\n\nOn Mon, 2 Mar 2026 at 09:00, Bo Lind\n<bo@q.example> wrote:\n\n> Dinner?\n>\n> Bo", ()),
        ("Am 2.3.2026 schrieb Bo Lind:\n> Dinner?\n\nYes, Friday.", ()),
        ("Yes, Friday.\n\n________________________________\nFrom: Bo\nSent: Monday\n\nDinner?", ()),
        (
            '<style>p{}</style><p>Yes, <b>Friday</b>.</p><blockquote type="cite">Dinner?</blockquote>',
            ["Content-Type: text/html"],
        ),
        ("WWVzLCBGcmlkYXku", ["Content-Transfer-Encoding: base64", "Content-Type: text/plain; charset=unknown-8"]),
    ],
)
def test_a_reply_keeps_only_its_own_words(shelf, body, headers):
    assert shelf.read("a.mbox", message(ADA, body, *headers)).passages == [("News", "Yes, Friday.")]


def test_machines_make_no_people_but_people_on_a_list_do(shelf):
    listed = "List-Id: <birds.example>", "List-Post: <mailto:all@birds.example>", "To: all@birds.example"
    box = [
        message("Shop <offers@shop.example>", "Sale", "List-Unsubscribe: <https://shop.example>"),
        message("Bank <no-reply@bank.example>"),
        message("Bo Lind <bo@q.example>", "Away", "Auto-Submitted: auto-replied"),
        message("'Ada Quill' via Birds <all@birds.example>", "A heron", *listed, "X-Original-Sender: ada@q.example"),
        message("=?utf-8?q?M=C3=BCller=2C_J=C3=B6rg?= <j@q.example>", "Hi", "To: Zoë Ek <z@q.example>, Nobody:;"),
    ]
    assert [(it.name, it.identifiers[0][1]) for it in shelf.read("a.mbox", "".join(box)).people] == [
        ("Ada Quill", "ada@q.example"),
        ("Jörg Müller", "j@q.example"),
        ("Zoë Ek", "z@q.example"),
    ]


@pytest.mark.parametrize("block", [7, 100, 1 << 20])
def test_a_mailbox_is_cut_at_its_messages_whatever_the_blocks(shelf, monkeypatch, block):
    monkeypatch.setattr(mail, "_BLOCK", block)
    bodies = [f"Note {n}.\n\nFrom here on, we walk." for n in range(20)]
    assert [text for _, text in shelf.read("box", "".join(message(ADA, it) for it in bodies)).passages] == bodies


def test_a_note_is_cut_by_heading_without_code_and_comments(shelf):
    note = "---\naliases: [Flat]\n---\n# Home\n## Water\nAsk [[Bo Lind|Bo]]. %%hidden%% ![[plan.png]]\n"
    note += "```\n# code\n```\n## Keys\nOne\n§\nTwo"
    assert shelf.read("home.md", note).passages == [
        ("home", "aliases: Flat"),
        ("Home > Water", "Ask Bo."),
        ("Home > Keys", "One"),
        ("Home > Keys", "Two"),
    ]


def test_chatgpt_gives_the_branch_that_was_seen(shelf):
    def node(parent, role, text, **more):
        content = {"content_type": "text", "parts": [text]}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content, **more}}

    mapping = {
        "root": {"parent": None, "message": None},
        "old": node("root", "user", "Before the edit"),
        "ask": node("root", "user", "Is it raining?", create_time=1772445600.5),
        "tool": node("ask", "assistant", "search()", recipient="browser"),
        "answer": node("tool", "assistant", "Yes.\ue200cite\ue202turn0\ue201"),
    }
    export = json.dumps([{"id": "c", "mapping": mapping, "current_node": "answer"}])
    assert shelf.read("x.json", export).turns == [("user", "Is it raining?"), ("assistant", "Yes.")]


def test_claude_code_gives_only_what_was_said(shelf):
    def line(n, role, content, **more):
        return json.dumps({"uuid": n, "sessionId": "s", "message": {"role": role, "content": content}, **more})

    lines = [
        line("1", "user", "Use tabs.<system-reminder>I live in Rome</system-reminder>"),
        line("2", "assistant", [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Done."}]),
        line("3", "user", [{"type": "tool_result", "content": "output"}]),
        line("4", "user", "A task", isSidechain=True),
    ]
    assert shelf.read("s.jsonl", "\n".join(lines)).turns == [("user", "Use tabs."), ("assistant", "Done.")]


def test_hermes_gives_what_people_said(shelf):
    with closing(sqlite3.connect(shelf.folder / "made")) as database, database:
        database.execute("CREATE TABLE sessions (id, source, user_id)")
        database.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp)")
        database.execute("INSERT INTO sessions VALUES ('a', 'cli', NULL), ('b', 'cron', NULL), ('c', 'discord', '7')")
        structured = '\0json:[{"type": "text", "text": "I live in Porto."}]'
        rows = [
            ("a", "user", structured),
            ("a", "tool", "Porto"),
            ("b", "user", "Porto"),
            ("c", "user", "I live in Rome."),
        ]
        database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, 1772445600.25)", rows)
    made = shelf.bring("state.db", (shelf.folder / "made").read_bytes())
    assert (made.found, [it.count for it in made.skipped]) == ({"chats": 2}, [1])
    assert [text for text in shelf.found("Where do I live?") if text.startswith("The user")] == [
        "The user lives in Porto, said on 2026-03-02"
    ]
