"""Reads how an embedding model must be run, from the files that sentence-transformers saves beside it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")
Finder = Callable[[str], Path | None]  # gives a model's file by its name, if the model has it
MODULES, POOLING = "modules.json", "1_Pooling/config.json"
PROMPTS, LIMITS = "config_sentence_transformers.json", "sentence_bert_config.json"
_FOLLOWED = ("Transformer", "Pooling", "Normalize")
_POOLING_EXAMPLE = '{"pooling_mode_mean_tokens": true} or {"pooling_mode_cls_token": true}'
_PROMPTS_EXAMPLE = '{"prompts": {"query": "query: ", "passage": "passage: "}}, or {"prompts": {}} if it takes none'


class Recipe(NamedTuple):
    pooling: Literal["mean", "cls"] = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    most_tokens: int | None = None
    lower_case: bool = False


class _Module(msgspec.Struct):
    type: str
    path: str = ""


class _Prompts(msgspec.Struct):
    prompts: dict[str, str] | None = None
    default_prompt_name: str | None = None


class _Limits(msgspec.Struct):
    max_seq_length: int | None = None
    do_lower_case: bool = False


def read(find: Finder, *, tells_prefixes: bool = False) -> Recipe:
    """Read a model's recipe. Raises ValueError, with what to do, if it cannot be known or followed.

    `tells_prefixes` is for a model whose files can be trusted to list its prefixes, if it has any.
    """
    pooling_file = _pooling_file(find)
    settings = _decoded(find, pooling_file, dict[str, Any])
    if settings is None:
        raise ValueError(f"its pooling is unknown: put it in a folder, and add {pooling_file} with {_POOLING_EXAMPLE}")
    pooling, (query, passage) = _pooling(settings), _prefixes(find, tells_prefixes)
    if pooling == "mean" and (query or passage) and not settings.get("include_prompt", True):
        raise ValueError("it leaves its prefixes out of the mean, which is not supported")
    limits = _decoded(find, LIMITS, _Limits) or _Limits()
    return Recipe(pooling, query, passage, limits.max_seq_length, limits.do_lower_case)


def _pooling_file(find: Finder) -> str:
    modules = {module.type.rpartition(".")[2]: module for module in _decoded(find, MODULES, list[_Module]) or []}
    if others := [name for name in modules if name not in _FOLLOWED]:
        raise ValueError(f"its {MODULES} has a {others[0]} step, which is not supported")
    return f"{modules['Pooling'].path}/config.json" if "Pooling" in modules else POOLING


def _pooling(settings: dict[str, Any]) -> Literal["mean", "cls"]:
    # Older versions save a flag for each mode, and newer ones its name.
    flagged = [
        key.removeprefix("pooling_mode_") for key, on in settings.items() if key.startswith("pooling_mode_") and on
    ]
    named = settings.get("pooling_mode") or flagged
    match modes := named if isinstance(named, list) else [named]:
        case ["mean" | "mean_tokens"]:
            return "mean"
        case ["cls" | "cls_token"]:
            return "cls"
    raise ValueError(f"it pools by {' and '.join(modes) or 'nothing'}, and only mean or CLS pooling is supported")


def _prefixes(find: Finder, tells_prefixes: bool) -> tuple[str, str]:
    saved = _decoded(find, PROMPTS, _Prompts) or _Prompts()
    # Silence does not mean none: e5 and bge need prefixes that only their model cards give.
    if saved.prompts is None and not tells_prefixes:
        raise ValueError(
            f"its prefixes are unknown: put it in a folder, and give those of its model card in {PROMPTS},"
            f" as in {_PROMPTS_EXAMPLE}"
        )
    prompts = saved.prompts or {}
    default = prompts.get(saved.default_prompt_name or "", "")
    query = prompts.get("query") or default
    passage = next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), default)
    if any(prompts.values()) and not (query or passage):
        raise ValueError(f'none of its prompts is named "query" or "passage": name them so in {PROMPTS}')
    return query, passage


def _decoded(find: Finder, name: str, shape: type[T]) -> T | None:
    path = find(name)
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape) if path else None
    except msgspec.DecodeError as error:
        raise ValueError(f"its {name} cannot be read: {error}") from None
