"""Compares the numbers of a question with those of a statement."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from elephas_dagster.language import grammar, words

_SPELLED = frozenset("zero one two three four five six seven eight nine ten".split())
_CONJUNCTION = re.compile(r"\b(?:and|or|plus)\b|&")


def is_number(word: str) -> bool:
    return word in _SPELLED or any(map(str.isdigit, word))


def agree(asked: str, told: str) -> bool:
    """Say whether a statement has a question's numbers, in the same order and counting the same things.

    Both texts are spelled out.
    """
    wanted, given = _terms(asked), _terms(told)
    remaining = iter(given)
    if not all(number in remaining for number in filter(is_number, wanted)):
        return False
    # With several numbers about, "2 dogs" must not be answered by "2 cats with 3 dogs".
    counted = {pair for pair in pairwise(wanted) if is_number(pair[0]) and not is_number(pair[1])}
    if sum(map(is_number, given)) > 1 and not counted.issubset(pairwise(given)):
        return False
    items = _items(told)
    return all(any(item.intersection(given) <= other for other in items) for item in _items(asked))


def _terms(text: str) -> list[str]:
    return [grammar.concept(word) for word in words.split(text) if word not in words.STOP]


def _items(text: str) -> list[set[str]]:
    """List the terms of each item that has a number: "take 10 mg of zinc and 20 mg of iron" has two."""
    first, *others = [item for part in _CONJUNCTION.split(text) for item in _unjoined_items(part)]
    # Later items share the start of the first, except where they have words of their own before the number.
    start = _before_number(first) if _has_number(first) else first[:1]
    whole = [first, *[start[: max(1, len(start) - len(_before_number(item)))] + item for item in others]]
    return [set(item) for item in whole if _has_number(item)]


def _unjoined_items(text: str) -> list[list[str]]:
    """Split the terms of a text at a comma between numbers, and where a unit comes again with another number."""
    items: list[list[str]] = [[]]
    for terms in map(_terms, text.split(", ")):
        if _has_number(terms) and _has_number(items[-1]):
            items.append([])
        for term, following in pairwise([*terms, ""]):
            if is_number(term) and any(is_number(before) and unit == following for before, unit in pairwise(items[-1])):
                items.append([])
            items[-1].append(term)
    return items


def _has_number(terms: Sequence[str]) -> bool:
    return any(map(is_number, terms))


def _before_number(terms: Sequence[str]) -> list[str]:
    return list(takewhile(lambda term: not is_number(term), terms))
