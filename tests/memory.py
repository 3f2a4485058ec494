"""A root for tests: write journals into it, run passes, and read the graph as another skill would."""

import json
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta

from elephas_dagster import api
from elephas_dagster.graph import schema
from elephas_dagster.graph.stage import chronicle
from elephas_dagster.pipeline import passes, registry
from elephas_dagster.pipeline.reading import reading

IDENTIFIERS = ("email", "phone", "handle", "url", "external_id")


def person(name, confidence="high", **more):
    return thing(name, "Person", confidence, **more)


def thing(name, type="Thing", confidence="high", **more):
    identifiers = [{"type": kind, "value": more.pop(kind)} for kind in IDENTIFIERS if kind in more]
    fields = {"name": name, "type": type, "confidence": confidence, "identifiers": identifiers, **more}
    return {key: value for key, value in fields.items() if value}


def link(source, type, target, confidence="high", **more):
    return {"source": source, "type": type, "target": target, "confidence": confidence, **more}


def moment(at):
    """An ISO time, or a number of days ago."""
    return datetime.fromisoformat(at) if isinstance(at, str) else datetime.now(UTC) - timedelta(days=at)


class Memory:
    def __init__(self, path):
        self.root = api.Root(path)

    def see(self, *items, skill="weave", at=0.01, kind="observation", run_id=None, role="champion", action=None):
        when, name = moment(at), uuid.uuid4().hex[:8]
        journal = {
            "run_identity": {
                "run_id": run_id or f"r_{name}",
                "role": role,
                "skill_name": f"ocas-{skill}",
                "timestamp_start": when.isoformat(),
                "journal_type": kind,
            },
            "decision": {
                "payload": {
                    "entities_observed": [item for item in items if "name" in item],
                    "relationships_observed": [item for item in items if "source" in item],
                    "preferences_observed": [item for item in items if "preference" in item],
                }
            },
            "action": {"side_effect_intent": action, "side_effect_executed": bool(action)},
        }
        return self.write(f"journals/ocas-{skill}/{when.date()}/{name}.json", journal)

    def write(self, path, content):
        file = self.root.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return file

    def configure(self, **settings):
        self.write("db/ocas-elephas/config.json", settings)

    def run(self):
        return api.run(self.root)

    def deep(self):
        return passes.run_at(self.root, api.Depth.DEEP)

    def settle(self, depth=api.Depth.IMMEDIATE):
        """A pass that leaves the graph alone, for tests that read only the ledger and want to be quick."""
        stages = [stage for stage in registry.EVERYTHING if stage is not chronicle or not self.root.chronicle.exists()]
        return passes.perform(self.root, "elephas.run", stages, depth=depth)

    def cli(self, *arguments, **options):
        command = [sys.executable, "-m", "elephas_dagster", *arguments, "--root", str(self.root.path)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def rows(self, cypher):
        with schema.opened(self.root.chronicle) as chronicle:
            return sorted((row[0] if len(row) == 1 else tuple(row) for row in chronicle.rows(cypher)), key=str)

    def people(self):
        return self.rows(
            "MATCH (e:Entity {entity_type: 'Person'}) WHERE e.identity_state <> 'confirmed_same' RETURN e.name"
        )

    def links(self, past=False):
        ended = "IS NOT NULL" if past else "IS NULL"
        return self.rows(
            f"MATCH (a)-[r:Relates]->(b) WHERE r.valid_until {ended} RETURN a.name, r.relationship_type, b.name"
        )

    def names(self, type=None, **options):
        return sorted(hit.node.name for hit in api.query(self.root, type=type, limit=1000, **options).nodes)

    def say(self, text, **more):
        return api.extract(self.root, "message_in", text, **{"role": "user"} | more)

    def answers(self, question, **options):
        """The texts of the results that are said to answer a question."""
        return [it.text for it in api.recall(self.root, question, **options).results if it.supported]

    def claims(self, **options):
        return sorted(it.text for it in api.list_claims(self.root, **options).items)

    def node(self, text):
        return api.why(self.root, text).node

    def knowledge(self):
        """The live clusters and facts in the ledger, told by their signals, so that ids and times do not show."""
        with reading(self.root) as reader:
            execute, signals = reader.ledger.execute, {}
            for cluster, signal in execute("SELECT cluster, id FROM supports JOIN members USING (candidate)"):
                signals[cluster] = signals.get(cluster, frozenset()) | {signal}
            nodes = execute("SELECT id, status FROM nodes WHERE status <> 'merged'")
            facts = execute(
                "SELECT subject, object, predicate, literal, status, tier, evidence, valid_from, valid_until"
                " FROM facts WHERE status <> 'merged'"
            )
            return {(signals.get(key), status) for key, status in nodes} | {
                (frozenset((signals.get(a), signals.get(b))), *rest) for a, b, *rest in facts
            }
