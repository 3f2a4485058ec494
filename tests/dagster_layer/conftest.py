import dagster as dg
import pytest
from dagster_layer.world import World

from elephas_dagster.common.paths import Root


@pytest.fixture
def world(tmp_path):
    with dg.DagsterInstance.ephemeral() as instance:
        yield World(Root(tmp_path), instance)
