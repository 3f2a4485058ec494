"""Turns text into terms: English stems, other words as they are, and pairs of characters where there are no spaces."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

import Stemmer

from elephas_dagster.common.text import UNSPACED, fold

LONGEST_WORD = 40
SHORTEST_TYPO = 5
STOP = frozenset(
    """a about again all also am an and any anybody anyone anything anywhere are as at be been being both but by can
    could currently did do does doing for from had has have having he her here hers him his how i if in into is it its
    just me mine my myself no nor not now nowadays of on or our ours please really s she so some somebody someone
    something still than that the their theirs them then there these they this those to too us usually very was we were
    what when where whether which who whom whose why will with would you your yours""".split()
)
# Questions are full of these, so alone they name nothing.
NO_NAMES = STOP | {"tell", "status"}
_IRREGULAR = dict(
    pair.split(">")
    for pair in """ate>eat became>become began>begin bought>buy brought>bring built>build came>come caught>catch
    children>child chose>choose chosen>choose done>do drank>drink drawn>draw drew>draw driven>drive drove>drive
    eaten>eat fell>fall felt>feel flew>fly flown>fly found>find gave>give given>give goes>go gone>go got>get grew>grow
    grown>grow heard>hear held>hold kept>keep knew>know known>know learnt>learn led>lead lost>lose made>make met>meet
    paid>pay people>person ran>run rode>ride said>say sang>sing saw>see seen>see sent>send slept>sleep sold>sell
    spent>spend spoke>speak swam>swim taken>take taught>teach thought>think told>tell took>take went>go woke>wake
    won>win wore>wear written>write wrote>write""".split()
)
_SIGN = r"(?:(?<![\w.)-])(?:-\.?|\.)(?=\d))"
_BETWEEN_DIGITS = r"(?<=\d)[.,:/-](?=\d)"
# A number is one word, with its sign and the marks inside it. So is its unit, where that is a symbol.
_WORD = re.compile(rf"[{UNSPACED}]+|{_SIGN}?(?:[^\W_{UNSPACED}]|[\u0900-\u0963]|{_BETWEEN_DIGITS})+[+#]*|[$€£¥₹%]")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_COMPOUND = re.compile(rf"\b\w+(?:{_BETWEEN_DIGITS}\w+)+")
_RUN = re.compile(rf"[{UNSPACED}]")
# The function words of Chinese and Japanese, which would pair up with their neighbours.
_PARTICLES = re.compile("什么|哪里|哪儿|哪个|[我的了吗呢是在谁私はがをのか]")
_CONTRACTIONS = (
    (re.compile(r"\b(can'?t|cannot)\b"), "can not"),
    (re.compile(r"\bwon't\b"), "will not"),
    (re.compile(r"n't\b|(?<=\bdo)nt\b|(?<=\bdoes)nt\b"), " not"),
    (re.compile(r"'m\b"), " am"),
    (re.compile(r"'ve\b"), " have"),
    (re.compile(r"'ll\b"), " will"),
    (re.compile(r"'d\b"), " would"),
    (re.compile(r"'re\b"), " are"),
    (re.compile(r"\b(what|who|where|when|how|it|that)'?s\b"), r"\1 is"),
)


def spelled_out(text: str) -> str:
    """Fold a text, and write its contractions in full."""
    text = fold(text).replace("−", "-").replace("\u2044", "/")
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    for contraction, full in _CONTRACTIONS:
        text = contraction.sub(full, text)
    return text


def split(text: str) -> Iterator[str]:
    """Yield the words of a text that is spelled out."""
    for word in _WORD.findall(text):
        if _RUN.match(word):
            for run in filter(None, _PARTICLES.split(word)):
                yield from (run[at : at + 2] for at in range(max(1, len(run) - 1)))
        else:
            yield word[:LONGEST_WORD]


@lru_cache(1 << 16)
def stem(word: str) -> str:
    # A stemmer is cheap to make, and may not be shared between threads.
    return str(Stemmer.Stemmer("english", 0).stemWord(_IRREGULAR.get(word, word)))


def start_of(word: str) -> str:
    """Return the letters with which all forms of a word begin."""
    return word[: len(stem(word)) - word.endswith(("y", "ies"))]


def content_words(text: str) -> list[str]:
    """List the words of a text, without stop words."""
    return [word for word in split(spelled_out(text)) if word not in STOP]


def terms(text: str) -> list[str]:
    """List the stems of a text, without stop words."""
    return [stem(word) for word in content_words(text)]


def index_terms(text: str) -> list[str]:
    """List what a text is found by: its terms, the parts of its numbers, and single Chinese characters."""
    parts = [part for number in _COMPOUND.findall(text) for part in re.findall(r"\w+", number.lower())]
    return terms(text) + parts + _RUN.findall(_PARTICLES.sub("", text))


def typos(word: str) -> set[str]:
    """Return the words one slip of the hand away. A short word or a number has too many honest neighbours."""
    if len(word) < SHORTEST_TYPO or not word.replace(" ", "").isalpha():
        return set()
    found = set()
    for start, end in [(word[:at], word[at:]) for at in range(len(word) + 1)]:
        found |= {start + end[1:], start + end[1:2] + end[:1] + end[2:]}
        found.update([start + letter + rest for letter in ascii_lowercase for rest in (end, end[1:])])
    return found - {word}
