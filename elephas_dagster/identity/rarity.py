"""Judges whether a full name or a user name is rare in the world, from how often its words are written."""

import re

from elephas_dagster.identity.common_names import ARABIC_WORDS, EAST_ASIAN_SURNAMES, SURNAMES
from elephas_dagster.normalize import names
from elephas_dagster.normalize.caching import remembered
from elephas_dagster.normalize.frequencies import EUROPEAN, languages_of, reaches, zipf

# All frequencies are on the Zipf scale. A full name is rare below this.
RARE_NAME = 3.8
# The same frequency means more bearers in a language with hundreds of millions of speakers.
MANY_SPEAKERS = {"en": 0.5, "es": 0.3, "pt": 0.3}
# Text overstates the differences between given names, so only a share of the distance from a common one counts.
COMMON_GIVEN, RAREST_GIVEN, GIVEN_SHARE = 5.0, 2.0, 0.5
MIDDLE_NAME = -0.5
# A surname this frequent is common with any everyday given name.
COMMON_SURNAME = 4.2
# A given name that is this frequent in a language belongs to that language's speakers.
NATIVE_GIVEN = 3.5
# A name from where no list comes is rare if its two words, in English text, add up to less than this.
RARE_ABROAD, UNLISTED = 3.2, 1.0
# From these frequencies, something is a real word or name, and an everyday one.
KNOWN_WORD, EVERYDAY_WORD = 2.0, 3.0
# A shorter surname is often part of a word by chance.
SHORT_SURNAME = 3
SHORTEST_USERNAME, MOST_INITIALS, SHORTEST_WORD, LONGEST_DATE = 6, 2, 5, 6

_RUSSIAN = re.compile(r"(?:[oe]va?|ina|enko|ch?uk)$")
_PARTICLES = frozenset("da das de del della der di do dos du la le van von y".split())


@remembered
def is_rare_name(name: str) -> bool:
    """Tell whether so few bear a full name that two records of it are most likely one person."""
    parts = names.parts(name)
    given, surname = parts.words[0], parts.words[-1]
    languages = languages_of(surname)
    if not parts.full or not languages or languages != languages_of(given):
        return False
    if surname in SURNAMES or given in EAST_ASIAN_SURNAMES or not ARABIC_WORDS.isdisjoint(parts.words):
        return False
    if surname.isascii() and _is_understated(given, surname):
        in_english = [max(UNLISTED, zipf(word, "en")) for word in (given, surname)]
        return not zipf(surname, "en") or sum(in_english) < RARE_ABROAD
    return not any(_is_common(parts.words, language) for language in languages)


def _is_common(words: tuple[str, ...], language: str) -> bool:
    """Judge a full name by its surname's frequency, less something for a rare given name and for a middle name."""
    if not (surname := zipf(words[-1], language)):
        return False
    given = max(RAREST_GIVEN, zipf(words[0], language))
    if surname >= COMMON_SURNAME and given >= EVERYDAY_WORD:
        return True
    middle = 0 if _PARTICLES.issuperset(words[1:-1]) else MIDDLE_NAME
    return surname + GIVEN_SHARE * (given - COMMON_GIVEN) + middle + MANY_SPEAKERS.get(language, 0) >= RARE_NAME


def _is_understated(given: str, surname: str) -> bool:
    """Tell whether a name comes from where no list does, as from India, Japan or Nigeria.

    A surname of millions there is seldom written in Europe, so a low frequency does not make it rare.
    """
    if _RUSSIAN.search(surname):
        return True
    return not names.is_known(given) and all(zipf(given, language) < NATIVE_GIVEN for language in EUROPEAN)


@remembered
def is_rare_username(user: str) -> bool:
    """Tell whether a user name is more than what strangers choose too: a word or a common name, initials, a date."""
    letters = re.sub(r"\d", "", user)
    if len(letters) < SHORTEST_USERNAME or not letters.isascii():
        return False
    if len(user) - len(letters) > LONGEST_DATE and not re.search(r"(19|20)\d\d", user):
        return True
    cuts = range(MOST_INITIALS + 1)
    cores = {letters[cut:] for cut in cuts} | {letters[: len(letters) - cut] for cut in cuts}
    cores = {core for core in cores if len(core) >= SHORTEST_WORD}
    if any(reaches(core, KNOWN_WORD) for core in cores):
        return False
    return not any(_spells_common_name(letters[:at], letters[at:]) for at in range(1, len(letters)))


def _spells_common_name(first: str, second: str) -> bool:
    """Tell whether the two halves of a user name are a common name, in either order."""
    for surname, given in ((first, second), (second, first)):
        if surname in SURNAMES and (
            len(surname) >= SHORT_SURNAME or len(given) <= MOST_INITIALS or reaches(given, UNLISTED)
        ):
            return True
        if (names.is_known(given) or given in ARABIC_WORDS) and (len(surname) == 1 or reaches(surname, EVERYDAY_WORD)):
            return True
    return False
