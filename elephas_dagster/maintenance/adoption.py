"""Imports a graph that the original Elephas wrote, after its journals were read again for what it dropped."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from elephas_dagster.common import clock, json_logs
from elephas_dagster.common.paths import SKILL
from elephas_dagster.common.text import digest, fold, new_id
from elephas_dagster.facts.links import fact_id
from elephas_dagster.graph.inspection import Tables
from elephas_dagster.graph.schema import KNOWLEDGE
from elephas_dagster.identity import people
from elephas_dagster.ingest.journals import reader, relationships
from elephas_dagster.ingest.journals.entities import record
from elephas_dagster.ingest.journals.fields import SkipError, snake_case, tier
from elephas_dagster.maintenance import original_rows
from elephas_dagster.model.confidence import Tally
from elephas_dagster.model.decisions import Decision, Flag, Merge, Promotion, Rejection
from elephas_dagster.model.ontology import LOW, TABLES, Actor, Json, Record, Signal, decode_record, new_signal
from elephas_dagster.model.rows import Cluster, Fact, Inference, Node
from elephas_dagster.normalize import names
from elephas_dagster.normalize.traits import traits_of
from elephas_dagster.store import clusters, decisions, legacy_ids, signals
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.legacy_ids import Former

_TYPES = {"Entity": "Person", "Place": "Place", "Concept": "Idea", "Thing": "Thing"}
_KEPT = "kept from the adopted Chronicle"


class Adoption:
    def __init__(self, run: Run, tables: Tables) -> None:
        self.run, self.ledger, self.zone = run, run.ledger, run.config.zone
        self.tables: Tables = defaultdict(list, tables)
        self.read = legacy_ids.signals_read(run.ledger)
        self.records = signals.records(run.ledger, None)
        self.added: list[Signal] = []
        self.candidate_of: dict[str, str] = {}  # by adopted signal
        self.anchors: dict[str, str] = {}  # by adopted node
        self.promoted: set[str] = set()
        self.supporting = {
            row["id"]: original_rows.ids_in(row.get("supporting_signals")) for row in self.tables["Candidate"]
        }
        for edge in self.tables["Supports"]:
            self.supporting.setdefault(edge["to"], []).append(edge["from"])

    def enter(self) -> None:
        self._signals()
        self._nodes()
        self._merges()
        self._candidates()
        self._edges()
        self.ledger.put("inferences", list(self._inferences()))
        self._decide(Promotion, "chronicle", "Kept the nodes and edges of the adopted Chronicle", sorted(self.promoted))
        signals.add(self.ledger, [(None, *signal) for signal in self.added], self.records)

    def _signals(self) -> None:
        """Adopt the signals. One still in a journal becomes the signal read from there, under its adopted id."""
        theirs, present = {row["id"] for row in self.tables["Signal"]}, {it.id: it.subject for it in self.read}
        logged, twins = self._logged_files(), defaultdict(list)
        for it in reversed(self.read):
            seen_before = logged is None or not (it.file or "").startswith("journals/") or _tail(it.file) in logged
            if seen_before and it.id not in theirs:
                twins[it.skill, it.predicate, fold(it.subject_name), fold(it.object_name)].append(it)
        proposals = {key: row for row in self.tables["Candidate"] for key in self.supporting[row["id"]]}
        renames = []
        for row in self.tables["Signal"]:
            if row["id"] in present:
                self.candidate_of[row["id"]] = present[row["id"]]
                continue
            signal = self._as_signal(row, proposals.get(row["id"]))
            other = self._record(signal.object).name if signal.object else signal.literal or ""
            if same := twins.get(
                (signal.skill, signal.predicate, fold(self._record(signal.subject).name), fold(other))
            ):
                twin = same.pop()
                renames.append((twin.id, signal.id))
                self.candidate_of[signal.id] = twin.subject
            else:
                self.added.append(signal)
                self.candidate_of[signal.id] = signal.subject
        legacy_ids.rename_signals(self.ledger, renames)

    def _logged_files(self) -> set[tuple[str, ...]] | None:
        """List the journals from which the original took signals, if it kept its log."""
        log = self.run.root.home / "ingestion_log.jsonl"
        entries = json_logs.entries(log.read_bytes(), []) if log.is_file() else ()
        named = [it for it in entries if isinstance(it, dict) and isinstance(it.get("file"), str)]
        return {_tail(it["file"]) for it in named if it.get("signals_created", 1)} or None

    def _as_signal(self, row: Json, proposed: Json | None) -> Signal:
        document = original_rows.signal_document(row, proposed)
        source = reader.Source(f"{row['id']}.signal.json", "intake", 0, 0)
        document["timestamp"] = self._time(row.get("timestamp"))
        reading = reader.read(encode(document).encode(), source, self.zone, self.run.config.registry)
        self.records.update(reading.records)
        if reading.signals:
            signal = reading.signals[0]._replace(payload=encode(document["payload"]), run_id=None)
        else:
            # Nothing in it can be read as an observation. It is kept, and counts for nothing.
            subject = self._keep(Record("Thing", row["id"], guessed=True))
            signal = self._own_signal(document["payload"], document["timestamp"], subject)._replace(counts=0)
            signal = signal._replace(skill=reading.skill)
        return signal._replace(id=row["id"], source_type="intake" if row.get("source_type") == "intake" else "journal")

    def _nodes(self) -> None:
        promoting: dict[str, list[str]] = defaultdict(list)
        for edge in self.tables["Promotes"]:
            promoting[edge["to"]] += self.supporting.get(edge["from"], ())
        # Other spellings of a node's name were left pending, and must not become a second node now.
        unpromoted, claimed = defaultdict(list), {key for found in promoting.values() for key in found}
        for signal, candidate in self.candidate_of.items():
            if signal not in claimed:
                unpromoted[names.normal(self._record(candidate).name)].append(signal)
        found, judged, taken = [], [], clusters.names(self.ledger, None)
        for table in KNOWLEDGE:
            for row in self.tables[table]:
                item, time = original_rows.node_item(table, row), self._time(row.get("record_time"))
                own = self._node_record(table, item)
                evidence_ids = {key for key in promoting[row["id"]] if key in self.candidate_of}
                if len(item) == 2 and (spelling := names.normal(own.name)):
                    evidence_ids.update(unpromoted.pop(spelling, ()))
                seen = Counter(self.candidate_of[key] for key in evidence_ids)
                members = self._members(own, seen)
                if len(item) > 2 or own.name not in [self._record(key).name for key in members]:
                    members.insert(0, self._keep(own))
                    self.added.append(self._own_signal(item | {"id": row["id"]}, time, members[0]))
                anchor = self.anchors[row["id"]] = members[0]
                self.promoted.update(members)
                if own.type == "Person" and members[1:]:
                    text = f"Kept the records of {own.name} together"
                    self._decide(Merge, row["id"], text, [anchor], members[1:], "one node in the adopted Chronicle")
                if row["id"] not in taken:
                    found.append(
                        Cluster(row["id"], anchor, own.type, own.name, encode(own), encode(Tally()), None, time)
                    )
                    judged.append(Node(row["id"], "confirmed", _KEPT, LOW, 0, SKILL, None, time, time, time))
        self.ledger.put("clusters", found)
        self.ledger.put("nodes", judged)

    def _node_record(self, table: str, item: Json) -> Record:
        for attempt in (item, {key: value for key, value in item.items() if key != "event_time"}):
            try:
                if TABLES[(found := record(attempt, self.zone)).type] == table and not found.owner:
                    return found
            except SkipError:
                continue
        return Record(_TYPES[table], item["name"])

    def _members(self, own: Record, seen: Counter[str]) -> list[str]:
        """List the candidates that can be this node, the fullest first. The original joined on a part of a name."""
        region = self.run.config.identity.phone_region
        whole, members = traits_of(own, region), []
        traits = {key: traits_of(self._record(key), region) for key in seen}
        for key in sorted(seen, key=lambda key: (traits[key].is_bare, -seen[key], key)):
            if own.type == traits[key].type == "Person" and not people.conflict(whole, traits[key]):
                whole = whole.joined(traits[key])
                members.append(key)
            elif own.type != "Person" and TABLES[traits[key].type] == TABLES[own.type]:
                members += [key] * (fold(self._record(key).name) == fold(own.name))
        return members

    def _merges(self) -> None:
        for row in self.tables["Entity"]:
            anchor = self.anchors[row["id"]]
            for merge in original_rows.merges(row):
                other, reason = str(merge["merged_id"]), str(merge.get("reason") or _KEPT)
                if self.anchors.get(other, anchor) != anchor:
                    text = f"Merged {self._record(self.anchors[other]).name} into {self._record(anchor).name}"
                    by_hand = merge.get("merged_by") in ("manual", "user", "person")
                    self._decide(Merge, row["id"], text, [anchor], [self.anchors[other]], reason, by_hand=by_hand)
                elif other not in self.anchors:
                    told = {"merged_at": self._time(merge.get("merged_at")), "merged_by": str(merge.get("merged_by"))}
                    legacy_ids.add(self.ledger, [Former(other, "merge", anchor, encode({**told, "reason": reason}))])
            for other in original_rows.ids_in(row.get("possible_matches")):
                if other in self.anchors and other > row["id"]:
                    self._decide(Flag, row["id"], "Kept a possible match open", [anchor], [self.anchors[other]])

    def _candidates(self) -> None:
        rows = []
        for row in self.tables["Candidate"]:
            ours = [self.candidate_of[key] for key in self.supporting[row["id"]] if key in self.candidate_of]
            if not ours:
                data = original_rows.loaded(row.get("proposed_data"))
                item = {"name": row["id"], "type": row.get("proposed_type"), **(data if isinstance(data, dict) else {})}
                try:
                    ours = [self._keep(record(item, self.zone))]
                except SkipError:
                    ours = [self._keep(Record("Thing", row["id"], guessed=True))]
                item |= {"id": row["id"], "confidence": row.get("confidence")}
                self.added.append(self._own_signal(item, self._time(row.get("created_at")), ours[0]))
            rows.append(Former(row["id"], "candidate", Counter(ours).most_common(1)[0][0], encode(row)))
            if row.get("status") == "rejected" and (refused := sorted(set(ours) - self.promoted)):
                text = f"Rejected {self._record(refused[0]).name}"
                self._decide(Rejection, row["id"], text, refused, reason=row.get("resolved_reason", ""), by_hand=True)
        legacy_ids.add(self.ledger, rows)

    def _edges(self) -> None:
        first_seen = {(it.predicate, fold(it.subject_name), fold(it.object_name)): it.seen_at for it in self.read[::-1]}
        facts = []
        for edge in self.tables["Relates"]:
            subject, other = self.anchors.get(edge["from"]), self.anchors.get(edge["to"])
            if not subject or not other:
                continue
            predicate, recorded = (
                snake_case(edge.get("relationship_type", "")) or "related_to",
                self._time(edge.get("record_time")),
            )
            # The original's clock tells when it read the journal, which could be long after the fact.
            named = fold(self._record(subject).name), fold(self._record(other).name)
            times = {key: clock.parse(edge.get(key), self.zone) for key in ("event_time", "valid_from", "valid_until")}
            signal = self._own_signal(edge, first_seen.get((predicate, *named), recorded), subject)._replace(
                kind="relationship",
                supports=0,
                predicate=predicate,
                object=other,
                **times,  # type: ignore[arg-type]
            )
            self.added.append(relationships.respelled(signal, self.run.config.registry))
            self.promoted.add(signal.id)
            ends, evidence_ids = (edge["from"], predicate, edge["to"], None), encode([signal.id])
            facts.append(
                Fact(
                    fact_id(signal.id),
                    *ends,
                    "confirmed",
                    _KEPT,
                    LOW,
                    evidence_ids,
                    None,
                    None,
                    None,
                    recorded,
                    None,
                    recorded,
                )
            )
        self.ledger.put("facts", facts)

    def _inferences(self) -> Iterator[Inference]:
        about = defaultdict(list)
        for edge in self.tables["Infers"]:
            about[edge["from"]].append(edge["to"])
        for row in self.tables["Inference"]:
            support = original_rows.ids_in(row.get("supporting_nodes"))
            told = row.get("inference_type", ""), tier(row.get("confidence")) or LOW, row.get("description", "")
            ends = encode(about[row["id"]]), encode(support)
            yield Inference(row["id"], *told, *ends, encode({"adopted": True}), self._time(row.get("created_at")))

    def _own_signal(self, payload: Json, time: str, subject: str) -> Signal:
        """Make a signal for what the graph holds without one. It bears our own name, so it corroborates nothing."""
        body, day, stated = encode(payload), clock.local_day(time, self.zone), tier(payload.get("confidence")) or LOW
        return new_signal(
            id=f"sig_{digest(body)}",
            kind="entity",
            skill=SKILL,
            source_type="journal",
            seen_at=time,
            day=day,
            confidence=stated,
            payload=body,
            subject=subject,
        )

    def _decide(
        self,
        kind: type[Decision],
        target: str,
        text: str,
        subjects: list[str],
        others: list[str] | None = None,
        reason: str = "",
        *,
        by_hand: bool = False,
    ) -> None:
        if subjects:
            actor: Actor = "person" if by_hand else "adoption"
            made = kind(
                id=new_id("dec"),
                actor=actor,
                at=self.run.now,
                target=target,
                description=text,
                reason=reason,
                subjects=subjects,
                others=others or [],
            )
            decisions.add(self.ledger, made)

    def _record(self, candidate: str) -> Record:
        return decode_record(self.records[candidate])

    def _keep(self, found: Record) -> str:
        candidate, body = found.stored()
        self.records[candidate] = body
        return candidate

    def _time(self, value: Any) -> str:
        return clock.parse(value, self.zone) or self.run.now


def _tail(path: str | None) -> tuple[str, ...]:
    """Return the part of a journal's path that stays the same when the root moves."""
    return PurePosixPath(path or "").parts[-2:]
