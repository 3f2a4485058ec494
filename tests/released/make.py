"""Writes format_1.tar.gz: a root and its backup as release 3.0.0 (commit cc3518b) stored them.

Run it with that release's Python, and a new folder to make the root in: make.py /srv/memory
"""

import json
import platform
import sys
import tarfile
from datetime import UTC, datetime
from pathlib import Path

from elephas_dagster import api, clock
from elephas_dagster.store.lock import write_lock

OFFSET = datetime.now(UTC) - datetime(2026, 7, 1, tzinfo=UTC)
clock.now = lambda: clock.stamp(datetime.now(UTC) - OFFSET)
platform.node = lambda: "host"
root = api.Root(sys.argv[1])


def write(path, content):
    (root.path / path).parent.mkdir(parents=True, exist_ok=True)
    (root.path / path).write_text(json.dumps(content))


def journal(name, people=(), links=(), confidence="high", **more):
    entities = [{"name": name, "type": "Person", "email": email} for name, email in people]
    lists = {"entities_observed": entities, "relationships_observed": list(links)}
    write(f"journals/ocas-weave/2026-06-01/{name}.json", {"run_id": name, "confidence": confidence, **lists, **more})


def link(source, kind, target, **more):
    return {"source": source, "type": kind, "target": target, **more}


write("db/ocas-elephas/config.json", {"mine": 1, "recall": {"model": "none"}})
write("notes.md", "Atlas is in beta")
ADA, BEN = ("Ada Quill", "ada@quill.example"), ("Ben Ortiz", "ben@ortiz.example")
journal("people", [ADA, BEN, ("Benny O", "benny@home.example"), ("Wilma Oakhurst", "wilma@oak.example")])
journal("job", [ADA], [link("Ada Quill", "works_at", "Fernhill")])
journal("ended", [BEN], [link("Ben Ortiz", "works_at", "Oxbow", valid_from="2019-01-01", end_date="2021-06-01")])
journal("future", [ADA], [link("Ada Quill", "lives_in", "Lisbon")], timestamp="2099-01-01T00:00:00Z")
journal("rumour", [("Uma Rao", "uma@rao.example")], confidence="low")
write(
    "db/ocas-elephas/intake/a.signal.json",
    {"source_skill": "look", "confidence": "high", "payload": {"name": "Elm Spa", "type": "Place"}},
)
api.extract(root, "message_in", "My dose is 2.5 mg. I love jazz.", role="user", occurred_at="2026-06-02")
api.extract(root, "message_in", "I live in Dundee.", "counsellor", role="user", occurred_at="2026-06-03")
api.extract(
    root,
    "message_in",
    "My wifi password is Zebra991x. I like password Lemur552x.",
    role="user",
    meta={"password": "Heron314x"},
)
api.run(root)
api.remember(root, "My bank password is Otter77x", "bank")
(root.journals / "ocas-weave/2026-06-01/ended.json").unlink()
(root.journals / "old/2026-06-01").mkdir(parents=True)
(root.journals / "ocas-weave/2026-06-01/rumour.json").rename(root.journals / "old/2026-06-01/rumour.json")
api.run(root)
api.merge(root, "ben@ortiz.example", "benny@home.example")
api.assert_fact(root, "entity:Atlas", "status", "beta", ["doc:notes.md"])
corrections = [api.correct(root, "editor", f"My editor is {name}") for name in ("Vim", "Nano", "Helix")]
api.undo(root, corrections[1].decision_id)
api.erase(root, "wilma@oak.example", confirm=True)
api.consolidate(root, api.Depth.DEEP)
with write_lock(root, "a pass"):
    api.remember(root, "I am allergic to shellfish", "allergy")
    api.remember(root, "My mail password is Bison808x", "mail")
api.extract(root, "tool_result", "DB_PASSWORD=Gecko246x", role="tool")
api.backup(root, root.path / "backup.tar.gz")
write("published.json", {hit.node.id: [hit.node.name, hit.node.record_time] for hit in api.query(root).nodes})
with tarfile.open(Path(__file__).with_name("format_1.tar.gz"), "w:gz") as tar:
    tar.add(root.path, "root")
