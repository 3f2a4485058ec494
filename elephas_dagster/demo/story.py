"""The demo: four months in the life of one person in Portland."""

from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.demo.journal_writer import Journal, Writer, domain


class Contact(NamedTuple):
    name: str
    email: str
    phone: str = ""
    org: str = ""
    occupation: str = ""


def _contact(name: str, line: int, occupation: str, org: str = "", box: str = "") -> Contact:
    box = box or fold(name).replace(" ", ".")
    return Contact(name, f"{box}@{domain(org or 'post')}", f"+1 503 555 01{line:02d}", org, occupation)


DEMO_OWNER = Contact("Robin Ashby", "robin@ashby.example")
DEMO_PERSON = "Katherine Marlowe"
DAYS = 120

_CAST = {
    "kate": _contact(DEMO_PERSON, 10, "marine biologist", "Tidewater Institute"),
    "tomas": _contact("Tomás Herrera", 11, "research diver", "Tidewater Institute"),
    "priya": _contact("Priya Raman", 12, "architect", "Northlight Studio"),
    "jonah": _contact("Jonah Feld", 13, "baker", "Second Rise Bakery"),
    "amara": _contact("Amara Okafor", 14, "paediatrician", "Rosewood Clinic"),
    "felix": _contact("Felix Brandt", 15, "cartographer", "Fernhill Maps"),
    "ingrid": _contact("Ingrid Sjöberg", 16, "editor", "Fernhill Maps"),
    "omar": _contact("Omar Haddad", 17, "developer", "Fernhill Maps"),
    "seoyeon": _contact("김서연", 18, "designer", "Fernhill Maps", box="seoyeon"),
    "lucia": _contact("Lucía Peña", 19, "potter", "Kiln Street Pottery"),
    "hugo": _contact("Hugo Lefèvre", 20, "cellist"),
    "naomi": _contact("Naomi Tanaka", 21, "photographer"),
    "wei": _contact("陈伟", 22, "tea merchant", box="chen.wei"),
    "ruth": _contact("Ruth Ashby", 23, "retired teacher"),
    "miles": _contact("Miles Ashby", 24, "park ranger"),
    "tessa": _contact("Tessa Quinn", 25, "bookseller", "Marginalia Books"),
    "kwame": _contact("Kwame Boateng", 26, "bicycle mechanic"),
    # A household with one phone.
    "greta": _contact("Greta Novak", 30, "beekeeper"),
    "simon": _contact("Simon Novak", 30, "carpenter"),
    # Namesakes, each with a mailbox of their own.
    "david": _contact("David Chen", 40, "dentist", box="dchen"),
    "david2": _contact("David Chen", 41, "climbing coach", box="david.climbs"),
    "maria": _contact("Maria Santos", 42, "accountant", box="msantos"),
    "maria2": _contact("Maria Santos", 43, "florist", box="maria.flowers"),
    "sam": _contact("Sam Whitaker", 44, "plumber", box="whitaker.pipes"),
    "sam2": _contact("Sam Whitaker", 45, "violinist", box="samw"),
}
# Priya and Naomi share the owner, Kate, Jonah and Amara, and have never met.
_TIES = {
    "friend_of": "kate-priya kate-naomi jonah-priya jonah-naomi amara-priya amara-naomi hugo-lucia tessa-wei",
    "colleague_of": "kate-tomas felix-ingrid felix-omar ingrid-seoyeon",
    "knows": "kate-jonah kate-amara jonah-amara kwame-david2 hugo-sam2",
    "family_of": "ruth-miles",
    "spouse_of": "greta-simon",
}
_OUTINGS = (
    (103, "Tide pool walk", "Cannon Beach", "kate tomas"),
    (94, "Atlas launch party", "Marginalia Books", "felix ingrid omar seoyeon"),
    (85, "Ruth's seventieth birthday", "Laurelhurst Park", "ruth miles"),
    (76, "Sourdough workshop", "Juniper Kitchen", "jonah priya amara"),
    (66, "Chamber music evening", "Old Church Hall", "hugo lucia"),
    (50, "Farewell dinner for Kate", "Juniper Kitchen", "kate priya jonah amara"),
    (37, "Honey tasting", "Novak Apiary", "greta simon wei"),
    (24, "Photo show opening", "Blue Heron Gallery", "naomi jonah amara"),
    (12, "Housewarming in Ballard", "Ballard Boathouse", "kate tomas naomi"),
    (4, "Ride along the river", "Springwater Trail", "kwame miles"),
)
_BELONGINGS = (
    (98, "kate", "Yellow sea kayak"),
    (71, "kate", "Brass field microscope"),
    (62, "hugo", "Mirecourt cello"),
    (33, "naomi", "Twin-lens film camera"),
)
_TASTES = (
    (110, "food", "Thai food", True),
    (88, "travel", "Window seats", True),
    (57, "music", "Cello suites", True),
    (41, "schedule", "Meetings before nine", False),
    (9, "drink", "Oolong tea", True),
)
_RUMOURS = (
    (3, "Person", "Elliot Varga"),
    (2, "Place", "Moonrise Noodle Bar"),
    (1, "Person", "Bea Lindqvist"),
    (0, "Idea", "Walking the Camino"),
)


