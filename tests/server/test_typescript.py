import os
import subprocess
from pathlib import Path

import pytest
from server.serving import served

from elephas_dagster import api

CLIENT = Path(__file__).parents[2] / "clients" / "typescript"


@pytest.mark.skipif(not (CLIENT / "node_modules").exists(), reason="run `npm install` in clients/typescript")
def test_the_typescript_client_works_with_the_real_server(memory):
    memory.configure(recall={"model": None})
    api.init(memory.root)
    with served(memory) as server:
        environment = {
            **os.environ,
            "ELEPHAS_URL": server.url,
            "ELEPHAS_ROOT": str(memory.root.path),
            "ELEPHAS_TOKEN": "",
        }
        ran = subprocess.run(["npm", "test"], cwd=CLIENT, env=environment, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stdout + ran.stderr
