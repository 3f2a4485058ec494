import pytest

from elephas_dagster.language import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["I see Dr. Okafor.", "She is kind!", "Is she?"],
        ["I read J. K. Rowling.", "I take vitamin D.", "My son takes 2.5 mg."],
        ["我住在北京。", "我喜欢茶。"],
    ],
)
def test_a_sentence_ends_at_its_mark_but_not_at_a_title_or_an_initial(parts):
    assert sentences.split(" ".join(parts)) == sentences.split("\n\n".join(parts)) == parts
