"""Small files of each format, and a folder to import them from."""

import json
from itertools import count

from elephas_dagster import api, config
from elephas_dagster.common import clock
from elephas_dagster.ingest.imports import files, formats
from elephas_dagster.ingest.imports.importer import Context
from elephas_dagster.model.imported import Observed, Passage, Said
from elephas_dagster.model.ontology import decode_record

_numbers = count()


def card(*lines, version="3.0"):
    return "\r\n".join(["BEGIN:VCARD", f"VERSION:{version}", *lines, "END:VCARD", ""])


def event(*lines):
    return "\r\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT", ""])


def calendar(*blocks):
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{''.join(blocks)}END:VCALENDAR\r\n"


def message(sender, body="Hello.", *headers, day=2, subject="News"):
    start = f"From x Mon Mar  2 10:00:00 2026\nMessage-ID: <{next(_numbers)}@post.example>"
    fields = [start, f"Date: {day} Mar 2026 10:00:00 +0000", f"From: {sender}", f"Subject: {subject}", *headers]
    return "\n".join([*fields, "", body, "", ""])


def claude_export(*texts):
    turns = [
        {
            "uuid": f"m{n}",
            "sender": ("human", "assistant")[n % 2],
            "text": text,
            "created_at": f"2026-03-02T10:0{n}:00Z",
        }
        for n, text in enumerate(texts)
    ]
    return json.dumps([{"uuid": "c1", "chat_messages": turns}])


class Shelf:
    def __init__(self, memory, folder):
        self.memory, self.root, self.folder = memory, memory.root, folder

    def write(self, name, content):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def bring(self, name, content, **options):
        return api.import_paths(self.root, [self.write(name, content)], **options).imported

    def read(self, name, content):
        """What an importer makes of a file, without a pass."""
        [file] = files.under(self.write(name, content), but=self.root.home)
        context = Context(config.Config(timezone="UTC"), clock.now(), "default", file.path, file.place)
        importer = formats.importer_of(file)
        return Read([item for piece in importer.split(file) for item in importer.read(piece, context)])

    def found(self, question, **options):
        return [result.text for result in api.recall(self.root, question, **options).results]

    def facts(self, subject=None):
        return sorted(fact.text for fact in api.current(self.root, subject).items)


class Read:
    def __init__(self, items):
        parts = [part for item in items for part in item.parts]
        observed = [part for part in parts if isinstance(part, Observed)]
        records = {key: decode_record(body) for part in observed for key, body in part.records.items()}
        self.records = list(records.values())
        self.people = [record for record in self.records if record.type == "Person" and not record.owner]
        self.events = sorted((it.event_time[:16], it.name) for it in self.records if it.type == "Event")
        signals = [part.signal for part in observed if part.signal.predicate]
        self.links = {(records[it.subject].name, it.predicate, records[it.object].name) for it in signals}
        self.passages = [(part.heading, part.text) for part in parts if isinstance(part, Passage)]
        self.turns = [(part.event.role, part.event.content) for part in parts if isinstance(part, Said)]
        self.losses = [loss for item in items for loss in item.losses]
