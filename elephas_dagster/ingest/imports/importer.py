"""The interface that every format has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from elephas_dagster.config import Config
from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.model.imported import Item, Kind


class SkippedError(Exception):
    """An item is left out. The message is the cause under which it is counted, so it quotes nothing of the item."""


class Context(NamedTuple):
    """What an importer may know besides the item."""

    config: Config
    now: str
    anima: str
    path: str
    place: str  # the path from the one that the user named, with that one's own name


@dataclass(frozen=True)
class Importer:
    """Reads one format. A failure of `split` ends the file, and one of `read` costs only its piece."""

    kind: Kind
    recognises: Callable[[InputFile], bool]
    split: Callable[[InputFile], Iterable[Any]]  # into pieces that can be pickled, without holding them all
    read: Callable[[Any, Context], Iterable[Item]]  # may run in another process
