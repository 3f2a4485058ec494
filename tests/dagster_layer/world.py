"""A root, a Dagster instance, and the files that the tests drop there."""

import json
import uuid
from functools import cached_property

import dagster as dg

# Dagster has no public way to record a run without executing it.
from dagster._core.test_utils import create_run_for_test

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.definitions import build_definitions
from elephas_dagster.deployment import tags
from elephas_dagster.graph import schema
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import registry, runner
from elephas_dagster.store.ledger import Ledger


def person(name, confidence="high"):
    email = f"{''.join(filter(str.isalpha, name.lower()))}@mail.example"
    identifiers = [{"type": "email", "value": email}]
    return {"type": "Person", "name": name, "confidence": confidence, "identifiers": identifiers}


def link(source, target):
    return {"source": source, "type": "knows", "target": target, "confidence": "high"}


def recorded_run(instance, job="immediate_pass", **fields):
    return create_run_for_test(instance, job, **fields)


def day(ago=0):
    return clock.local_day(clock.shifted(clock.now(), -ago), config.Config().zone)


class World:
    def __init__(self, root, instance=None):
        self.root, self.instance = root, instance
        config.load(root)

    @cached_property
    def defs(self):
        return build_definitions(self.root)

    def journal(self, *people, links=(), ago=0, role="champion"):
        run_id = uuid.uuid4().hex
        identity = {"run_id": run_id, "role": role, "timestamp_start": clock.shifted(clock.now(), -ago)}
        payload = {"entities_observed": people, "relationships_observed": links}
        path = self.root.journals / "ocas-scout" / day(ago) / f"{run_id}.json"
        return self._drop(path, {"run_identity": identity, "decision": {"payload": payload}})

    def intake(self, entity):
        key = uuid.uuid4().hex
        signal = {"id": key, "source_skill": "ocas-weave", "timestamp": clock.now(), "payload": entity}
        return self._drop(self.root.intake / f"{key}.signal.json", signal)

    def _drop(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".tmp").write_text(json.dumps(content))
        return path.with_suffix(".tmp").rename(path)

    def routine(self, depth=Depth.IMMEDIATE, **options):
        """A pass as a sensor or a schedule launches it."""
        job = self.defs.resolve_job_def(tags.job_name(depth))
        return job.execute_in_process(instance=self.instance, partition_key=day(), tags=tags.ROUTINE, **options)

    def materialize(self, *names, **options):
        """Assets chosen in the UI."""
        job = self.defs.resolve_implicit_global_asset_job_def()
        keys = [dg.AssetKey(name) for name in names]
        return job.execute_in_process(instance=self.instance, asset_selection=keys, **options)

    def direct(self, depth=Depth.IMMEDIATE, stages=registry.EVERYTHING):
        """A pass as the command line makes it."""
        with runner.writing(self.root, "elephas.run") as run:
            run.depth = depth
            runner.perform(run, stages)

    def ledger(self):
        return Ledger(self.root.ledger)

    def names(self):
        with schema.opened(self.root.chronicle) as chronicle:
            return {name for (name,) in chronicle.rows("MATCH (e:Entity) RETURN e.name")}

    def action_journals(self):
        return [json.loads(path.read_text()) for path in self.root.own_journals.rglob("*.json")]
