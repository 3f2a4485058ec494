"""Runs dagster-daemon, with a shorter wait between the steps of a backfill."""

# The daemon's only public form is its command, which has no option for that wait.
from dagster._daemon import controller
from dagster._daemon.cli import main

if __name__ == "__main__":
    # No setting gives this. At the usual 30, a backfill's three steps spend longer waiting than working.
    controller.DEFAULT_DAEMON_INTERVAL_SECONDS = 3
    main()
