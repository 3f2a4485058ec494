"""The rules of matching, on the resolver alone."""

from datetime import UTC

import pytest
from memory import person, thing

from elephas_dagster.identity.resolver import Background, Resolver
from elephas_dagster.ingest.journals.entities import record
from elephas_dagster.normalize.traits import traits_of

PHONE = "+1 503 555 0111"
HOME = {"address": "12 Alder Street", "location": "Tacoma"}


def resolved(*items, merge_at=0.9, **background):
    """The groups, as sorted positions, and the number of pairs for review."""
    records = {str(n): traits_of(record(item, UTC), "US") for n, item in enumerate(items)}
    resolver = Resolver(merge_at, 0.7)
    groups = resolver.resolve(records, {}, [], [], Background(**background))
    return sorted(sorted(map(int, group.members)) for group in groups), len(resolver.reviews(lambda group: True))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Robert Hale", "Bob Hale"),
        ("Robert Hale", "HALE, Robert"),
        ("Robert Hale", "Hale Robert"),
        ("Robert Hale", "Dr. R. Hale, PhD"),
        ("Robert Hale", "Robret Hale"),
        ("Robert Hale", "Robert Hale Jr."),
        ("Robert Hale", "Robert J. Hale"),
        ("Robert Hale", "Robert"),
        ("Stephen Hale", "Steven Hale"),
        ("Katherine Hale", "Catherine Hale"),
        ("José Núñez", "jose nunez"),
        ("Nora Pike", "Mom"),
        ("박지훈", "지훈 박"),
        ("박지훈", "Jihoon Park"),
    ],
)
def test_one_identifier_joins_names_that_can_be_one_persons(a, b):
    assert resolved(person(a, phone=PHONE), person(b, phone="(503) 555-0111"))[0] == [[0, 1]]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Nora Pike", "Felix Pike"),
        ("Nora Pike", "Cora Pike"),
        ("Jason Pike", "Mason Pike"),
        ("Mr. Hale", "Mrs. Hale"),
        ("Mom", "Dad"),
        ("John Smith", "John Baker"),
        ("Mario Rossi", "Maria Rossi"),
        ("Daniel Roth", "Daniela Roth"),
        ("Christopher Lee", "Christine Lee"),
        ("John Hale Jr.", "John Hale Sr."),
        ("John A. Hale", "John B. Hale"),
        ("Nora", "Felix Pike"),
        ("박지훈", "박지현"),
        ("Иван Крюков", "영일 Крюков"),
    ],
)
def test_names_that_conflict_show_that_an_identifier_is_shared(a, b):
    assert resolved(person(a, phone=PHONE), person(b, phone=PHONE)) == ([[0], [1]], 0)
    assert resolved(person(a, phone=PHONE, **HOME), person(b, phone=PHONE, **HOME))[0] == [[0], [1]]


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("email", "Ada.Quill+news@GMail.com", "mailto:adaquill@gmail.com"),
        ("url", "https://www.site.example/in/Ada/?utm_source=x", "site.example/in/ada"),
        ("handle", "@AdaQ", "adaq"),
        ("phone", "tel:011 44 20 7946 0958", "+44 (0)20 7946 0958"),
    ],
)
def test_identifiers_are_compared_in_normal_form(kind, a, b):
    assert resolved(person("Ada Quill", **{kind: a}), person("A. Quill", **{kind: b}))[0] == [[0, 1]]


@pytest.mark.parametrize("identifier", [{"email": "info@kiln.example"}, {"phone": "n/a"}, {"url": "kiln.example"}])
def test_a_public_or_empty_identifier_does_not_bridge_a_changed_surname(identifier):
    assert len(resolved(person("Uma Rao", **identifier), person("Uma Brandt", **identifier))[0]) == 2


@pytest.mark.parametrize("users", [("maria", "mlopez77"), ("maria.lopez", "maria.lopez")])
def test_records_with_their_own_identifiers_never_merge_on_a_common_name_alone(users):
    a, b = (person("Maria Lopez", email=f"{user}@{n}.example") for n, user in enumerate(users))
    assert resolved(a, b) == ([[0], [1]], 1)
    assert resolved(a, b, people=1_000_000) == ([[0], [1]], 1)
    assert resolved(a, b, merge_at=0.7)[0] == [[0, 1]]


def test_name_city_and_employer_are_enough_and_a_common_employer_counts_for_less():
    a = person("Maria Lopez", email="maria@mail.example", location="Tacoma", org="Fjord Labs")
    b = person("Lopez, Maria", email="ml@post.example", location="Tacoma, WA", org="Fjord Labs Inc.")
    assert resolved(a, b)[0] == [[0, 1]]
    everyone = {"e fjord labs": 5000, "c tacoma": 5000, "w maria": 500, "w lopez": 500}
    assert resolved(a, b, people=5000, holders=everyone)[0] == [[0], [1]]


