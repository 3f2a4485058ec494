import dagster as dg
import pytest
from dagster_layer.world import day, person

from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import log_redaction
from elephas_dagster.errors import ElephasError
from elephas_dagster.maintenance import takeover
from elephas_dagster.pipeline import runner
from elephas_dagster.store.lock import write_lock

NAMES = "Quill", "bea-stone", "Marsh", "Field", "North"


def test_only_the_instance_in_the_root_is_erasable(tmp_path):
    root = Root(tmp_path)
    root.dagster.mkdir(parents=True)
    with dg.DagsterInstance.local_temp(str(root.dagster)) as instance:
        assert log_redaction.is_erasable(instance, root)
        assert not log_redaction.is_erasable(instance, Root(tmp_path / "other"))


@pytest.mark.parametrize("allowed", [False, True])
def test_elsewhere_names_are_recorded_only_if_allowed(world, monkeypatch, allowed):
    def recorded(*assets, **options):
        result = world.materialize(*assets, raise_on_error=False, **options)
        return "".join(map(dg.serialize_value, world.instance.all_logs(result.run_id)))

    def refuse(run):
        raise ElephasError(f"No {NAMES[3]}.")

    monkeypatch.setenv(log_redaction.RECORD_NAMES, str(int(allowed)))
    monkeypatch.setattr(log_redaction, "is_erasable", lambda *_: False)
    monkeypatch.setattr(takeover, "ensure_ours", lambda run: run.notices.append(NAMES[2]))
    world.journal(person("Ada Quill")).with_name("bea-stone.json").write_text('{"cut": ')
    text = recorded("journals", "signals", partition_key=day())
    assert "dagster/row_count" in text and "unreadable_files" in text

    monkeypatch.setattr(runner, "perform", lambda *_: {}[NAMES[4]])
    text += recorded("candidates")
    monkeypatch.setattr(takeover, "ensure_ours", refuse)
    text += recorded("candidates")
    with write_lock(world.root, "elephas.rebuild"):
        text += recorded("candidates")

    assert {name: name in text for name in NAMES} == dict.fromkeys(NAMES, allowed)
    assert "KeyError" in text and "locked by elephas.rebuild" in text
    assert allowed or "ElephasError" in text
