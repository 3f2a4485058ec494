"""Salted hashes of erased ids and names, and the redaction that they allow."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, pairwise

from msgspec import Struct

from elephas_dagster.common.paths import SKILL
from elephas_dagster.common.text import UNSPACED, fold
from elephas_dagster.erasure.cues import Hit
from elephas_dagster.erasure.forms import Form, Reach, parts_of
from elephas_dagster.erasure.spelling import RUN, WIDEST_GAP, Piece, origins, pieces, pieces_of_run, squeezed, unescaped
from elephas_dagster.erasure.vocabulary import WORD_NAMES
from elephas_dagster.model.ontology import Record

ERASED = "[erased]"
SHORTEST_INNER, LONGEST_WORD = 6, 64
_SHORT_HASH = 2
# A name may turn up by chance in an id, and our own name must keep its meaning.
_TECHNICAL = re.compile(rf"(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{{12,}}|{SKILL}")
_KEPT_BY_A_MASK = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)|\.jsonl?$|\.error$", re.IGNORECASE)
_FIRST_FORMAT_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0300-\u036f])+")

Span = tuple[int, int]
Bearers = Callable[[str], Iterable[tuple[str, Record]]]  # the known records that hold a text, by id


class Tombstone(Struct, frozen=True, omit_defaults=True):
    """One erasure."""

    salt: str
    at: str
    ids: list[str]  # of signals, candidates, clusters, identifiers and names
    forms: dict[str, Reach] = {}  # each with only its letters and digits
    starts: list[tuple[str, int]] = []  # a short hash of each way that a form may open, and the form's length
    inner: dict[str, int] = {}  # the forms that are sought within words, and their lengths
    contexts: list[str] = []  # those in which a common word was found to mean the erased
    # The first format has these in place of the last four.
    phrases: list[str] = []
    openings: list[tuple[str, int]] = []  # a short hash of each phrase's first word, and its number of words


def _hash(salt: str, text: str, size: int = 12) -> str:
    return blake2b(text.encode(errors="replace"), key=salt.encode(), digest_size=size).hexdigest()


def tombstone(salt: str, at: str, ids: Iterable[str], forms: Iterable[Form], contexts: Iterable[str] = ()) -> Tombstone:
    reaches, starts, inner = {}, set(), {}
    for form in sorted(forms, key=lambda form: -form.reach):
        if openings := list(accumulate(piece.key for piece in pieces(form.text))):
            key = openings[-1]
            reaches[_hash(salt, key)] = form.reach
            starts |= {(_hash(salt, opening, _SHORT_HASH), len(key)) for opening in openings}
            if form.is_inner:
                inner[_hash(salt, key)] = len(key)
    return Tombstone(
        salt,
        at,
        ids=sorted({_hash(salt, key) for key in ids}),
        forms=dict(sorted(reaches.items())),
        starts=sorted(starts),
        inner=dict(sorted(inner.items())),
        contexts=sorted({_hash(salt, context) for context in contexts}),
    )


def own_words(record: Record) -> list[str]:
    """List the words that a person or an organization keeps, whoever else is erased."""
    return [record.name, *[value for kind, value in record.identifiers if kind == "email"]]


class Tombstones:
    """Recognises the erased. With `bearers`, it spares the longer names and addresses of those who are known."""

    def __init__(self, stones: Sequence[Tombstone], bearers: Bearers = lambda _: ()) -> None:
        self.stones, self._bearers = stones, bearers
        self._salts = list(dict.fromkeys(stone.salt for stone in stones))
        self._ids = {key for stone in stones for key in stone.ids}
        self._forms = dict(sorted((it for stone in stones for it in stone.forms.items()), reverse=True))
        self._inner = {key: length for stone in stones for key, length in stone.inner.items()}
        self._inner_lengths = sorted({length for length in self._inner.values() if length >= SHORTEST_INNER})
        self._contexts = {key for stone in stones for key in stone.contexts}
        self._phrases = {key for stone in stones for key in stone.phrases}
        # Most words come again and again, and hashing them is the main cost.
        remembered = lru_cache(1 << 18)
        self._lengths = remembered(self._finder(it for stone in stones for it in stone.starts))
        self._word_counts = remembered(self._finder(it for stone in stones for it in stone.openings))
        self._inner_reach = remembered(self._find_inner_reach)
        self._may_open = remembered(self._find_opening)
        self._others = remembered(self._find_others)

    def __bool__(self) -> bool:
        return bool(self.stones)

    def covers(self, key: str | None) -> bool:
        return key is not None and self._holds(self._ids, key)

    def erased_at(self, key: str) -> str:
        """Return when an id was last erased, or an empty text."""
        return max([it.at for it in self.stones if _hash(it.salt, key) in it.ids], default="")

    def is_common(self, name: str) -> bool:
        """Tell whether an erased name is one word, which many others bear too."""
        word, *more = parts_of(name) or [""]
        return not more and (fold(word) in WORD_NAMES or self._reach(squeezed(word)) in (Reach.COMMON, Reach.PART))

    def may_be_in(self, text: str) -> bool:
        """Tell quickly whether a text may name the erased, which spares most from being searched or decoded."""
        plain = unescaped(text)
        both = text if plain == text else f"{text} {plain}"
        return bool(self._forms and any(map(self._may_open, RUN.findall(both)))) or bool(
            self._phrases and any(map(self._word_counts, _FIRST_FORMAT_WORD.findall(both)))
        )

    def hits(self, text: str, field: str = "") -> list[Hit]:
        """Find each place where the text names the erased, whoever else may have a right to the words."""
        if not self.may_be_in(text):
            return []
        found = self._meant(text, field)
        if (plain := unescaped(text)) != text:
            at = list(origins(text))
            found += [
                hit._replace(text=text, start=at[hit.start], end=at[hit.end]) for hit in self._meant(plain, field)
            ]
        technical = [it.span() for it in _TECHNICAL.finditer(text)] if found else []
        return [hit for hit in found if not _is_within(hit, technical)]

    def redact(self, text: str, field: str = "", spared: Collection[str] = ()) -> str:
        """Take the erased out of a text, but for where it is part of one of the `spared` texts."""
        parts, done = [], 0
        for hit in sorted(self.hits(text, field), key=lambda hit: hit.start):
            if _is_within(hit, _spans(text, spared), or_equal=True):
                continue
            if not _is_within(hit, _spans(text, self._others(hit.written))):
                start, end = _with_its_marks(hit)
                if hit.start >= done:
                    parts += [text[done:start], ERASED]
                done = max(done, end)
        return "".join(parts) + text[done:]

    def mask(self, label: str) -> str:
        """Make a stand-in for an id or a file's name that names the erased. Labels that differed still differ."""
        if label.startswith(f"{ERASED}~") or not self.hits(label):
            return label
        kept = [it if it[0] == "." else f"~{it}" for it in _KEPT_BY_A_MASK.findall(label)]
        return f"{ERASED}~{_hash(self._salts[0], label, 6)}{''.join(kept)}"

    def mask_path(self, path: str) -> str:
        return "/".join(map(self.mask, path.split("/"))) if self.stones else path

    def in_known_context(self, hit: Hit, *, beside_the_name: bool) -> bool:
        """Tell whether a common word stands as it did in a text where it meant the erased."""
        return bool(self._contexts) and self._holds(self._contexts, hit.context)

    def _meant(self, text: str, field: str) -> list[Hit]:
        found = [*self._form_hits(text, field), *self._phrase_hits(text)]
        certain = [hit for hit in found if hit.is_certain]
        doubtful = [hit for hit in found if hit.reach >= Reach.PLAIN and not hit.is_certain]
        spans = [(hit.start, hit.end) for hit in certain]
        return certain + [
            hit
            for hit in doubtful
            if not _is_within(hit, spans) and self.in_known_context(hit, beside_the_name=bool(certain))
        ]

    def _form_hits(self, text: str, field: str) -> Iterator[Hit]:
        found = pieces(text) if self._forms else []
        for at, piece in enumerate(found):
            if reach := self._inner_reach(piece.key):
                yield Hit(text, piece.start, piece.end, piece.key, reach)
            for length in self._lengths(piece.key) | self._lengths(piece.rest):
                key, end = _joined(found[at : at + length], length)
                if reach := self._reach(key):
                    yield Hit(text, piece.start, end, key, reach, field)

    def _phrase_hits(self, text: str) -> Iterator[Hit]:
        """Find the phrases of the first format, which hashed words with spaces between, and a lone word in its case."""
        found = list(_FIRST_FORMAT_WORD.finditer(text)) if self._phrases else []
        for at, word in enumerate(found):
            for phrase in [found[at : at + count] for count in self._word_counts(word[0])]:
                key = " ".join(fold(it[0]) for it in phrase) if phrase[1:] else word[0]
                if all(b.start() - a.end() <= WIDEST_GAP for a, b in pairwise(phrase)):
                    if self._holds(self._phrases, key):
                        reach = Reach.COMMON if fold(key) in WORD_NAMES else Reach.LABEL
                        yield Hit(text, word.start(), phrase[-1].end(), key, reach)

    def _holds(self, hashes: Collection[str], text: str) -> bool:
        return any(_hash(salt, text) in hashes for salt in self._salts)

    def _reach(self, key: str) -> Reach | None:
        return min(filter(None, [self._forms.get(_hash(salt, key)) for salt in self._salts]), default=None)

    def _finder(self, openings: Iterable[tuple[str, int]]) -> Callable[[str], frozenset[int]]:
        """Make a function from a word to the sizes of what it may open."""
        sizes: dict[str, set[int]] = {}
        for opening, size in openings:
            sizes.setdefault(opening, set()).add(size)
        return lambda word: frozenset(
            [size for salt in self._salts for size in sizes.get(_hash(salt, fold(word), _SHORT_HASH), ())]
        )

    def _find_inner_reach(self, word: str) -> Reach | None:
        if word.isdigit() or len(word) > LONGEST_WORD:
            return None
        within = [word[at : at + length] for length in self._inner_lengths for at in range(len(word) - length + 1)]
        reaches = [self._reach(key) for key in {word, *within} if self._holds(self._inner, key)]
        return (Reach.RARE if set(reaches) == {Reach.RARE} else Reach.FULL) if reaches else None

    def _find_opening(self, run: str) -> bool:
        return any(
            self._lengths(it.key) or self._lengths(it.rest) or self._inner_reach(it.key) for it in pieces_of_run(run)
        )

    def _find_others(self, written: str) -> list[str]:
        return [text for key, record in self._bearers(written) if not self.covers(key) for text in own_words(record)]


