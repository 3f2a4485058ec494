"""The `ladybug` resource: Cypher on Chronicle for any asset, and the write lock for the stages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import dagster as dg
import pandas as pd
from pydantic import Field, PrivateAttr

from elephas_dagster.common.paths import Root
from elephas_dagster.deployment.writer import Writer
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import cypher


class LadybugDBResource(dg.ConfigurableResource["LadybugDBResource"]):
    """Queries Chronicle without a lock, and lends the stages the write lock until their run ends."""

    root: str = Field(description="The folder that holds journals/ and db/.")
    record_names: bool = Field(False, description="Record previews and messages even where no erasure can reach them.")
    _writer: Writer = PrivateAttr()

    def rows(self, statement: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run one Cypher statement that only reads. A text parameter is written as `decode($name)`."""
        columns, rows = self._read(statement, parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def frame(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Do as `rows` does, and return a frame. It has its columns even when nothing matches."""
        columns, rows = self._read(statement, parameters)
        return pd.DataFrame(rows, columns=columns)

    @property
    def writer(self) -> Writer:
        """The writer that the stages and checks of this run share."""
        return self._writer

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with Writer(Root(self.root), context, record_names=self.record_names) as self._writer:
            yield self

    def _read(self, statement: str, parameters: dict[str, Any]) -> cypher.Table:
        path = Root(self.root).chronicle
        if not path.exists():
            raise ElephasError(f"{path} does not exist yet. Materialize `chronicle` first.")
        return cypher.read(path, statement, parameters=parameters)
