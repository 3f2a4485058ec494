"""Finds where a common word means the person being erased, in the texts that are stored when the erasure is planned.

A tombstone keeps those contexts, so the same texts are redacted whenever they come back, and later ones are left alone.
"""

from collections.abc import Collection, Sequence

from elephas_dagster.erasure import vocabulary
from elephas_dagster.erasure.cues import Hit
from elephas_dagster.erasure.forms import Reach
from elephas_dagster.erasure.tombstones import Bearers, Tombstone, Tombstones


class ContextFinder(Tombstones):
    """Notes contexts while it redacts. `words` are the new tombstone's, and others bear those that are `shared`."""

    def __init__(
        self, stones: Sequence[Tombstone], bearers: Bearers, words: Collection[str], shared: Collection[str]
    ) -> None:
        super().__init__(stones, bearers)
        self.found: set[str] = set()
        self._words, self._shared, self._is_theirs = words, shared, False

    def read_own(self, text: str) -> None:
        """Note the contexts in a text that is known to be about the erased."""
        self._is_theirs = True
        self.hits(text)
        self._is_theirs = False

    def in_known_context(self, hit: Hit, *, beside_the_name: bool) -> bool:
        if hit.key in self._words and hit.context and self._means_them(hit, beside_the_name):
            self.found.add(hit.context)
        return hit.context in self.found or super().in_known_context(hit, beside_the_name=beside_the_name)

    def _means_them(self, hit: Hit, beside_the_name: bool) -> bool:
        if self._is_theirs:
            is_cased = hit.has_capital or " " not in hit.text
            return is_cased and not hit.is_date and not hit.opens_another_name
        if hit.key in self._shared:
            return False
        if hit.reach is Reach.PART and not beside_the_name:
            return hit.is_titled
        return hit.is_titled or hit.reads_as_a_name(is_word=vocabulary.is_word(hit.key))
