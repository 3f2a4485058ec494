"""The embedding model, from a folder or the Hugging Face Hub. It is loaded once a process."""

import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elephas_dagster.retrieval import model_files
from elephas_dagster.retrieval.model_files import Files

Vectors = NDArray[np.float32]
MOST_TOKENS, MOST_CHARACTERS = 256, 2000
RETRY_SECONDS = 600


class Model:
    def __init__(self, files: Files) -> None:
        # It reports to its makers as it starts, so this comes before the import.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        # The program around us may have started it already.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # More threads gain little on one short text, and spin while they wait.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(files.weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [it.name for it in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        self._cut = Truncation(min(MOST_TOKENS, files.recipe.most_tokens or MOST_TOKENS))
        self._recipe = files.recipe

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Embed passages, as vectors of length 1."""
        # Each is run alone, since in a quantized model the others in a batch would sway it.
        return np.array([self._embedded(self._recipe.passage_prefix, text) for text in texts], np.float32)

    def embed_query(self, text: str) -> Vectors:
        """Embed a question, as one vector to compare with those of passages."""
        return self._embedded(self._recipe.query_prefix, text)

    def packed(self, texts: Sequence[str]) -> list[bytes]:
        """Embed passages in the form in which they are stored."""
        return [vector.astype("<f2").tobytes() for vector in self.embed(texts)]

    def _embedded(self, prefix: str, text: str) -> Vectors:
        text = prefix + text[:MOST_CHARACTERS]
        text = text.lower() if self._recipe.lower_case else text
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._cut).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [tokens] = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if tokens.ndim != 2:
            raise ValueError("its first output is not a vector for each token")
        pooled: Vectors = (tokens[0] if self._recipe.pooling == "cls" else tokens.mean(axis=0)).astype(np.float32)
        return pooled / np.float32(np.linalg.norm(pooled))


def unpacked(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), "<f2").astype(np.float32).reshape(len(blobs), -1)


_lock = threading.Lock()
_loaded: dict[str, tuple[Model | str, float]] = {}


def load(name: str | None, base: Path) -> Model | str:
    """Return the model, or else a sentence that says why there is none. A folder is sought from `base`."""
    if not name:
        return "No embedding model is set, so recall searches text only."
    folder = base / Path(name).expanduser()
    with _lock:
        key = str(folder) if folder.is_dir() else name
        found, since = _loaded.get(key, ("", -np.inf))
        if isinstance(found, str) and time.monotonic() - since > RETRY_SECONDS:
            try:
                found = Model(model_files.in_folder(folder) if folder.is_dir() else model_files.from_hub(name))
                found.embed(["a trial"])
            except Exception as error:  # each library has its own, and recall works without any of them
                cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
                found = f"The embedding model {name} cannot be loaded ({cause}), so recall searches text only."
            _loaded[key] = found, time.monotonic()
    return found
