import json
import unicodedata
from functools import cache
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elephas_dagster.common.text import fold
from elephas_dagster.erasure import forms
from elephas_dagster.erasure.tombstones import Tombstones, tombstone

NAMES = ["Vesna Trumbuckle", "Zoë Brânküşel", "Tom Reed", "Siobhán O'Quillan", "Ярослава Трумбакова"]
CASES = [str, str.lower, str.upper, fold, lambda text: unicodedata.normalize("NFD", text)]
ENCODINGS = [
    str,
    quote,
    quote_plus,
    lambda text: quote(quote(text)),
    lambda text: json.dumps(text)[1:-1],
    lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
]


@cache
def erased(name):
    found = [*forms.of_full_name(name), *map(forms.of_part, forms.parts_of(name))]
    return Tombstones([tombstone("salt", "", [], found)])


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    name=st.sampled_from(NAMES),
    order=st.sampled_from([1, -1]),
    joint=st.sampled_from([" ", "", "_", "-", ".", ", ", "/", "\n"]),
    case=st.sampled_from(CASES),
    encode=st.sampled_from(ENCODINGS),
    frame=st.sampled_from(["{}", "Ask {} today", "notes/2026-{}.json", "?q={}&page=2", "run_{}_7", "r2{}3"]),
)
def test_a_name_goes_however_it_is_ordered_joined_cased_or_encoded(name, order, joint, case, encode, frame):
    written = encode(case(joint.join(name.split()[::order])))
    assert erased(name).redact(frame.format(written)) == frame.format("[erased]")


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Ada Quill", "Ask ADA  QUILL's aunt", "Ask [erased]'s aunt"),
        ("박지훈", "오늘 박 지훈과 점심", "오늘 [erased]과 점심"),
        ("Vesna Trumbuckle", "vtrumbuckle and the Trumbuckles", "[erased] and the [erased]"),
        ("Tom Reed", r"C:\tom reed\notes", r"C:\[erased]\notes"),
        ("Rose Bush", "RoseBush, rose-bush and Bush, Rose", "[erased], [erased] and [erased]"),
    ],
)
def test_what_goes(name, text, left):
    assert erased(name).redact(text) == left


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Conan O'Brien", "O'Brien's pub"),
        ("Ada Quill", "Adam Quill and Ada Quillfeather bought a quill"),
        ("Rose Bush", "The rose bush by the door. Thanks, Rose. Bush beans next."),
        ("Will Power", "It takes willpower"),
        ("May Smith", "Mr Smith may come in May. Smith, May 2030"),
        ("Marigold Sommer", "marigold seeds für den Sommer"),
        ("Fadebe Reed", "sig_01fadebe23456789"),
    ],
)
def test_what_stays(name, text):
    assert erased(name).redact(text) == text


def test_masks_differ_keep_the_day_and_ending_and_are_not_masked_again():
    mask = erased("Tom Reed").mask
    first, second = mask("tom-reed-2026-03-04.jsonl"), mask("Tom_Reed-2026-03-04.jsonl")
    assert first != second and first.endswith("2026-03-04.jsonl") and "reed" not in first
    assert (mask(first), mask("tomorrow.json")) == (first, "tomorrow.json")
