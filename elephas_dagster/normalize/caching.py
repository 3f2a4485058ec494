"""Caches for normal forms and comparisons, which recur all through a pass."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
_caches: list[Any] = []


def remembered(function: F) -> F:
    """Cache a function until `forget_forms` is called."""
    _caches.append(lru_cache(1 << 18)(function))
    return cast(F, _caches[-1])


def forget_forms() -> None:
    """Empty the caches, which after a pass over everything hold much of its memory."""
    for cache in _caches:
        cache.cache_clear()
