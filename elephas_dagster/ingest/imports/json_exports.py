"""Streams the conversations in a chat service's export."""

from collections.abc import Iterator

import ijson

from elephas_dagster.ingest.imports.files import InputFile, UnreadableError
from elephas_dagster.model.ontology import Json

_MARK = b"\xef\xbb\xbf"


def has_key(file: InputFile, key: str) -> bool:
    return file.head.lstrip().startswith(("[", "{")) and f'"{key}":' in file.head.replace('" :', '":')


def conversations(file: InputFile) -> Iterator[Json]:
    """Yield each conversation of a list, or the only one."""
    with file.open() as stream:
        stream.seek(len(_MARK) if stream.read(len(_MARK)) == _MARK else 0)
        try:
            yield from ijson.items(stream, "item" if file.head.lstrip().startswith("[") else "", use_float=True)
        except ijson.JSONError as error:
            raise UnreadableError(f"damaged JSON ({str(error).partition(chr(10))[0].strip()})") from None
