"""How ordinary a word is. The word frequencies are loaded only when an erasure is planned."""

from functools import cache

from elephas_dagster.common.text import fold

CALENDAR = frozenset(
    """january february march april may june july august september october november december jan mar jun
    monday tuesday wednesday thursday friday saturday sunday spring summer autumn winter easter christmas""".split()
)
# Names that are plain English words too, which their frequency alone does not show.
WORD_NAMES = CALENDAR | frozenset(
    """amber angel archer art ash baker banks barber basil bear bell berry bill bird bishop black bob brook brown buck
    bush butler can carol carpenter chance charity chase cherry chip chuck clay cliff cook cooper cross crystal daisy
    dawn day dean destiny don dot drew duke earl eve faith farmer fern field fisher ford forest fox frank gardener
    gene ginger glen gold grace grant gray green grey guy hall harmony hazel heather hill holly honey hope hunter iris
    ivy jack jade jasmine joy king knight lake lane lily little long love major mark mason matt max melody mercy
    miles miller misty moon nick olive page park pat patience pearl penny pepper poppy porter potter price prince rain
    ray reed rice rich river rob robin rock rod rose rosemary ruby rusty sage sandy short sky smith snow star stone
    storm strong sue sun sunny swift taylor turner violet wade walker ward weaver west white will willow wolf wood
    young""".split()
)
# On the Zipf scale, where 3 is once in a million words and each step is a factor of ten.
KNOWN, COMMON, COMMON_ELSEWHERE = 2.0, 3.0, 4.2
# A noun's plural is nearly as frequent as the noun, and a name's is not.
PLURAL_GAP = 1.0


@cache
def _english() -> dict[str, float]:
    return _frequencies("en", "large", KNOWN)


@cache
def _common_anywhere() -> frozenset[str]:
    from wordfreq import available_languages

    return frozenset().union(*[_frequencies(it, "small", COMMON_ELSEWHERE) for it in available_languages("small")])


def _frequencies(language: str, size: str, least: float) -> dict[str, float]:
    """Load folded words with their Zipf frequencies from the list itself, which needs no tokenizer."""
    from wordfreq import available_languages, cB_to_zipf, read_cBpack

    bands = [(cB_to_zipf(-at), band) for at, band in enumerate(read_cBpack(available_languages(size)[language]))]
    return {_key(word): zipf for zipf, band in reversed(bands) if zipf >= least for word in band}


def _key(word: str) -> str:
    """Fold a word, without the apostrophe of O'Brien. That of a possessive stays, or it would pass for a plural."""
    return fold(word) if word.endswith("'s") else fold(word).replace("'", "")


def is_word(key: str) -> bool:
    """Tell whether it means something apart from being a name, as "will" and "marigold" do and "Sarah" does not."""
    english = _english()
    is_short = len(key) < 3 and key.isascii()
    return is_short or key in WORD_NAMES or english.get(f"{key}s", -KNOWN) >= english.get(key, KNOWN) - PLURAL_GAP


def is_rare(key: str) -> bool:
    """Tell whether a text that has it is likely to mean the one bearer that we know."""
    return not is_word(key) and _english().get(key, 0) < COMMON and key not in _common_anywhere()


def is_within_a_word(key: str) -> bool:
    return any(key in word and word.replace("'", "") not in (key, f"{key}s") for word in _english())