def write_demo(root: Path, now: datetime) -> None:
    """Write the story so that it ends at `now`. The root should hold no earlier telling."""
    story = _Story(now)
    story.introductions()
    story.moves()
    story.routines()
    story.occasions()
    writer = Writer(root, "demo")
    for journal in sorted(story.journals, key=lambda journal: journal.time):
        writer.write(journal)


def _see(journal: Journal, key: str) -> str:
    return journal.person(_CAST[key].name, email=_CAST[key].email)


class _Story:
    def __init__(self, now: datetime) -> None:
        self.now, self.rng = now, Random(0)
        self.journals: list[Journal] = []

    def at(self, days_ago: int, hour: int = 0) -> datetime:
        return self.now.replace(hour=hour, minute=0, second=0, microsecond=0) - timedelta(days=days_ago)

    def journal(self, skill: str, days_ago: int, confidence: str = "high", hour: int | None = None) -> Journal:
        time = self.at(days_ago, hour or self.rng.randint(8, 20)) + timedelta(minutes=self.rng.randrange(60))
        self.journals.append(Journal(skill, min(time, self.now), confidence))
        return self.journals[-1]

    def introductions(self) -> None:
        for number, (name, email, phone, org, occupation) in enumerate(_CAST.values()):
            journal = self.journal("weave", DAYS - number // 2)
            journal.person(name, email=email, phone=phone, org=org, occupation=occupation)
            tie = "family_of" if name.endswith("Ashby") else "colleague_of" if org == "Fernhill Maps" else "knows"
            journal.link("owner", "friend_of" if name == DEMO_PERSON else tie, name)
            if org:
                journal.link(name, "works_at", journal.entity("Organization", org, domain=domain(org)))
        for tie, pairs in _TIES.items():
            for pair in pairs.split():
                journal = self.journal("weave", self.rng.randint(60, 105))
                one, other = pair.split("-")
                journal.link(_see(journal, one), tie, _see(journal, other))

    def moves(self) -> None:
        for skill, seen, who, city, since in (
            ("weave", 115, "kate", "Portland", 1400),
            ("scout", 44, "kate", "Seattle", 45),
            ("weave", 100, "ruth", "Eugene", 5000),
            ("weave", 96, "priya", "Portland", 900),
            # Two skills disagree about where Felix went.
            ("scout", 16, "felix", "Denver", 20),
            ("weave", 15, "felix", "Boulder", 20),
        ):
            journal = self.journal(skill, seen)
            journal.home(_see(journal, who), city, self.at(since))
        self.journal("dispatch", 30).person("Kate Marlowe", phone="(503) 555-0110")

    def routines(self) -> None:
        for days_ago in range(3, 100, 7):
            journal = self.journal("sands", days_ago, hour=21)
            journal.event("Pottery class", self.at(days_ago, 18), "Kiln Street Studio", [_see(journal, "tessa")])
        for days_ago in range(1, DAYS, 7):
            self.journal("vesper", days_ago, hour=7).action = "send_weekly_briefing"
        # Mail and calendar checks, which often find nothing.
        for days_ago in range(105):
            journal = self.journal("dispatch" if days_ago % 2 else "sands", days_ago, "med")
            if self.rng.random() < 0.4:
                _see(journal, self.rng.choice(list(_CAST)))

    def occasions(self) -> None:
        for days_ago, title, venue, guests in _OUTINGS:
            journal = self.journal("sands", days_ago, hour=21)
            attendees = ["owner", *[_see(journal, guest) for guest in guests.split()]]
            journal.event(title, self.at(days_ago, 17), venue, attendees)
        for days_ago, who, thing in _BELONGINGS:
            journal = self.journal("look", days_ago)
            journal.link(_see(journal, who), "owns", journal.entity("Thing", thing))
        for days_ago, category, value, liked in _TASTES:
            self.journal("taste", days_ago).preference(category, value, liked=liked)
        for days_ago, kind, name in _RUMOURS:
            self.journal("look", days_ago, "low").entity(kind, name)
