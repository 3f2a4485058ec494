"""Normal forms and comparisons recur all through a pass, so they are remembered."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
_caches: list[Any] = []


def remembered(function: F) -> F:
    _caches.append(lru_cache(1 << 18)(function))
    return cast(F, _caches[-1])


def forget_forms() -> None:
    """After a pass over everything, they would keep most of its memory from being given back."""
    for cache in _caches:
        cache.cache_clear()