def test_on_a_personal_mailbox_a_new_surname_merges_and_an_unknown_nickname_is_reviewed():
    box = {"email": "alexander@mail.example"}
    assert resolved(person("Alexander Ivanov", **box), person("Alexander Marsh", **box))[0] == [[0, 1]]
    assert resolved(person("Alexander Ivanov", **box), person("Shura Ivanov", **box)) == ([[0], [1]], 1)


def test_a_city_and_employer_count_when_relationships_give_them():
    a, b = (person("Maria Lopez", email=f"{user}@mail.example") for user in ("ml", "maria"))
    assert resolved(a, b, ties=dict.fromkeys("01", ("c tacoma", "e fjord labs")))[0] == [[0, 1]]


def two_mailboxes(name, other=None, **more):
    return person(name, email="home@one.example", **more), person(other or name, email="work@two.example")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Matthias Ebersbacher", "Ebersbacher, Matthias"),
        ("Robert Thackwray", "Bob Thackwray"),
        ("Robert Thackwray", "RobertThackwray"),
        ("Robert Thackwray", "Роберт Тэкрей (Robert Thackwray)"),
        ("Сергей Завирухин", "Сергей Завирухин"),
    ],
)
def test_a_rare_name_joins_two_mailboxes(a, b):
    assert resolved(*two_mailboxes(a, b))[0] == [[0, 1]]


@pytest.mark.parametrize(
    "name",
    """Emily Clark; Jason Edwards; Lucía Navarro; Stefan Hoffmann; Francesco Esposito; Xiaoming Zhao; Qiu Jiahui;
    Tran Thi Huong; Amit Kumar; Shubham Rathod; Abdullah Alshammari; Layla Mansour; Takumi Fujita; Chinedu Okafor;
    Hyunwoo Jeong; Olga Smirnova; Иван Иванов; 王伟; राहुल शर्मा""".split(";"),
)
def test_a_common_name_with_two_mailboxes_is_a_review_in_any_language(name):
    assert resolved(*two_mailboxes(name.strip())) == ([[0], [1]], 1)


def test_a_rare_name_is_not_enough_when_something_is_against_it():
    name, apart = "Robert Thackwray", [[0], [1]]
    a, b = two_mailboxes(name)
    assert resolved(a | {"location": "Leeds"}, b | {"location": "Perth"})[0] == apart
    assert resolved(a, b, ties={"0": ["e kiln"], "1": ["e mill"]})[0] == apart
    assert resolved(a, b, holders={"w thackwray": 40})[0] == apart
    assert resolved(*two_mailboxes(name, f"{name} Jr."))[0] == apart
    assert resolved(*two_mailboxes(name, "R. Thackwray"))[0] == apart
    namesake = person(name, email="third@three.example", location="Perth")
    assert len(resolved(a | {"location": "Leeds"}, b, namesake)[0]) == 3


def test_a_username_that_spells_a_rare_name_does_not_outweigh_differences():
    a = person("Robert Thackwray", email="robert.thackwray@one.example", location="Leeds", org="Kiln")
    b = person("R. Thackwray", email="robert.thackwray@two.example")
    assert resolved(a, b)[0] == [[0, 1]]
    assert resolved(a, b | {"location": "Perth", "org": "Mill"})[0] == [[0], [1]]


@pytest.mark.parametrize(("shown", "same"), [("tinwhistle9", True), ("MossyKettle", True), ("nora", False)])
def test_a_user_name_on_a_personal_mailbox_is_its_owner_but_another_given_name_is_not(shown, same):
    box = {"email": "pike@mail.example"}
    assert (len(resolved(person("Felix Pike", **box), person(shown, **box))[0]) == 1) == same


@pytest.mark.parametrize(
    ("user", "same"), [("mossykettle", True), ("mlopez77", False), ("marialopez", False), ("sunshine", False)]
)
def test_only_a_rare_username_joins_records_at_several_hosts(user, same):
    at_host = person(user, email=f"4217+{user}@users.noreply.code.example")
    for name in ("Maria Lopez", user):
        assert (len(resolved(person(name, email=f"{user}@mail.example"), at_host)[0]) == 1) == same


@pytest.mark.parametrize(
    ("address", "reviews"),
    [
        ("drive-noreply@docs.example", 0),
        ("calendar.notification@x.example", 0),
        ("uma@localhost", 0),
        ("tracker@x.example", 1),
    ],
)
def test_an_address_that_may_be_a_programs_does_not_join_two_surnames(address, reviews):
    assert resolved(person("Uma Rao", email=address), person("Uma Brandt", email=address)) == ([[0], [1]], reviews)


def test_an_unknown_nickname_is_reviewed_on_a_mailbox_of_an_initial_and_the_surname():
    box = {"email": "jortega4@mail.example"}
    assert resolved(person("José Ortega", **box), person("Pepe Ortega", **box)) == ([[0], [1]], 1)


