"""How often recall says `strong_match`, on questions that the store answers and on those that it does not.

    python benchmarks/recall/honesty.py benchmarks/recall/reported.toml [--text-only]

The stores and their questions are invented and model-labelled. A direct question counts only if the first result
has the expected words.
"""

import argparse
import json
import tempfile
import tomllib
from pathlib import Path

from elephas_dagster import api
from elephas_dagster.common import clock


def fill(root: api.Root, store: dict, *, text_only: bool) -> None:
    root.create()
    root.config.write_text(json.dumps({"recall": {"model": None}} if text_only else {}))
    fields = "source", "type", "target", "event_time"
    links = [dict(zip(fields, line.split(" | "), strict=False)) for line in store["links"]]
    journal = {"timestamp": clock.now(), "confidence": "high", "entities": store["entities"], "relationships": links}
    (folder := root.journals / "ocas-scout").mkdir()
    (folder / "journal.json").write_text(json.dumps(journal))
    for text in store["events"]:
        api.extract(root, "message_in", text, role="user")
    api.run(root)
    for line in store["claims"]:
        topic, text = line.split(" | ")
        api.remember(root, text, topic, publish=False)


def measure(path: Path, *, text_only: bool = False) -> dict:
    store = tomllib.loads(path.read_text(encoding="utf-8"))
    missed, overclaimed = [], []
    with tempfile.TemporaryDirectory() as folder:
        fill(root := api.Root(folder), store, text_only=text_only)
        for line in store["direct"]:
            question, expected = line.split(" | ")
            found = api.recall(root, question, diagnostics=True)
            if found.status != "strong_match" or expected not in found.results[0].text:
                missed.append(f"{question} {[it.text for it in found.results[:1]]} {found.diagnostics.reason}")
        unanswerable = [question for questions in store["unanswerable"].values() for question in questions]
        for question in unanswerable:
            if (found := api.recall(root, question)).status == "strong_match":
                overclaimed.append(f"{question} {found.results[0].text}")
    return {
        "direct": len(store["direct"]),
        "strong_when_direct": round(1 - len(missed) / len(store["direct"]), 3),
        "unanswerable": len(unanswerable),
        "strong_when_unanswerable": round(len(overclaimed) / len(unanswerable), 3),
        "missed": missed,
        "overclaimed": overclaimed,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--text-only", action="store_true", help="use no embedding model")
    options = parser.parse_args()
    print(json.dumps(measure(options.file, text_only=options.text_only), indent=1, ensure_ascii=False))
