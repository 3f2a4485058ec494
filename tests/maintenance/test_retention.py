import os
from datetime import date, timedelta

from memory import person

from elephas_dagster.common import clock
from elephas_dagster.store.ledger import Ledger

HOME = "db/ocas-elephas"


def test_only_old_processed_files_and_our_own_old_journals_are_cleared(memory):
    def left():
        return {name for name, path in files.items() if path.exists()}

    memory.run()
    old, recent = (date.today() - timedelta(days) for days in (40, 20))
    files = {
        "theirs": memory.see(person("Ada Quill"), at=40),
        "our old": memory.write(f"journals/ocas-elephas/{old}/r.json", {}),
        "our recent": memory.write(f"journals/ocas-elephas/{recent}/r.json", {}),
        "no day": memory.write("journals/ocas-elephas/1-notes/r.json", {}),
        "error": memory.write(f"{HOME}/intake/errors/x.error", "?"),
        "from before": memory.write(f"{HOME}/intake/processed/before.signal.json", {}),
        "late": memory.write(f"{HOME}/intake/late.signal.json", {"payload": person("Uma Rao")}),
    }
    for path in files.values():
        os.utime(path, (10**9, 10**9))
    memory.run()
    files["late"] = memory.root.processed / "late.signal.json"
    assert left() == set(files)

    memory.configure(retention={"days": 30})
    assert len(memory.run().notices) == 2
    assert set(files) - left() == {"our old", "from before"}

    known = memory.knowledge()
    with Ledger(memory.root.ledger) as ledger:
        ledger.execute("UPDATE files SET read_at = ?", clock.shifted(clock.now(), -29.5))
    memory.configure(retention={"days": 29})
    memory.run()
    assert set(files) - left() == {"our old", "from before", "late"}
    assert (memory.knowledge(), memory.people(), memory.run().notices) == (known, ["Ada Quill", "Uma Rao"], [])
