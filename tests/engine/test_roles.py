import pytest

from featsift_engine.roles import resolve_columns
from featsift_engine.settings import Settings
from featsift_sdk import Refusal

NAMES = ["id", "a", "b", "label_1", "label_2", "label_*", "a..b", "w"]


def resolve(**settings):
    return resolve_columns(Settings(**{"targets": ["label_1"]} | settings), NAMES, "the.csv")


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("label_[12]", ["label_1", "label_2"]), ("label_*", ["label_*"]), ("b..id", NAMES[:3]), ("a..b", ["a..b"])],
)
def test_an_exact_name_comes_before_a_pattern_or_a_range(wanted, found):
    assert resolve(targets=[wanted]).targets == found


def test_a_pattern_passes_over_columns_that_have_a_role():
    assert resolve(exclude=["*"], keep=["a"], weight="w").exclude == ["id", "b", "label_2", "label_*", "a..b"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"targets": []}, "--target"),
        ({"targets": ["Label_1"]}, 'no column "Label_1" in the.csv; did you mean "label_1"?'),
        ({"exclude": ["a,b"]}, "repeat the option"),
        ({"keep": ["a"], "exclude": ["a"]}, "both kept and excluded"),
        ({"keep": ["label_1"]}, "both kept and the target"),
        ({"group": "label_?"}, "matches 3 columns"),
        ({"keep": ["a", "b"], "k": 1}, "leave room for the kept columns"),
    ],
)
def test_a_contradiction_is_refused_by_name(settings, words):
    with pytest.raises(Refusal) as raised:
        resolve(**settings)
    assert words in str(raised.value)
