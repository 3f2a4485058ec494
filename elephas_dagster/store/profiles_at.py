"""Gives every reader the same view of a cluster's profile: its attributes as they stand at a time."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import msgspec

from elephas_dagster.model.confidence import decode_tally
from elephas_dagster.model.ontology import Record
from elephas_dagster.store import attributes
from elephas_dagster.store.attributes import Related, Seen
from elephas_dagster.store.ledger import Ledger, among

_decode = msgspec.json.Decoder(Record).decode
_PREDICATES = [it.predicate for it in (attributes.EMPLOYER, attributes.HOME, attributes.LOCATION)]


def at(ledger: Ledger, stored: Mapping[str, str], time: str) -> dict[str, Record]:
    """Decode the stored profiles of some clusters, without an employer or a city that does not hold at a time."""
    profiles = {key: _decode(body) for key, body in stored.items()}
    if not (ids := [key for key, profile in profiles.items() if profile.org or profile.city]):
        return profiles
    related = defaultdict(list)
    sql = f"""SELECT subject, predicate, coalesce(name, literal), status, valid_from, valid_until,
                     EXISTS (SELECT 1 FROM json_each(facts.evidence) AS cited CROSS JOIN signals ON signals.id = value
                             WHERE seen_at = facts.valid_until AND signals.valid_until = seen_at)
              FROM facts LEFT JOIN clusters ON clusters.id = object
              WHERE {among("subject", ids)} AND predicate IN (SELECT value FROM json_each(?2))
              AND +status IN ('confirmed', 'rejected', 'conflict')"""
    for subject, *fact in ledger.execute(sql, ids, _PREDICATES):
        related[subject].append(Related(*fact))
    for key in ids:
        profiles[key] = attributes.standing(
            profiles[key], related[key], partial(_seen, ledger, key, profiles[key]), time
        )
    return profiles


def _seen(ledger: Ledger, cluster: str, profile: Record, field: str) -> Seen:
    sql = """SELECT evidence FROM members CROSS JOIN records ON records.id = candidate CROSS JOIN candidates USING (id)
             WHERE cluster = ? AND json_extract(body, ?) = ?"""
    tallies = map(decode_tally, ledger.column(sql, cluster, f"$.{field}", getattr(profile, field)))
    times = [time for tally in tallies if tally.signals for time in (tally.first_seen, tally.last_seen)]
    return Seen(min(times, default=""), max(times, default=""))