def test_a_chain_never_joins_two_that_conflict():
    jane, john = person("Jane Marsh", email="jane@m.example"), person("John Marsh", email="john@m.example")
    both = person("J. Marsh") | {"identifiers": jane["identifiers"] + john["identifiers"]}
    assert resolved(jane, john, both)[0] == [[0], [1], [2]]


def test_a_mention_attaches_only_to_the_record_that_it_clearly_means():
    maria, other = person("Maria Lopez", email="maria@north.example"), person("Maria Lopez", email="ml@south.example")
    assert resolved(maria, person("maria lopez"), person("Maria"), person("M. Lopez"))[0] == [[0, 1], [2], [3]]
    assert resolved(maria, other, person("Maria Lopez")) == ([[0], [1], [2]], 3)
    assert resolved(maria, other, person("Maria Lopez"), sightings={"0": 50, "1": 2})[0] == [[0, 2], [1]]
    assert resolved(maria, person("Maria Lopes"))[0] == [[0], [1]]


def test_behaviour_tips_a_likely_pair():
    a, b = person("Maria Lopez", email="maria@north.example"), person("Maria Lopez", email="ml@south.example")
    company = ["ana", "ben", "choir", "cafe"]
    assert resolved(a, b, links={"0": company, "1": company})[0] == [[0, 1]]
    assert resolved(a, b, links={"0": company + list("abcdefghijklmnopqrstuvwxyz"), "1": company})[0] == [[0], [1]]


def test_several_agreements_outweigh_a_mistake_but_twins_and_a_son_stay_apart():
    ann = person("Annika Ryan", external_id="4417265", birth_date="1961-12-15", **HOME)
    assert len(resolved(ann, person("Anneka Ryna", external_id="4471265", birth_date="19611215", **HOME))[0]) == 1
    assert len(resolved(ann, person("Jack Ryan", external_id="4417265", birth_date="15 Dec 1961", **HOME))[0]) == 1
    assert len(resolved(ann, person("Jack Ryan", external_id="4417266", birth_date="1961-12-15", **HOME))[0]) == 2
    assert len(resolved(ann, person("Annika Ryan", birth_date="1990-03-02", **HOME))[0]) == 2


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (thing("Gate 21", "Place"), thing("Gate 22", "Place"), False),
        (thing("Python 3.11"), thing("Python 311"), False),
        (thing("C++", "Idea"), thing("C#", "Idea"), False),
        (thing("Go", "Idea"), thing("Google Docs", "Idea"), False),
        (thing("Microeconomics", "Idea"), thing("Macroeconomics", "Idea"), False),
        (thing("Causal inference", "Idea"), thing("Casual inference", "Idea"), False),
        (thing("Symmetric encryption", "Idea"), thing("Asymmetric encryption", "Idea"), False),
        (thing("Commercial baking", "Idea"), thing("Commercial banking", "Idea"), False),
        (thing("Commercial banking", "Idea"), thing("Commercial bankng", "Idea"), True),
        (thing("Diner", "Place", city="Springfield, IL"), thing("Diner", "Place", city="Springfield, MA"), False),
        (
            thing("Cafe", "Place", address="1200 N Washington Ave"),
            thing("Cafe", "Place", address="1200 S Washington Ave"),
            False,
        ),
        (thing("Standup", "Event", url="meet.example/j/1"), thing("Book club", "Event", url="meet.example/j/1"), False),
        (thing("Jordan", "Place"), person("Jordan"), False),
        (thing("Plan.xlsx", external_id="a1"), thing("Plan.xlsx", external_id="b2"), False),
        (thing("Elm Spa", "Place", address="1 Oak St"), thing("Elm Spa", "Place", address="7 Oak St"), False),
        (thing("Standup", "Event", event_time="2026-05-04"), thing("Standup", "Event", event_time="2026-05-05"), False),
        (thing("The Elm Spa", "Place", address="1 Oak Street"), thing("elm spa", "Place", address="1 Oak St."), True),
        (thing("Neural networks", "Idea"), thing("neural-network", "Idea"), True),
        (thing("Acme, Inc.", "Organization"), thing("ACME", "Organization"), True),
        (thing("Plan.xlsx", external_id="a1"), thing("Plan v2.xlsx", external_id="a1"), True),
    ],
)
def test_for_things_a_number_symbol_address_or_time_is_a_difference(a, b, same):
    assert (len(resolved(a, b)[0]) == 1) == same


def test_a_bare_place_name_joins_neither_of_two_addresses():
    spas = [thing("Elm Spa", "Place", address=address) for address in ("1 Oak St", "90 Pier Rd", "")]
    assert resolved(*spas)[0] == [[0], [1], [2]]


def test_a_crowd_of_namesakes_is_not_compared_pair_by_pair_and_gets_few_reviews_each():
    crowd = [person("Wei Chen", email=f"u{n}@mail.example", location=f"Town {n % 60}") for n in range(600)]
    groups, reviews = resolved(*crowd, person("Wei Chen"))
    assert len(groups) == 601
    assert reviews <= 2 * 600
