"""Finds an embedding model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from elephas_dagster.config import Recall
from elephas_dagster.retrieval import model_recipe
from elephas_dagster.retrieval.model_recipe import Finder, Recipe

PATIENCE_SECONDS = 3
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MAKERS = "sentence-transformers/"  # of the format, whose own models list any prefixes that they take
# The default model has no files that tell its recipe. A copy of it is known by the SHA-256 of its weights.
_DEFAULT_WEIGHTS = (
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",  # quantized
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
)


class Files(NamedTuple):
    tokenizer: Path
    weights: Path
    recipe: Recipe


def in_folder(folder: Path) -> Files:
    def find(file: str) -> Path | None:
        return folder / file if (folder / file).is_file() else None

    tokenizer, weights = _tokenizer_and_weights(find)
    try:
        return Files(tokenizer, weights, model_recipe.read(find))
    except ValueError:
        with weights.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() not in _DEFAULT_WEIGHTS:
                raise
    return Files(tokenizer, weights, Recipe())


def from_hub(name: str) -> Files:
    """Take a model from the cache with no request at all, or else download it."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    # It read the variable when it was first imported, which the program around us may have done.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    revision = DEFAULT_REVISION if name == Recall().model else None

    def files(find: Finder) -> Files:
        # The recipe is read first, so that the weights of a refused model are never downloaded.
        recipe = Recipe() if revision else model_recipe.read(find, tells_prefixes=name.startswith(_MAKERS))
        return Files(*_tokenizer_and_weights(find), recipe)

    with suppress(FileNotFoundError, ValueError):
        return files(partial(_cached, name, revision))
    if not _downloaded(name, revision, TOKENIZER):
        raise FileNotFoundError(f"there is no such folder, and the hub has no {TOKENIZER} under that name")
    return files(partial(_downloaded, name, revision))


def _tokenizer_and_weights(find: Finder) -> tuple[Path, Path]:
    tokenizer, weights = find(TOKENIZER), next(filter(None, map(find, WEIGHTS)), None)
    if not (tokenizer and weights):
        raise FileNotFoundError(f"it needs {TOKENIZER} and one of {', '.join(WEIGHTS)}")
    return tokenizer, weights


def _cached(name: str, revision: str | None, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _downloaded(name: str, revision: str | None, file: str) -> Path | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        # A download retries for minutes, so one quick request first tells whether the hub answers and has the file.
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=PATIENCE_SECONDS)
    except HfHubHTTPError as error:
        if error.response is not None and error.response.status_code == 404:
            return None
        raise
    return Path(hf_hub_download(name, file, revision=revision))
