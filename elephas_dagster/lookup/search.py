"""Finds what a user means by an id, a name, an alias or an identifier."""

import re
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from elephas_dagster.common import limits
from elephas_dagster.common.text import UNSPACED, fold
from elephas_dagster.errors import AmbiguousError, ElephasError, NotFoundError
from elephas_dagster.language.grammar import mentions_speaker
from elephas_dagster.language.words import NO_NAMES
from elephas_dagster.model.ontology import OWNER, TABLES, Status
from elephas_dagster.model.rows import Cluster
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.traits import WORD, name_key
from elephas_dagster.store import clusters, facts, profiles_at
from elephas_dagster.store.clusters import SPELLED
from elephas_dagster.store.reader import Reader

MOST_CHOICES = 12
MOST_WORDS_IN_A_NAME = 8
_TYPED = re.compile(rf"(entity|concept|{'|'.join(TABLES)}):(?=\S)", re.IGNORECASE)
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}](?:[^\s,;!?()\"{UNSPACED}]*[^\W{UNSPACED}])?[+#]*")


def stated_type(text: str) -> str | None:
    """Return the type in a prefix such as `place:`."""
    found = _TYPED.match(text.strip())
    return next((kind for kind in TABLES if found and kind.lower() == found[1].lower()), None)


def bare(text: str) -> str:
    """Remove a prefix such as `entity:`."""
    return text.strip()[found.end() :] if (found := _TYPED.match(text.strip())) else text.strip()


def identifier_keys(reader: Reader, text: str) -> set[str]:
    region = reader.config.identity.phone_region
    phone_like = re.fullmatch(r"(tel:)?[\d\s()+.\-/]{7,}((ext\.?|x|#) ?\d+)?", text)
    kinds = [kind for kind in values.IDENTIFIER_TYPES if kind != "phone" or phone_like]
    return {key for kind in kinds if (key := values.identifier(kind, text, region))}


def matching(reader: Reader, text: str) -> set[str]:
    """Return the live clusters that go by exactly this text."""
    ledger, text = reader.ledger, bare(text)
    if found := clusters.by_any_id(ledger, text):
        return {found}
    exact = clusters.holding(ledger, {SPELLED + fold(text), *identifier_keys(reader, text)})
    if not exact and fold(text) in ("me", "user", OWNER):
        return set(clusters.names(ledger, [OWNER]))
    return exact or clusters.holding(ledger, {name_key(names.normal(text))})


def find(reader: Reader, text: str, prefer: Collection[Status] = ()) -> Cluster:
    """Find the one cluster that a text means. Of several, those with a status in `prefer` are meant."""
    ids = matching(reader, text)
    if len(ids) > 1 and prefer:
        statuses = facts.statuses(reader.ledger, ids)
        ids = {key for key in ids if statuses.get(key, "pending") in prefer} or ids
    found = list(clusters.by_id(reader.ledger, ids).values())
    if not found:
        raise NotFoundError(f"Nothing is known as {text!r}. `elephas query` searches by part of a name.")
    if len(found) > 1:
        raise ambiguous(reader, text, [(cluster.id, cluster.profile) for cluster in found])
    return found[0]


def refuse_rejected(reader: Reader, cluster: Cluster) -> None:
    if facts.statuses(reader.ledger, [cluster.id]).get(cluster.id) == "rejected":
        raise ElephasError(f"{cluster.name} was rejected. Promote it first, if that was a mistake.")


def ambiguous(reader: Reader, text: str, choices: Iterable[tuple[str, str]]) -> AmbiguousError:
    """Make the error that lists what a text could mean. `choices` are ids with their records."""
    lines = []
    for key, it in profiles_at.at(reader.ledger, dict(sorted(choices)), reader.now).items():
        time = it.event_time and reader.minute(it.event_time)
        details = [it.type, *[value for _, value in it.identifiers[:2]], it.org, it.address, it.city, time]
        lines.append(f"  {key}  {it.name} ({', '.join(filter(None, details))})")
    left_out = [f"  and {len(lines) - MOST_CHOICES} more"] if len(lines) > MOST_CHOICES else []
    return AmbiguousError("\n".join([f"{text!r} could mean several. Give an id:", *lines[:MOST_CHOICES], *left_out]))


class Spotted(NamedTuple):
    """Some words of a text, and the promoted clusters that they name."""

    text: str
    ids: list[str]
    how: Literal["by name", "by identifier", "by part of a name"]


def _may_be_name(text: str, token: re.Match[str], word: str) -> bool:
    """Say whether one word may be a name. A common word may, if it has a capital that no sentence start explains."""
    if fold(word) not in NO_NAMES:
        return True
    starts_sentence = text[: token.start()].rstrip(" \"'“(")[-1:] in ("", ".", "!", "?", ":", "\n")
    return len(word) > 1 and word[0].isupper() and not starts_sentence


def named_in(reader: Reader, text: str) -> list[Spotted]:
    """List the names in a text that do not overlap, the likeliest subject first: people, then by position."""
    text, spans = text[: limits.QUESTION.most], []
    tokens = list(_TOKEN.finditer(text))
    for first, token in enumerate(tokens):
        for last in range(first, min(first + MOST_WORDS_IN_A_NAME, len(tokens))):
            spans.append((first, last, re.sub(r"['’]s$", "", text[token.start() : tokens[last].end()])))
    spans = [
        (first, last, words) for first, last, words in spans if first < last or _may_be_name(text, tokens[first], words)
    ]
    keys = {(span, SPELLED + fold(span[2])) for span in spans}
    keys |= {
        (span, key)
        for span in spans
        if span[0] == span[1] and "@" in span[2]
        for key in identifier_keys(reader, span[2])
    }
    # A capitalised word may be one part of a person's name.
    keys |= {(span, WORD + fold(span[2])) for span in spans if span[0] == span[1] and span[2].istitle()}
    holders = clusters.promoted_holders(reader.ledger, {key for _, key in keys}, MOST_CHOICES)
    found, taken = [], set[int]()
    for (first, last, words), key in sorted(keys, key=lambda it: (it[1].startswith(WORD), it[0][0] - it[0][1], it)):
        if key in holders and taken.isdisjoint(range(first, last + 1)):
            # Beside another capitalised word, it is part of some other name.
            beside = [it[0] for it in tokens[max(1, first - 1) : first] + tokens[last + 1 : last + 2]]
            if key.startswith(WORD) and any(word.istitle() and fold(word) not in NO_NAMES for word in beside):
                continue
            taken.update(range(first, last + 1))
            how = (
                "by name"
                if key.startswith(SPELLED)
                else "by part of a name"
                if key.startswith(WORD)
                else "by identifier"
            )
            rank = all(TABLES[kind] != "Entity" for _, kind in holders[key]), first
            found.append((rank, Spotted(words, sorted(it for it, _ in holders[key]), how)))  # type: ignore[arg-type]
    if not found and mentions_speaker(text) and clusters.names(reader.ledger, [OWNER]):
        return [Spotted("I", [OWNER], "by name")]
    return [spotted for _, spotted in sorted(found)]
