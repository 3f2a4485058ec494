"""Searches files that an erasure does not change: exports, backups, and other skills' data."""

import gzip
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from elephas_dagster.common.text import fold
from elephas_dagster.erasure.spelling import WIDEST_GAP, unescaped
from elephas_dagster.erasure.tombstones import Tombstones

# Small, so that only the text near a likely mention is searched word by word.
_CHUNK, _OVERLAP, _ROWS = 1 << 14, 1000, 128
_APART = "\n" * (WIDEST_GAP + 1)
_GZIP = b"\x1f\x8b"
_NOT_A_LETTER = bytes(code for code in range(128) if not chr(code).isalnum())


@dataclass(frozen=True)
class Search:
    stones: Tombstones
    keys: Collection[str]  # each form with only its letters and digits
    ids: Collection[str]

    def finds(self, path: Path) -> bool:
        with suppress(OSError, EOFError, ValueError, zlib.error):
            return bool(self.stones.hits(path.name)) or any(map(self._is_in, _texts(path)))
        return False

    def _is_in(self, text: str) -> bool:
        if any(key in text for key in self.ids):
            return True
        # Looking for the letters is much quicker than looking for the words, and rules most text out.
        letters = fold(unescaped(text)).encode().translate(None, _NOT_A_LETTER).decode()
        return any(key in letters for key in self.keys) and self.stones.redact(text) != text


def _texts(path: Path) -> Iterator[str]:
    if path.suffix == ".parquet":
        import pyarrow.parquet

        for batch in pyarrow.parquet.ParquetFile(path).iter_batches(_ROWS):
            yield _APART.join(str(value) for column in batch.columns for value in column.to_pylist())
        return
    with open(path, "rb") as raw:
        file, tail = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw, b""
        while chunk := file.read(_CHUNK):
            yield (tail + chunk).decode(errors="ignore")
            tail = chunk[-_OVERLAP:]
