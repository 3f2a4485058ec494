"""vCards and tables of contacts."""

import pytest
from ingest.imports.samples import card

from elephas_dagster import api


def test_a_card_gives_identifiers_an_employer_a_birthday_and_relatives(shelf):
    read = shelf.read(
        "a",
        card(
            "FN:Ines Barata",
            "ORG:Lumen Labs;Design",
            "TITLE:Designer",
            "BDAY;X-APPLE-OMIT-YEAR=1604:1604-02-29",
            "item1.EMAIL;type=INTERNET:Ines@Barata.example",
            "TEL;TYPE=CELL:+351 912 000 111",
            "TEL;TYPE=FAX:+351 210 000",
            "item2.X-ABRELATEDNAMES:Rosa Barata",
            "ITEM2.X-ABLabel:_$!<Mother>!$_",
            "X-SPOUSE:Tiago Reis",
            "ADR;TYPE=WORK:;;1 Dock Rd;Lisbon;;;",
            "ADR;TYPE=HOME:;;2 Hill St;Sintra;;;",
            "URL:https://lumen.example",
            "PHOTO;ENCODING=b:not*base64",
            " still*not",
        ),
    )
    ines = read.people[0]
    assert ines.identifiers == (("email", "ines@barata.example"), ("phone", "+351 912 000 111"))
    assert (ines.birth_date, ines.city, ines.occupation) == ("--02-29", "Sintra", "Designer")
    assert read.links == {
        ("Ines Barata", "works_at", "Lumen Labs"),
        ("Rosa Barata", "mother_of", "Ines Barata"),
        ("Tiago Reis", "spouse_of", "Ines Barata"),
    }


def test_version_2_with_a_damaged_field_loses_only_that_field(shelf):
    name = "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:M=C3=BC=\r\nller;J=C3=B6rg;;;"
    read = shelf.read("a.vcf", card(name, "ORG;ENCODING=QUOTED-PRINTABLE:=C3=80=80", "TEL;CELL:5551", version="2.1"))
    assert [(it.name, it.identifiers) for it in read.people] == [("Jörg Müller", (("phone", "5551"),))]
    assert read.losses == ["a damaged field of a contact"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", [card("FN:{}", "EMAIL:a@b.example"), "Name,Email\r\n{},a@b.example\r\n"])
@pytest.mark.parametrize("name", ["José Muñoz", "Zoë Ångström", "François D’Arcy"])
def test_any_usual_encoding_reads_the_same(shelf, encoding, form, name):
    assert [it.name for it in shelf.read("a.csv", form.format(name).encode(encoding)).people] == [name]


def test_a_company_is_an_organization(shelf):
    read = shelf.read("a.vcf", card("N:;;;;", "ORG:Tram Repairs;", "X-ABShowAs:COMPANY", "TEL:5551"))
    assert [(it.type, it.name) for it in read.records] == [("Organization", "Tram Repairs")]


@pytest.mark.parametrize(
    "table",
    [
        "First Name,Last Name,Organization Name,Birthday,E-mail 1 - Value\nAda,Quill,Acme,1990-03-24,a@q.example\n",
        "Title,First Name,Last Name,Company,Job Title,Birthday,E-mail Address\nDr.,Ada,Quill,Acme,,3/24/90,a@q.example",
        'sep=;\nMy people;;;\n;;;\nFull name;Employer;DOB;Mail\n"Quill, Ada";Acme;24/03/1990;a@q.example\n;;;\n',
        "Vorname\tName\tFirma\tGeburtstag\tE-Mail-Adresse\nAda\tQuill\tAcme\t24.03.1990\tmailto:a@q.example\n",
        " NAME , Company , Date of birth , EMAIL \n Ada  Quill , Acme , 24 March 1990 , a@q.example \n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(shelf, table):
    [ada] = shelf.read("people.csv", table).people
    assert (ada.name, ada.org, ada.birth_date, ada.occupation) == ("Ada Quill", "Acme", "1990-03-24", "")
    assert ada.identifiers == (("email", "a@q.example"),)


def test_the_order_of_day_and_month_comes_from_the_other_rows_or_is_not_guessed(shelf):
    table = "Name,Birthday,Phone\nAda,03/04/1990,4.47701E+11\nBo,0/0/00,\n"
    unsure = shelf.read("a.csv", table)
    assert [(it.birth_date, it.identifiers) for it in unsure.people] == [("", ()), ("", ())]
    assert len(unsure.losses) == 2
    assert shelf.read("a.csv", table + "Cy,25/12/1980,\n").people[0].birth_date == "1990-04-03"


def test_a_relative_answers_for_their_own_role_only(shelf):
    shelf.bring("a.vcf", card("FN:Ines Barata", "a.X-ABRELATEDNAMES:Rosa Lima", "a.X-ABLabel:mother"))
    asked = [f"Who is Ines Barata's {role}?" for role in ("mother", "parent", "father", "daughter")]
    assert [len(shelf.memory.answers(question)) for question in asked] == [1, 1, 0, 0]


def test_a_work_address_is_no_home_and_a_customer_no_firm(shelf):
    heads = "Customer Name,Email,Company,Address 1 - Label,Address 1 - City,Address 2 - Label,Address 2 - City"
    [ada] = shelf.read("a.csv", f"{heads}\nAda Quill,a@q.example,Self-employed,Work,Lisbon,Home,Sintra").records
    assert (ada.type, ada.city, ada.org) == ("Person", "Sintra", "")


def test_a_quotation_mark_that_is_never_closed_is_named(shelf):
    with pytest.raises(api.ElephasError, match=r"a\.csv: a quotation mark is never closed"):
        shelf.bring("a.csv", 'Name,Email\n"Ada,a@q.example\nBo,b@q.example\n')


def test_a_card_replaces_only_its_own_earlier_self(shelf):
    shelf.bring("club.csv", "Name,Email,Company\nAda Quill,a@q.example,Acme\nJohn Smith,,Acme")
    shelf.bring("party.csv", "Name,Email\nAda Quill,a@q.example")
    shelf.bring("work.csv", "Name,Email,Company\nJohn Smith,j@g.example,Globex")
    shelf.bring("a.vcf", card("FN:Bo Lind", "TEL:07700900123", "ORG:Acme"))
    shelf.bring("b.vcf", card("FN:Bo Lind", "TEL:+44 7700 900123", "ORG:Globex"))
    assert shelf.facts() == [
        f"{name} works at {org}"
        for name, org in [
            ("Ada Quill", "Acme"),
            ("Bo Lind", "Globex"),
            ("John Smith", "Acme"),
            ("John Smith", "Globex"),
        ]
    ]


def test_the_note_on_a_card_is_erased_with_its_person(shelf):
    shelf.bring("a.vcf", card("FN:Vesna Trumbuckle", "NOTE:Allergic to cashews"))
    assert shelf.found("cashews") == ["Vesna Trumbuckle: Allergic to cashews"]
    api.erase(shelf.root, "Vesna Trumbuckle", confirm=True)
    assert shelf.found("cashews") == []
