"""Runs the main job with an installed Elephas, from a folder that is not its checkout."""

import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

os.environ["ELEPHAS_ROOT"] = str(Path("root").resolve())


def main() -> None:
    from elephas_dagster import api, demo
    from elephas_dagster.definitions import defs
    from elephas_dagster.deployment import tags

    root = api.Root()
    demo.write_demo(root.path, datetime.now(UTC))
    job = defs.resolve_job_def(tags.job_name(api.Depth.DEEP))
    job.execute_in_process(
        partition_key="2026-01-01",
        tags=tags.ROUTINE,
        run_config={"loggers": {"console": {"config": {"log_level": "ERROR"}}}},
    )
    shown = subprocess.check_output([Path(sys.executable).with_name("elephas"), "query", demo.DEMO_PERSON], text=True)
    assert "lives in" in shown, shown
    package = Path(api.__file__).parents[1]
    assert all(any((package / "server" / "console" / folder).iterdir()) for folder in ("static", "templates"))
    print("The wheel runs the main job.")


if __name__ == "__main__":
    main()
