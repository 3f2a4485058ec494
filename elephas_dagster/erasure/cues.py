"""A form of a name as it stands in a text, and what the words around it say of whether the person is meant."""

import re
from typing import NamedTuple

from elephas_dagster.erasure.forms import Reach
from elephas_dagster.erasure.spelling import RUN, pieces
from elephas_dagster.erasure.vocabulary import CALENDAR

_NEAR, _CONTEXT_WORDS = 60, 2
_TITLES = "Dr|Dra|Doctor|Mr|Mrs|Ms|Miss|Mx|Prof|Professor|Sir|Dame|Rev|Nurse|Aunt|Auntie|Uncle|Herr|Frau|Mme|Sr|Sra"
_TITLE = re.compile(rf"(?<![A-Za-z])(?:{_TITLES}|{_TITLES.upper()})\.?[ _-]?$")
_CLAUSE_END = re.compile(r'[;:!?"\n()]|\.(?:\s|$)')
_ANOTHER_NAME = re.compile(r"[ -]([^\W\d_]{2,})")
_BEFORE_A_PERSON = frozenset(
    """with ask asked tell told call called ring rang meet met email emailed text texted thank thanks invite invited
    dear hi hello cc married friend wife husband spouse partner sister brother mother father son daughter cousin boss
    colleague neighbour neighbor contact attendee attendees participants author sender manager person who""".split()
)
_AFTER_A_PERSON = frozenset(
    """said says told tells asked asks called rang phoned wrote replied texted emailed thinks wants likes loves lives
    works knows met""".split()
)
_PREPOSITIONS = frozenset("for from to by about".split())
_BEFORE_A_WORD = frozenset("a an the my your our his her their this that last next every in".split())


class Hit(NamedTuple):
    text: str
    start: int
    end: int
    key: str
    reach: Reach
    field: str = ""  # the key under which the text stands

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> list[str]:
        """Return the last words before the hit in its clause, or the name of its field if it stands alone."""
        clause = _CLAUSE_END.split(_TITLE.sub("Title ", self._lead))[-1]
        return RUN.findall(self.field if self.written == self.text.strip() else clause)[-_CONTEXT_WORDS:]

    @property
    def after(self) -> list[str]:
        return RUN.findall(_CLAUSE_END.split(self.text[self.end : self.end + _NEAR])[0])[:_CONTEXT_WORDS]

    @property
    def context(self) -> str:
        """Describe the words around the hit. This is empty if there are none, so that it could mean anything."""
        before, after = self.before, self.after
        return " ".join([*before, f"<{self.written}>", *after]) if before or after else ""

    @property
    def _lead(self) -> str:
        return self.text[max(0, self.start - _NEAR) : self.start]

    @property
    def is_certain(self) -> bool:
        """Tell whether its reach alone says that it goes."""
        written = self.written
        match self.reach:
            case Reach.FULL | Reach.RARE:
                return True
            case Reach.LABEL:
                return not re.search(r"\w@$", self._lead)
            case Reach.PROPER:
                return self.has_capital
            case Reach.PLAIN:
                found = pieces(written)
                is_cased = " " not in written or written[found[-1].start].isupper()
                return len(found) > 1 and is_cased and not re.search(r"\w\w[.!?;]\s", written) and not self.is_date
            case Reach.COMMON:
                return self.is_titled
            case Reach.PART:
                return False

    @property
    def has_capital(self) -> bool:
        """Tell whether the hit has a capital, which it always does in a script that has no case."""
        return not self.written[0].islower()

    @property
    def is_titled(self) -> bool:
        return self.has_capital and bool(_TITLE.search(self._lead)) and not self.opens_another_name

    @property
    def opens_another_name(self) -> bool:
        """Tell whether the hit opens another name, as in May Chen or Baker Street."""
        following = _ANOTHER_NAME.match(self.text, self.end)
        return bool(following and following[1].istitle() and following[1].lower() not in CALENDAR)

    @property
    def is_date(self) -> bool:
        found = pieces(self.written)
        day_before = found[0].key in CALENDAR and re.search(r"\d(?:st|nd|rd|th)?(?: of)?[ _-]?$", self._lead)
        day_after = found[-1].key in CALENDAR and re.match(r",?[ _-]?(?:the )?\d", self.text[self.end : self.end + 9])
        return bool(day_before or day_after) and (len(found) == 1 or "," in self.written)

    def reads_as_a_name(self, *, is_word: bool) -> bool:
        """Tell whether English grammar suggests a name. One that `is_word` needs more than its capital."""
        if self.is_date or self.opens_another_name:
            return False
        previous, following = "".join(self.before[-1:]), "".join(self.after[:1])
        is_cued = previous.lower() in _BEFORE_A_PERSON or following in _AFTER_A_PERSON
        if previous.lower() in _BEFORE_A_WORD:
            return False
        if self.reach is Reach.PLAIN:
            return is_cued
        ends_another_name = previous.istitle() and self._lead.endswith(f"{previous} ")
        if not self.has_capital or (ends_another_name and previous.lower() not in _BEFORE_A_PERSON):
            return False
        # "For Rose" and "Rose's" mean a person, but "for May" and "May's" mean a month.
        is_hinted = previous in _PREPOSITIONS or following == "s" or self.after == ["is", "my"]
        return is_cued or not is_word or (is_hinted and self.written.istitle() and self.key not in CALENDAR)
