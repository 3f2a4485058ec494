"""How often words are written, in each language that wordfreq covers. A list is read when it is first needed."""

import unicodedata
from functools import cache
from itertools import chain, compress

from elephas_dagster.common.text import fold
from elephas_dagster.normalize.caching import remembered

EUROPEAN = tuple("en es de fr pt it nl pl sv nb da fi is cs sk sl sh hu ro ca lt lv".split())
_LANGUAGES = {
    "LATIN": (*EUROPEAN, "tr", "vi", "id", "ms", "fil"),
    "CYRILLIC": ("ru", "uk", "bg", "mk"),
    "GREEK": ("el",),
    "HEBREW": ("he",),
}


def languages_of(word: str) -> tuple[str, ...]:
    """List the languages that are written in a word's script, if their lists show how common a name is."""
    return _LANGUAGES.get(unicodedata.name(word[0], "").partition(" ")[0], ())


@remembered
def zipf(word: str, language: str) -> float:
    """Give a folded word's frequency on the Zipf scale, where 3 is once in a million words. 0 if it is not listed.

    The English list goes down to 1, and the others to 3.
    """
    return _word_list(language).zipf(word)


def reaches(word: str, least: float) -> bool:
    """Tell whether a word is at least this frequent in any language."""
    return any(zipf(word, language) >= least for language in languages_of(word))


class _WordList:
    """One language's words, kept as sorted hashes. As strings, the lists together would take over 100 MB."""

    def __init__(self, language: str) -> None:
        import numpy
        from wordfreq import available_languages, cB_to_zipf, read_cBpack

        bands = read_cBpack(available_languages("large" if language == "en" else "small")[language])
        words = list(chain.from_iterable(bands))
        hashes = numpy.fromiter(map(hash, words), "int64", len(words))
        # Folding is slow, so it is done at one go, and only for the words that it can change.
        accented = ~numpy.fromiter(map(str.isascii, words), bool, len(words))
        folded = fold("\0".join(compress(words, accented.tolist())))
        hashes[accented] = list(map(hash, folded.split("\0")))
        # The bands run from the most frequent down, so a stable sort puts the commonest of equal words first.
        order = hashes.argsort(kind="stable")
        zipfs = numpy.repeat([cB_to_zipf(-band) for band in range(len(bands))], list(map(len, bands)))
        self.hashes, self.zipfs = hashes[order], zipfs[order].astype("float32")

    def zipf(self, word: str) -> float:
        at = self.hashes.searchsorted(hash(word))
        return float(self.zipfs[at]) if at < len(self.hashes) and self.hashes[at] == hash(word) else 0


_word_list = cache(_WordList)