def _joined(found: Sequence[Piece], length: int) -> tuple[str, int]:
    """Join the first pieces, as far as `length` letters or a wide gap, and say where they end."""
    key, end = "", found[0].start
    for piece in found:
        if len(key) >= length or piece.start - end > WIDEST_GAP:
            break
        key, end = key + piece.key, piece.end
    return key, end


def _with_its_marks(hit: Hit) -> Span:
    """Widen a hit to the plus sign of a phone number, and to the other half of a bracket that it holds."""
    text, start, end = hit.text, hit.start, hit.end
    inside = text[start:end]
    if inside[0].isdigit() and text.endswith("+", 0, start) and not text[max(0, start - 2) : start - 1].isalnum():
        start -= 1
    unclosed = inside.count("(") - inside.count(")")
    if unclosed < 0 and text.endswith("(", 0, start):
        start -= 1
    if unclosed > 0 and text.startswith(")", end):
        end += 1
    return start, end


def _spans(text: str, sought: Iterable[str]) -> list[Span]:
    return [it.span() for each in sought if each for it in re.finditer(re.escape(each), text, re.IGNORECASE)]


def _is_within(hit: Hit, spans: Iterable[Span], *, or_equal: bool = False) -> bool:
    own = hit.start, hit.end
    return any(start <= hit.start and hit.end <= end and (or_equal or (start, end) != own) for start, end in spans)
