import json
import os
import subprocess
import sys

import numpy as np
import pytest

from elephas_dagster.config import Recall
from elephas_dagster.retrieval import embedder, model_files, model_recipe
from elephas_dagster.retrieval.model_recipe import LIMITS, MODULES, POOLING, PROMPTS, Recipe

MEAN, CLS = {"pooling_mode_mean_tokens": True}, {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
NO_PROMPTS = {"prompts": {}}


@pytest.fixture(scope="module")
def default():
    return model_files.from_hub(Recall().model)


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))


def copy_of(default, folder, files, altered=False):
    """Put the default model in a folder. If `altered`, it has a description more, and so is another model."""
    (folder / "tokenizer.json").write_bytes(default.tokenizer.read_bytes())
    (folder / "model.onnx").write_bytes(default.weights.read_bytes() + (b"\x32\x01x" if altered else b""))
    save(folder, files)
    return embedder.load(str(folder), folder)


def recipe_of(folder, files):
    save(folder, files)
    return model_recipe.read(lambda name: folder / name if name in files else None)


def test_the_default_is_pinned_and_a_bare_copy_of_it_serves(default, tmp_path):
    assert default.tokenizer.parent.name == model_files.DEFAULT_REVISION
    assert copy_of(default, tmp_path, {}).packed(["tea"]) == embedder.Model(default).packed(["tea"])


def test_another_bare_model_is_refused_with_the_file_to_add(default, tmp_path):
    assert f"add {POOLING} with" in copy_of(default, tmp_path, {}, altered=True)


def test_prefixes_go_before_questions_and_passages(default, tmp_path):
    files = {POOLING: MEAN, PROMPTS: {"prompts": {"query": "query: ", "passage": "passage: "}}}
    other, plain = copy_of(default, tmp_path, files, altered=True), embedder.Model(default)
    assert np.array_equal(other.embed_query("tea"), plain.embed_query("query: tea"))
    assert other.packed(["tea"]) == plain.packed(["passage: tea"])


def test_cls_pooling_takes_the_first_token(default, tmp_path):
    other = copy_of(default, tmp_path, {POOLING: CLS, PROMPTS: NO_PROMPTS}, altered=True)
    ids = np.array([[101, 5572, 102]], np.int64)  # [CLS] tea [SEP]
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    first = other._session.run(None, given)[0][0, 0]
    assert np.allclose(other.embed_query("tea"), first / np.linalg.norm(first))


@pytest.mark.parametrize(
    ("files", "recipe"),
    [
        (
            {POOLING: {"pooling_mode": "cls"}, PROMPTS: {"prompts": {"query": "Q ", "document": ""}}},
            Recipe("cls", "Q "),
        ),
        ({PROMPTS: {"prompts": {"all": "A "}, "default_prompt_name": "all"}}, Recipe("mean", "A ", "A ")),
        ({MODULES: [{"type": "models.Pooling", "path": "pool"}], "pool/config.json": CLS}, Recipe("cls")),
        ({LIMITS: {"max_seq_length": 128, "do_lower_case": True}}, Recipe(most_tokens=128, lower_case=True)),
    ],
)
def test_a_recipe_is_read_in_each_of_its_forms(tmp_path, files, recipe):
    assert recipe_of(tmp_path, {POOLING: MEAN, PROMPTS: NO_PROMPTS} | files) == recipe


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({PROMPTS: {"__version__": {}}}, f"prefixes are unknown.*{PROMPTS}"),
        ({PROMPTS: {"prompts": {"retrieval": "R "}}}, "none of its prompts"),
        ({POOLING: {"pooling_mode_lasttoken": True}}, "pools by lasttoken"),
        ({POOLING: CLS | MEAN}, "pools by cls_token and mean_tokens"),
        ({POOLING: MEAN | {"include_prompt": False}, PROMPTS: {"prompts": {"query": "Q "}}}, "out of the mean"),
        ({MODULES: [{"type": "models.Dense"}]}, "Dense step"),
        ({POOLING: []}, "cannot be read"),
    ],
)
def test_a_recipe_that_cannot_be_known_or_followed_is_refused(tmp_path, files, reason):
    with pytest.raises(ValueError, match=reason):
        recipe_of(tmp_path, {POOLING: MEAN, PROMPTS: NO_PROMPTS} | files)


def test_a_model_of_the_formats_makers_needs_no_list_of_prefixes(default, tmp_path, monkeypatch):
    copy_of(default, tmp_path, {POOLING: CLS})
    for source in ("_cached", "_downloaded"):
        monkeypatch.setattr(model_files, source, lambda *asked: next(tmp_path.glob(asked[-1]), None))
    assert model_files.from_hub("sentence-transformers/some-model").recipe == Recipe("cls")
    with pytest.raises(ValueError, match="prefixes are unknown"):
        model_files.from_hub("others/some-model")


@pytest.mark.usefixtures("default")
def test_a_cached_model_loads_offline_with_all_telemetry_off():
    script = """
import os, pathlib, sys
from huggingface_hub import constants
from elephas_dagster.config import Recall
from elephas_dagster.retrieval import embedder
at_import = []
sys.addaudithook(lambda event, given: event == "import" and given[0] == "onnxruntime"
                 and at_import.append(os.environ.get("ORT_DISABLE_TELEMETRY")))
print(type(embedder.load(Recall().model, pathlib.Path())).__name__, at_import[0], constants.HF_HUB_DISABLE_TELEMETRY)
"""
    ours = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name} | {"HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=ours, capture_output=True, text=True)
    assert done.stdout == "Model 1 True\n"
