"""Journals in the specified form, and the folders they go in."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from elephas_dagster.model.ontology import Json


def domain(organization: str) -> str:
    """Make up the web domain of an invented organization."""
    return f"{organization.lower().replace(' ', '-')}.example"


@dataclass(slots=True)
class Journal:
    skill: str
    time: datetime
    confidence: str = "high"
    action: str = ""  # the intent of an executed action
    entities: list[Json] = field(default_factory=list)
    relationships: list[Json] = field(default_factory=list)
    preferences: list[Json] = field(default_factory=list)

    def entity(self, kind: str, name: str, **details: object) -> str:
        """List an entity, and return the name by which a relationship can refer to it."""
        stated = {key: value for key, value in details.items() if value != ""}
        self.entities.append({"type": kind, "name": name, "confidence": self.confidence, **stated})
        return name

    def person(self, name: str, *, email: str = "", phone: str = "", external_id: str = "", **details: object) -> str:
        given = {"email": email, "phone": phone, "external_id": external_id}
        identifiers = [{"type": kind, "value": value} for kind, value in given.items() if value]
        return self.entity("Person", name, identifiers=identifiers or "", **details)

    def link(self, source: str, kind: str, target: str, **details: object) -> None:
        ends = {"source": source, "type": kind, "target": target}
        self.relationships.append({**ends, "confidence": self.confidence, **details})

    def event(self, title: str, time: datetime, venue: str, attendees: list[str]) -> None:
        self.entity("Event", title, event_time=stamp(time))
        self.link(title, "occurred_at", self.entity("Place", venue))
        for name in attendees:
            self.link(name, "attended", title, event_time=stamp(time))

    def home(self, name: str, city: str, since: datetime) -> None:
        self.link(name, "lives_in", self.entity("Place", city, place_type="city"), valid_from=stamp(since))

    def preference(self, category: str, value: str, *, liked: bool) -> None:
        valence = "positive" if liked else "negative"
        self.preferences.append(
            {"category": category, "value": value, "valence": valence, "confidence": self.confidence}
        )


class Writer:
    """Writes journals under a root. Run ids start with `series`, so that several sets can share one."""

    def __init__(self, root: Path, series: str) -> None:
        self._root, self._series, self._written = root, series, 0
        self._folders: set[str] = set()

    def write(self, journal: Journal) -> None:
        self._written += 1
        run_id = f"r_{self._series}_{self._written:07d}"
        folder = f"{self._root}/journals/ocas-{journal.skill}/{journal.time.date()}"
        if folder not in self._folders:
            Path(folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        with open(f"{folder}/{run_id}.json", "wb", buffering=0) as file:
            file.write(json.dumps(_document(journal, run_id), ensure_ascii=False).encode())


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def _document(journal: Journal, run_id: str) -> Json:
    return {
        "run_identity": {
            "run_id": run_id,
            "comparison_group_id": f"cg_{run_id[2:]}",
            "role": "champion",
            "skill_name": f"ocas-{journal.skill}",
            "timestamp_start": stamp(journal.time),
            "timestamp_end": stamp(journal.time + timedelta(seconds=2)),
            "journal_spec_version": "1.3",
            "journal_type": "action" if journal.action else "research" if journal.skill == "scout" else "observation",
        },
        "decision": {
            "payload": {
                "entities_observed": journal.entities,
                "relationships_observed": journal.relationships,
                "preferences_observed": journal.preferences,
            }
        },
        "action": {
            "side_effect_intent": journal.action or None,
            "side_effect_executed": bool(journal.action),
            "external_reference": f"ref_{run_id[2:]}" if journal.action else None,
        },
    }
