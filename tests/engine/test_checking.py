import json

import pytest

from featsift_engine.checking import check_settings, model_of
from featsift_engine.registry import discover, installed
from featsift_engine.settings import Settings
from featsift_sdk import NoParams, Refusal, Selection, Selector


class Unweighted(Selector[NoParams]):
    name = "unweighted"

    def select(self, problem, params, context):
        return Selection(problem.forced)


@pytest.fixture(scope="module")
def registry():
    registry = discover()
    registry.add("selector", Unweighted())
    return registry


@pytest.mark.parametrize(
    ("settings", "reason", "words"),
    [
        ({"selector": "jmy"}, "UNKNOWN_SELECTOR", 'did you mean "jmi"'),
        ({"params": {"row": 3}}, "UNKNOWN_PARAMETER", 'did you mean "rows"'),
        ({"params": {"rows": -1}}, "BAD_PARAMETER", "rows=-1"),
        ({"folds": 1}, "BAD_FOLDS", "from 2 to 50"),
        ({"params": {"candidates": "jmi,nope"}}, "UNKNOWN_SELECTOR", '"nope"'),
        ({"score": "auc_roc"}, "UNKNOWN_SCORE", "roc_auc"),
        ({"model": "forrest"}, "UNKNOWN_MODEL", 'did you mean "forest"'),
        ({"selector": "unweighted", "weight": "w"}, "WEIGHTS_UNSUPPORTED", "--weight"),
        ({"compare": True, "contestants": ["unweighted"], "weight": "w"}, "WEIGHTS_UNSUPPORTED", "unweighted"),
        ({"compare": True, "contestants": ["jmi", "nope"]}, "UNKNOWN_SELECTOR", '"nope"'),
        ({"compare": True, "contestants": ["jmi"], "params": {"mi": {}}}, "UNKNOWN_PARAMETER", 'contestant "mi"'),
        ({"compare": True, "contestants": ["jmi"], "params": {"jmi": 5}}, "BAD_PARAMETER", "jmi.KEY=VALUE"),
    ],
)
def test_settings_that_cannot_run_are_refused(settings, reason, words, registry):
    with pytest.raises(Refusal, match=words) as refusal:
        check_settings(Settings(**settings), registry)
    assert refusal.value.reason == reason


def test_a_comparison_gets_its_contestants_and_all_their_parameters_as_json():
    checked = check_settings(Settings(compare=True, params={"jmi": {"bins": "5"}}), installed())
    assert list(checked.params) == list(checked.contestants)
    assert checked.params["jmi"]["bins"] == 5
    assert json.loads(json.dumps(checked.params)) == checked.params
    assert check_settings(checked, installed()) == checked


def test_the_model_is_the_one_named_else_the_selectors_own_else_the_default():
    own = Settings(selector="scale-bound", params={"preset": "classic"})
    assert model_of(own, installed()) == ("scale-bound", {"preset": "classic"})
    assert model_of(Settings(selector="scale-bound", model="knn"), installed()) == ("knn", {})
    assert model_of(Settings(), installed()) == ("default", {})
    assert model_of(Settings(score="accuracy"), installed()) == ("default", {"balanced": False})
