import json

import pytest

from elephas_dagster import config
from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError


def load(folder, text):
    root = Root(folder)
    root.create()
    root.config.write_text(text, encoding="utf-8")
    return config.load(root)


def test_a_missing_file_is_written_with_the_defaults(tmp_path):
    config.load(root := Root(tmp_path))
    written = json.loads(root.config.read_text())
    assert written["consolidation"] == {"immediate_interval_minutes": 15, "deep_interval_hours": 24}
    assert written["inference"] == {"enabled": True, "min_supporting_nodes": 3}


def test_a_file_edited_by_hand_is_read_and_its_unknown_keys_are_kept(tmp_path):
    text = (
        '\ufeff{"mine": 1, "retention": {"days": "7", "also": [],}, "predicates": {"rents": {"one_at_a_time": true}}}'
    )
    settings = load(tmp_path, text)
    assert settings.retention.days == 7
    assert settings.registry["rents"].one_at_a_time
    assert Root(tmp_path).config.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("retention.days", value) for value in ("true", "-1", "1.5", "NaN", "null", '"soon"', "[1]", "1e999")],
        *[("identity.auto_merge_threshold", value) for value in ("true", "NaN", '"nan"', "Infinity", "90", "0.5")],
        ("identity.phone_region", '"XX"'),
        ("consolidation.immediate_interval_minutes", "0"),
        ("inference.enabled", '"maybe"'),
        ("inference.min_supporting_nodes", "9" * 30),
        ("inference", "[]"),
        *[("timezone", value) for value in ('"Mars/Base"', '""', '"../x"', '"America"', '"a\\u0000"')],
        ("owner.identifiers", '[{"type": "mail", "value": "a@b.example"}]'),
        ("owner.name", '"Ada\\nQuill"'),
        ("predicates.knows", "{}"),
        ("predicates.Mentor Of", "{}"),
        ("predicates.rents", "true"),
        ("predicates.rents", '{"spellings": ["works_for"]}'),
        ("predicates.rents.object", '"House"'),
        ("predicates.rents.verbs", '[""]'),
    ],
)
def test_a_wrong_value_is_refused_by_name(tmp_path, name, value):
    for key in reversed(name.split(".")):
        value = f'{{"{key}": {value}}}'
    with pytest.raises(ElephasError) as refusal:
        load(tmp_path, value)
    cause = str(refusal.value).removeprefix(f"{Root(tmp_path).config}: ")
    assert all(key in cause for key in name.split("."))


@pytest.mark.parametrize("text", ["", "[]", "{} {}", '{"retention": {', "days = 3"])
def test_a_file_that_is_not_one_object_is_refused(tmp_path, text):
    with pytest.raises(ElephasError, match=r"config\.json: "):
        load(tmp_path, text)
