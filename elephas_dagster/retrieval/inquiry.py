"""Reads a question for recall: its words, its times, its meaning, and the nodes that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from elephas_dagster.common.text import fold
from elephas_dagster.language import dates, grammar, questions, words
from elephas_dagster.language.fact_support import FactJudge
from elephas_dagster.language.questions import Named
from elephas_dagster.lookup import search
from elephas_dagster.model.ontology import OWNER
from elephas_dagster.normalize.traits import WORD
from elephas_dagster.retrieval import embedder as model
from elephas_dagster.retrieval import index_cache, neighbours
from elephas_dagster.retrieval.embedder import Vectors
from elephas_dagster.retrieval.event_index import similarities
from elephas_dagster.store import clusters
from elephas_dagster.store.clusters import SPELLED
from elephas_dagster.store.reader import Reader

MOST_NAMES, MOST_GUESSES, MOST_WORDS, LONGEST_GUESS = 4, 5, 4, 30
SAME_KIND, KIND_MARGIN, SAME_NAME = 0.35, 0.05, 0.45  # similarities
SHARED_KEYWORDS = 0.5  # the least share of a question's keywords that a name needs


@cache
def _common_kinds(embedder: model.Model) -> Vectors:
    return embedder.embed(questions.COMMON_KINDS)


@dataclass
class Inquiry:
    reader: Reader
    text: str
    as_of: str | None

    def __post_init__(self) -> None:
        reader = self.reader
        self.registry = reader.config.registry
        self.at = self.as_of or reader.now
        found = model.load(reader.config.recall.model_name, reader.root.path)
        self.model = None if isinstance(found, str) else found
        self.notes = [found] if isinstance(found, str) else []
        self.names = self._exact_names()
        self.names += self._misspelt_names()
        # A date within a name is no date.
        dated = any(dates.spans(it.text, self.at, reader.config.zone)[0] for it in self.names)
        self.spans, undated = (
            ([], fold(self.text)) if dated else dates.spans(fold(self.text), self.at, reader.config.zone)
        )
        self.terms = words.terms(undated)
        self.asked = questions.ask(undated, self.names)
        self.wanted = questions.wanted(self.asked, self.registry)
        own_names = [named.text for named in self.names if named.sure and list(named.ids) == [OWNER]]
        self.sentence = grammar.read(grammar.in_first_person(fold(self.text), own_names))
        self.looks_back = not self.as_of and (self.asked.sentence.past or bool(self.spans))

    @property
    def judge(self) -> FactJudge:
        return FactJudge(self.asked, self.registry, self.spans, self.at, self.is_kind, any_tense=bool(self.as_of))

    @cached_property
    def vector(self) -> Vectors | None:
        """Embed the question. None unless the stored vectors are from the same model."""
        is_same = self.reader.ledger.get("model") == self.reader.config.recall.model_name
        return self.model.embed_query(self.text) if self.model and is_same else None

    @cached_property
    def strangers(self) -> list[str]:
        """List the names in it that no node has."""
        return [it for it in grammar.proper_names(self.text) if words.terms(self._without(fold(it), self.names))]

    @property
    def third_party(self) -> set[str]:
        """Return the terms of the others that it asks about. An answer in plain text must have one of them."""
        named = grammar.proper_names(self.text) if self.sentence.asks and not self.sentence.is_personal else []
        return {term for name in named for term in words.terms(name)}

    def is_kind(self, kind: str, things: Sequence[str]) -> bool:
        """Say whether a thing is of a kind, with no other kind nearer. Jazz is somewhat like a sport, but is music."""
        if not self.model or not things:
            return False
        vectors = self.model.embed([kind, *things[:MOST_WORDS]])
        rivals = (vectors[1:] @ _common_kinds(self.model).T).max(axis=1) - KIND_MARGIN
        return bool((vectors[1:] @ vectors[0] >= rivals.clip(SAME_KIND)).any())

    @cached_property
    def keywords(self) -> list[str]:
        """List its words that ask for no relationship."""
        found = [it for it in self.asked.sentence.words if grammar.concept(it) in self.asked.concepts]
        return [it for it in found if not questions.is_cue(it, self.registry) and len(it.encode()) > 2][:MOST_WORDS]

    def alike(self) -> dict[str, float]:
        """Find the nodes whose names have its keywords or its meaning, and how well each fits."""
        ledger, wanted, fits = self.reader.ledger, {words.stem(it) for it in self.keywords}, {}
        starts = [words.start_of(word) for word in self.keywords]
        for key, cluster in neighbours.spelled_with_any(ledger, SPELLED, starts, 4 * MOST_GUESSES) if wanted else ():
            if (share := len(wanted.intersection(words.terms(key))) / len(wanted)) >= SHARED_KEYWORDS:
                fits[cluster] = share
        if wanted and (known := index_cache.of_names(ledger)) and self.vector is not None:
            similarity = similarities(known[1], self.vector)
            for at in [at for at in similarity.argsort()[::-1][:MOST_GUESSES] if similarity[at] >= SAME_NAME]:
                for held in self._holders({SPELLED + fold(known[0][at])}).values():
                    fits = dict.fromkeys(held, float(similarity[at])) | fits
        return dict(sorted(fits.items(), key=lambda it: (-it[1], it[0]))[:MOST_GUESSES])

    def _holders(self, keys: set[str]) -> dict[str, list[str]]:
        found = clusters.promoted_holders(self.reader.ledger, keys, search.MOST_CHOICES)
        return {key: sorted(cluster for cluster, _ in held) for key, held in found.items()}

    def _exact_names(self) -> list[Named]:
        spotted = [it for it in search.named_in(self.reader, self.text) if it.text != "I"]
        found = [
            Named(fold(it.text), it.ids)
            for it in spotted
            if not (it.text.islower() and questions.is_cue(it.text, self.registry))
        ]
        return found[:MOST_NAMES]

    def _misspelt_names(self) -> list[Named]:
        """Find, among the words that are left, a name with one slip or one part of a name in lower case."""
        left = re.findall(r"\w+|[^\w\s]", self._without(fold(self.text), self.names))
        plain = " ".join(
            "|" if it in words.STOP or not it.isalpha() or questions.is_cue(it, self.registry) else it for it in left
        )
        found = []
        for run in list(filter(None, map(str.split, plain.split("|"))))[:MOST_NAMES]:
            # A name leads its run, as in "Ada Quill blood type", or ends it.
            for phrase in dict.fromkeys(" ".join(it) for it in (run[:3], run[:2], run[-2:], run[:1])):
                slips = words.typos(phrase) if len(phrase) <= LONGEST_GUESS else ()
                if held := self._holders({SPELLED + it for it in slips}):
                    found.append(Named(phrase, sorted({key for ids in held.values() for key in ids}), sure=False))
                    break
            else:
                if len(run) == 1 and self.text.islower() and not self.names and not found:
                    found += [Named(run[0], ids) for ids in self._holders({WORD + run[0]}).values()]
        return found

    @staticmethod
    def _without(text: str, names: Sequence[Named]) -> str:
        for named in names:
            text = text.replace(named.text, "|", 1)
        return text
