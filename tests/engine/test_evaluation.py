"""--evaluate, sizing, and compare."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import r2_score

from featsift_engine.answer import score_columns
from featsift_engine.context import RunContext
from featsift_engine.evaluation.course import lay_out
from featsift_engine.settings import Settings
from featsift_sdk import NoParams, Refusal, Selection, Selector, Target, best_first
from tests.fixtures.problems import make_problem
from tests.fixtures.races import Recorder, answer_for, codes, noise, planted


class Correlation(Selector[NoParams]):
    """A third party's selector that only ranks, and notes the rows that it sees."""

    name = "correlation"

    def __init__(self):
        self.seen = []

    def select(self, problem, params, context):
        self.seen.append(problem.row_count)
        scores = np.abs((problem.target.values - problem.target.values.mean()) @ problem.standardised().values)
        return Selection(best_first(scores), scores)


class Broken(Selector[NoParams]):
    name = "broken"

    def select(self, problem, params, context):
        raise ZeroDivisionError("no luck")


def test_with_k_and_no_evaluation_the_selector_runs_once():
    selector = Correlation()
    answered = answer_for(planted(k=3), selector="correlation", plugins=[selector])
    assert selector.seen == [300]
    assert answered.evaluation is None


def test_a_third_partys_selector_is_run_again_inside_every_fold():
    selector = Correlation()
    answered = answer_for(planted(k=4), selector="correlation", plugins=[selector], evaluate=True)
    evaluation = answered.evaluation
    assert selector.seen == [300, *[240] * 5]
    assert 0.85 < evaluation.low < evaluation.score < evaluation.high <= 1
    assert (evaluation.score_name, evaluation.baseline_score) == ("balanced_accuracy", 0.5)
    assert [point.size for point in evaluation.by_size] == [1, 2, 3, 4]
    assert evaluation.by_size[-1].score == pytest.approx(evaluation.score, abs=1e-3)
    assert answered.pick_rates[:3].tolist() == [1, 1, 1]
    assert answered.pick_rates.sum() == pytest.approx(4)
    assert answered.worths[:3].min() > 0.1
    assert abs(answered.worths[answered.selection.selected[3]]) < 0.04
    assert np.isfinite(answered.worths).sum() == 4


def test_picks_made_on_noise_score_no_better_than_chance():
    answers = [answer_for(noise(seed, k=10), selector="mi", evaluate=True) for seed in range(6)]
    assert np.mean([answered.evaluation.score for answered in answers]) == pytest.approx(0.5, abs=0.06)
    assert sum(codes(answered.selection.warnings) == ["NO_SIGNAL"] for answered in answers) >= 5
    assert {len(answered.selection.selected) for answered in answers} == {10}
    flattered = score_columns(noise(0), answers[0].selection.selected, Settings(), RunContext())
    assert flattered > 0.6


@pytest.mark.parametrize("numeric", [False, True])
def test_a_ranking_is_cut_where_the_score_stops_rising(numeric):
    selection = answer_for(planted(numeric=numeric), selector="mi").selection
    assert sorted(selection.selected) == [0, 1, 2]
    assert "standard error" in selection.notes[-1]


def test_forced_columns_stay_whatever_the_size():
    assert sorted(answer_for(planted(forced=np.array([9])), selector="mi").selection.selected) == [0, 1, 2, 9]
    assert answer_for(noise(forced=np.array([9])), selector="mi").selection.selected.tolist() == [9]


def test_a_classic_preset_keeps_its_picks_on_noise():
    selection = answer_for(noise(), selector="mi", params={"preset": "classic"}).selection
    assert len(selection.selected)
    assert codes(selection.warnings) == ["NO_SIGNAL"]


def test_groups_remove_the_optimism_of_repeated_subjects(rng):
    subjects = np.arange(400) // 10
    values = rng.normal(size=(40, 8))[subjects] + rng.normal(size=(400, 8)) / 10
    problem = make_problem(values, subjects % 2, k=4)
    assert answer_for(problem, selector="mi", evaluate=True).evaluation.score > 0.9
    grouped = answer_for(replace(problem, groups=subjects), selector="mi", evaluate=True).evaluation
    assert grouped.low < 0.5
    assert grouped.score < 0.65
    assert grouped.folds == "5 folds by group"


@pytest.mark.parametrize(("selector", "params"), [("ga", {}), ("multisurf", {}), ("stepwise", {"linear": 0})])
def test_with_groups_a_selector_prefers_what_tells_the_class_to_what_tells_the_subject(selector, params, rng):
    subjects = np.arange(800) // 10
    telling = rng.normal(size=(800, 3)) + subjects[:, None] % 2
    personal = rng.normal(size=(80, 20))[subjects] + rng.normal(size=(800, 20)) / 20
    problem = make_problem(np.hstack([telling, personal]), subjects % 2, k=3, groups=subjects)
    assert set(answer_for(problem, selector=selector, params=params).selection.selected) == {0, 1, 2}


