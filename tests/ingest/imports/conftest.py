import pytest
from ingest.imports.samples import Shelf


@pytest.fixture
def shelf(memory, tmp_path_factory):
    return Shelf(memory, tmp_path_factory.mktemp("files"))
