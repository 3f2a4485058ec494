"""Fills a new ledger from a graph that an earlier one built."""

import json
from collections import defaultdict

import msgspec

from elephas_dagster.common import clock
from elephas_dagster.common.paths import SKILL
from elephas_dagster.graph.inspection import Tables
from elephas_dagster.graph.projection import PROVENANCE
from elephas_dagster.graph.schema import KNOWLEDGE
from elephas_dagster.model.confidence import Tally
from elephas_dagster.model.decisions import of_any_format
from elephas_dagster.model.ontology import LOW, TIER_NUMBERS, decode_record, new_signal
from elephas_dagster.model.rows import Candidate, Cluster, Fact, Inference, Member, Node
from elephas_dagster.store import clusters, decisions, files, legacy_ids, signals
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.legacy_ids import Former

_RECOVERED = "recovered from the graph"


def recover(run: Run, tables: Tables) -> None:
    """Enter all that lasts. The stages then derive the rest."""
    lasting: dict[str, dict[str, str]] = defaultdict(dict)
    for row in tables["Lasting"]:
        lasting[row["kind"]][row["id"]] = row["body"]
    candidates = [row for row in tables["Candidate"] if row["id"] not in lasting["former"]]
    records = {row["id"]: row["proposed_data"] for row in candidates}
    legacy_ids.add(run.ledger, [Former(*json.loads(body)) for body in lasting["former"].values()])
    _signals(run, tables, records)
    for _, body in sorted(lasting["decision"].items(), key=lambda item: json.loads(item[1])["n"]):
        if not decisions.by_id(run.ledger, (decision := of_any_format(body)).id):
            decisions.add(run.ledger, decision)
    decisions.mark_logged(run.ledger)
    run.ledger.put("candidates", [Candidate(row["id"], "", row["created_at"]) for row in candidates])
    _clusters(run, tables, [row for row in candidates if "cluster_id" in row], lasting["cluster"])
    _facts(run, tables)


def _signals(run: Run, tables: Tables, records: dict[str, str]) -> None:
    rows, numbers = [], dict[str | None, int | None]({None: None})
    for row in tables["Signal"]:
        # A graph of format 1 lacks the last field.
        provenance = dict(zip(PROVENANCE, json.loads(row["provenance"]), strict=False))
        file = provenance.pop("file")
        day = clock.local_day(row["timestamp"], run.config.zone)
        if file not in numbers:
            numbers[file] = files.remember(run.ledger, file, day)
        signal = new_signal(
            id=row["id"],
            skill=row["source_skill"],
            source_type=row["source_type"],
            journal_type=row["source_journal_type"],
            seen_at=row["timestamp"],
            day=day,
            relevance=row["user_relevance"],
            payload=row["payload"],
            **provenance,
        )
        # One that was published before it was scored has no record here, and is read again from its file.
        if signal.subject in records and (not signal.object or signal.object in records):
            rows.append((numbers[file], *signal))
    signals.add(run.ledger, rows, records)


def _clusters(run: Run, tables: Tables, candidates: list[dict[str, str]], unusual: dict[str, str]) -> None:
    """Recover the clusters. `unusual` has those whose anchor their id does not tell."""
    nodes = {row["id"]: row for table in KNOWLEDGE for row in tables[table]}
    found = {key: Cluster(*json.loads(body)[:-1]) for key, body in unusual.items()}
    record_times = {key: json.loads(body)[-1] for key, body in unusual.items()}
    anchors = {key: cluster.anchor for key, cluster in found.items()}
    merges = {
        anchors.get(merge["merged_id"], merge["merged_id"]): (merge["reason"], merge["merged_at"], merge["merged_by"])
        for row in tables["Entity"]
        for merge in json.loads(row["merge_history"])
    }
    members, statuses = [], {}
    for row in candidates:
        key, it = row["cluster_id"], decode_record(row["proposed_data"])
        members.append(Member(row["id"], key, *merges.get(row["id"], ())))
        statuses[key] = row
        if key not in found and key.partition("_")[2] == row["id"].partition("_")[2]:
            found[key] = Cluster(key, row["id"], it.type, it.name, row["proposed_data"], "", None, row["created_at"])
    judged, taken = [], clusters.names(run.ledger, None)
    for key, cluster in found.items():
        cluster.keys, cluster.evidence = None, encode(Tally())
        row, node = statuses.get(key, {}), nodes.get(key, {})
        times = cluster.created_at, row.get("resolved_at"), node.get("record_time") or record_times.get(key)
        status = msgspec.convert(row.get("status", "merged"), Node.__annotations__["status"])
        judged.append(Node(key, status, _RECOVERED, LOW, 0, node.get("source_skill", SKILL), None, *times))
    run.ledger.put("members", members)
    run.ledger.put("clusters", [cluster for key, cluster in found.items() if key not in taken])
    run.ledger.put("nodes", [node for node in judged if node.id not in taken])


def _facts(run: Run, tables: Tables) -> None:
    facts = []
    for row in tables["Relates"] + tables["Fact"]:
        ends = row.get("from") or row["subject_id"], row["relationship_type"], row.get("to"), row.get("object")
        times = row.get("event_time"), row.get("valid_from"), row.get("valid_until")
        recorded, tier = row["record_time"], TIER_NUMBERS[row["confidence"]]
        facts.append(
            Fact(
                row["id"],
                *ends,
                "confirmed",
                _RECOVERED,
                tier,
                row["evidence_refs"],
                *times,
                "",
                None,
                recorded,
                recorded,
            )
        )
    run.ledger.put("facts", facts)
    about = defaultdict(list)
    for edge in tables["Infers"]:
        about[edge["from"]].append(edge["to"])
    inferences = [
        Inference(
            row["id"],
            row["inference_type"],
            TIER_NUMBERS[row["confidence"]],
            row["description"],
            encode(sorted(about[row["id"]])),
            row["supporting_nodes"],
            row["details"],
            row["created_at"],
        )
        for row in tables["Inference"]
    ]
    run.ledger.put("inferences", inferences)