@pytest.mark.parametrize("how", [{"selector": "auto"}, {"selector": "mi", "evaluate": True}, {"compare": True}])
def test_the_number_of_folds_can_be_set(how):
    assert answer_for(replace(planted(), k=2), folds=3, **how).evaluation.folds == "3 stratified folds"


def test_the_wobble_of_the_folds_means_leaves_a_constant_guess_at_zero():
    problem = planted(rows=2000, numeric=True, k=3)
    assert str(answer_for(problem, selector="anova", evaluate=True).evaluation.baseline_score) == "0.0"


def test_time_removes_the_optimism_of_a_slow_drift(rng):
    walks = rng.normal(size=(600, 5)).cumsum(axis=0)
    problem = make_problem(walks[:, :4], walks[:, 4], k=3)
    shuffled = answer_for(problem, selector="mi", evaluate=True).evaluation
    forward = answer_for(replace(problem, times=np.arange(600.0)), selector="mi", evaluate=True).evaluation
    assert shuffled.score > 0.85 > 0.5 > forward.score
    assert forward.folds == "5 folds forward in time"


def test_weights_decide_which_rows_matter(rng):
    values, heavy = rng.normal(size=(400, 5)), np.arange(400) % 4 == 0
    y = np.where(heavy, values[:, 0], values[:, 1]) > 0
    answered = answer_for(make_problem(values, y, k=1, weights=np.where(heavy, 100.0, 1)), selector="mi", evaluate=True)
    assert answered.selection.selected.tolist() == [0]
    assert answered.evaluation.score > 0.8


def test_several_targets_of_both_kinds_share_one_score():
    problem = planted(k=4)
    problem = replace(problem, targets=(problem.target, Target("amount", problem.values[:, 5] * 3)))
    answered = answer_for(problem, selector="mi", evaluate=True)
    assert set(answered.evaluation.score_name.split(" and ")) == {"r2", "balanced_accuracy"}
    amounts, guesses = problem.targets[1].values, np.empty(problem.row_count)
    for fold in lay_out(problem, RunContext()).folds:
        guesses[fold.test] = amounts[fold.train].mean()
    assert answered.evaluation.baseline_score == pytest.approx((0.5 + r2_score(amounts, guesses)) / 2)
    assert 5 in answered.selection.selected


@pytest.mark.parametrize(("score", "model", "least"), [("roc_auc", "linear", 0.98), ("neg_log_loss", "knn", -0.35)])
def test_the_score_and_the_model_can_be_named(score, model, least):
    evaluation = answer_for(planted(k=3), selector="mi", evaluate=True, score=score, model=model).evaluation
    assert (evaluation.score_name, evaluation.model) == (score, model)
    assert evaluation.score > least > evaluation.baseline_score


def test_a_score_for_the_other_task_is_refused():
    with pytest.raises(Refusal, match=r"r2 does not suit .* holds classes"):
        answer_for(planted(k=3), selector="mi", evaluate=True, score="r2")


def test_a_sample_of_rows_does_not_change_the_classes_shares(rng):
    course = lay_out(make_problem(rng.normal(size=(5000, 1)), np.arange(5000) < 20), RunContext(), most_rows=200)
    assert np.average(course.problem.target.values, weights=course.weights) == pytest.approx(20 / 5000)
    assert "on a sample of" in course.folds.description


def test_a_comparison_streams_its_leaderboard_and_lists_a_failure():
    recorder, contestants = Recorder(), ["broken", "mi", "mi-entropy"]
    answered = answer_for(planted(), compare=True, contestants=contestants, plugins=[Broken()], monitor=recorder)
    *finishers, last = answered.leaderboard
    assert [standing.winner for standing in answered.leaderboard] == [True, False, False]
    assert answered.evaluation.score <= finishers[0].score >= finishers[1].score
    assert all(each.folds_done == 5 and each.seconds > 0 and each.low < each.score < each.high for each in finishers)
    assert (last.selector, last.score, last.remark) == ("broken", None, "failed: ZeroDivisionError: no luck")
    boards = [progress.leaderboard for progress in recorder.seen if progress.leaderboard]
    assert sorted({sum(each.folds_done for each in board) for board in boards})[-10:] == list(range(1, 11))
    assert sorted(answered.selection.selected) == [0, 1, 2]


def test_a_comparison_that_nobody_finishes_says_why():
    other = Broken()
    other.name = "also-broken"
    with pytest.raises(Refusal, match="broken failed: ZeroDivisionError: no luck"):
        answer_for(planted(), compare=True, contestants=["broken", "also-broken"], plugins=[Broken(), other])
