"""The vocabulary of invented people and places, and the ways it gets miswritten."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, product
from random import Random
from string import ascii_lowercase, digits
from typing import NamedTuple


class Zipf:
    """Draws words so that the first are common and the tail is long."""

    def __init__(self, words: Iterable[str], flatness: int = 8) -> None:
        self._words = list(dict.fromkeys(words))
        self._weights = list(accumulate(1 / (rank + flatness) for rank in range(len(self._words))))

    def draw(self, rng: Random) -> str:
        return rng.choices(self._words, cum_weights=self._weights)[0]


class Tradition(NamedTuple):
    given: Zipf
    family: Zipf


def split(text: str) -> list[str]:
    """Words apart by spaces; an underscore is a space within one."""
    return [word.replace("_", " ") for word in text.split()]


def _joined(*parts: str) -> list[str]:
    """Every word made of one piece of each part, in a fixed mixed order. A dash is an empty piece."""
    words = ["".join(pieces).replace("-", "") for pieces in product(*map(split, parts))]
    Random(0).shuffle(words)
    return words


NICKNAMES = dict(
    pair.split(":")
    for pair in split("""James:Jim Elizabeth:Liz Robert:Bob Jennifer:Jen Michael:Mike Katherine:Kate William:Bill
    Margaret:Maggie David:Dave Susan:Sue Thomas:Tom Rebecca:Becky Daniel:Dan Patricia:Pat Joseph:Joe Deborah:Debbie
    Richard:Rick Jessica:Jess Anthony:Tony Victoria:Vicky Matthew:Matt Abigail:Abby Andrew:Andy Cynthia:Cindy
    Edward:Ed Pamela:Pam Benjamin:Ben Amanda:Mandy Nicholas:Nick Barbara:Barb Timothy:Tim Kimberly:Kim""")
)
_GIVEN = """Mary John Sarah Paul Emma Mark Laura Kevin Olivia Brian Hannah Noah Grace Ethan Alice Owen Ruth Adam Nora
    Simon Claire Henry Julia Oscar Priya Omar Aisha Ravi Fatima Kwame Leila Ivan Naomi Felix Tessa Hugo Maya Colin
    Iris Dylan Wendy Isaac Paige Caleb Fiona Gavin Heidi Jasper Lydia Miles Phoebe Quentin Rosalind Tobias Ursula
    Wesley Yasmin Zane Amara Bruno Celeste Dmitri Esther Farid Greta Hiroshi Imani Jonah Keiko Lionel Miriam Nikhil"""
_FAMILY = """Smith Johnson Brown Miller Davis Wilson Taylor Nguyen Clark Patel Walker Young Wright Hill Baker Murphy
    Cohen Khan O'Brien Singh Cooper Reed Bailey Foster Okafor Tanaka Novak Rossi McKenna Hayes"""
_STEMS = """Ash Black Brad Brook Cald Carl Chad Cran Dal Dun East Fair Farn Gar Glad Green Had Hart Haw Hol Kings Kirk
    Lang Lind Lock Marl Mid Mor New Nor Oak Pem Pres Rad Red Ruther Sand Shel Stan Sut Thorn Wake Wal West Whit Win"""
_ENDINGS = "ton ley ford wood field worth by well more wick ham stead croft combe shaw ridge hurst bury dale man son"
CITIES = Zipf(
    split("""New_York Chicago Seattle Austin Denver Boston Portland Atlanta San_Diego Oakland Minneapolis Phoenix
    Nashville Pittsburgh Baltimore Madison Tucson Raleigh Boise Omaha Santa_Fe Spokane Savannah Tulsa Reno Duluth""")
)
TOWNS = _joined(_STEMS, _ENDINGS)
EMPLOYERS = Zipf(_joined(_STEMS, _ENDINGS, "_Labs _Health _Bank _Press _Foods _Freight"))


@cache
def _traditions() -> dict[Tradition, int]:
    """Each way of naming, with its share of the people."""
    english = Tradition(
        Zipf([*NICKNAMES, *split(_GIVEN)], 20),
        Zipf([*split(_FAMILY), *TOWNS, *_joined(_STEMS, "en er ing ling el is a ers in o", _ENDINGS)], 30),
    )
    spanish = Tradition(
        Zipf(split("José María Andrés Lucía Ramón Sofía Carlos Inés Tomás Elena Joaquín Pilar Iván Rocío Raúl Noemí")),
        Zipf(
            split("García Martínez López Pérez Sánchez Gómez Díaz Muñoz Álvarez Jiménez Núñez Peña Ibáñez")
            + _joined("Villa Monte Val Casa Torre Peña Fuente Campo", "- de la", "verde real mayor nueva lón rín mar")
        ),
    )
    northern = Tradition(
        Zipf(split("Jürgen Zoë Björn Chloé Lars Amélie François Astrid René Maëlle Günter Ingrid Noël Sören Hélène")),
        Zipf(
            split("Müller Schröder Lefèvre Jäger Bélanger Köhler")
            + _joined("Sjö Lind Ny Grün Ström Rosen Löwen Ek Öster Schön Sand", "berg gren ström feld dahl bäck lund")
        ),
    )
    korean = Tradition(
        Zipf(_joined("민 서 지 현 수 예 도 하 은 재 성 유", "준 연 우 윤 호 진 영 아 훈 희 원 빈")),
        Zipf("김이박최정강조윤장임한오신권황안송홍", 1),
    )
    chinese = Tradition(
        Zipf(_joined("- 子 雨 志 晓 文 建 思 嘉 海 美 俊 淑", "伟 芳 敏 静 明 华 轩 涵 杰 婷 强 琳 峰 怡")),
        Zipf("王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗", 3),
    )
    return {english: 76, spanish: 10, northern: 6, korean: 4, chinese: 4}


def tradition(rng: Random) -> Tradition:
    shares = _traditions()
    return rng.choices(list(shares), list(shares.values()))[0]


def unspaced(name: str) -> bool:
    """Whether a name is Korean or Chinese, and so written family first with no space."""
    return name >= "\u3400"


def full_name(given: str, family: str) -> str:
    return family + given if unspaced(given + family) else f"{given} {family}".strip()


def street_address(rng: Random) -> str:
    return f"{rng.randint(1, 999)} {rng.choice(TOWNS)} {rng.choice(('Street', 'Avenue', 'Road', 'Lane', 'Court'))}"


def unaccented(text: str) -> str:
    if text.isascii() or unspaced(text):
        return text
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def typo(text: str, rng: Random) -> str:
    """One slip of the hand: a character dropped, doubled, replaced, or swapped with the next."""
    if len(text) < 3:
        return text
    at = rng.randrange(len(text) - 1)
    before, here, after = text[:at], text[at], text[at + 1 :]
    wrong = rng.choice(digits if here.isdigit() else text if unspaced(text) else ascii_lowercase)
    return before + rng.choice((after, here * 2 + after, wrong + after, after[0] + here + after[1:]))
