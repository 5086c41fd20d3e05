from dataclasses import replace

import numpy as np
import pytest
from pydantic import BaseModel

from featsift_engine.auto import Auto
from featsift_engine.run import run
from featsift_engine.settings import Settings
from featsift_sdk import Selection, Selector, Stopped, Target
from featsift_sdk.testing import check_selector
from featsift_sdk.testing.trial import Interrupter
from tests.fixtures.problems import make_problem, make_table, run_on
from tests.fixtures.races import Recorder, answer_for, codes, essence, noise, planted

QUICK = {"candidates": ["mi", "jmi"]}


class Seeds(BaseModel):
    start_from: list[list[str]] = []


class Backwards(Selector[Seeds]):
    """Takes seeds, as a search does, and prefers the last columns."""

    name = "backwards"

    def __init__(self):
        self.seen = []

    def select(self, problem, params, context):
        self.seen.append((problem.names, params.start_from))
        return Selection(np.arange(problem.column_count)[::-1])


@pytest.mark.slow
def test_it_keeps_the_rules_of_any_selector():
    check_selector(Auto())


def test_it_is_the_default_and_says_who_won_and_why_that_size():
    answered = answer_for(planted())
    winner = answered.leaderboard[0]
    assert sorted(answered.selection.selected) == [0, 1, 2]
    assert (winner.winner, winner.size, answered.selection.details["winner"]) == (True, 3, winner.selector)
    assert answered.selection.notes[0].startswith(f"{winner.selector} won")
    assert "standard error" in answered.selection.notes[-1]
    assert not any("failed" in standing.remark for standing in answered.leaderboard)
    assert answered.evaluation.score > answered.evaluation.all_features_score - 0.03


def test_it_finds_both_columns_of_an_xor_among_fifty_of_noise(rng):
    values = rng.normal(size=(400, 52))
    selection = answer_for(make_problem(values, (values[:, 7] > 0) ^ (values[:, 31] > 0))).selection
    assert sorted(selection.selected) == [7, 31]


def test_it_selects_nothing_from_noise():
    selection = answer_for(noise()).selection
    assert (len(selection.selected), codes(selection.warnings)) == (0, ["NO_SIGNAL"])


def test_it_keeps_every_column_if_all_are_useful(rng):
    values = rng.normal(size=(300, 9))
    assert answer_for(make_problem(values, values.sum(axis=1)), params=QUICK).selection.size == 9


def test_a_clear_loser_is_dropped_and_a_search_starts_from_a_shortlist():
    search = Backwards()
    params = {"candidates": ["backwards", "mi"]}
    winner, loser = answer_for(planted(columns=400, k=3), params=params, plugins=[search]).leaderboard
    assert (winner.selector, winner.folds_done) == ("mi", 5)
    assert loser.remark == "dropped after 2 of 5 folds: clearly behind mi"
    assert [len(names) for names, _ in search.seen] == [300, 300]
    assert all(set(seeds[:3]) == {"x0", "x1", "x2"} for _, (seeds,) in search.seen)


def test_threads_and_the_order_of_rows_and_columns_change_nothing(rng, monkeypatch):
    problem, order = planted(k=3), rng.permutation(12)
    monkeypatch.setenv("FEATSIFT_THREADS", "1")
    first = answer_for(problem, params=QUICK)
    monkeypatch.setenv("FEATSIFT_THREADS", "3")
    assert essence(answer_for(problem, params=QUICK)) == essence(first)
    shuffled = answer_for(problem.take_rows(rng.permutation(300)).take_columns(order), params=QUICK)
    assert order[shuffled.selection.selected].tolist() == first.selection.selected.tolist()
    assert shuffled.evaluation.score == pytest.approx(first.evaluation.score)


def test_a_resumed_race_skips_what_was_done_and_ends_the_same():
    whole = Interrupter()
    expected = answer_for(planted(), params=QUICK, monitor=whole)
    cut = Interrupter(whole.reports * 2 // 3)
    with pytest.raises(Stopped):
        answer_for(planted(), params=QUICK, monitor=cut)
    resumed = Interrupter(saved=cut.saved)
    assert essence(answer_for(planted(), params=QUICK, monitor=resumed)) == essence(expected)
    assert resumed.reports < whole.reports * 0.6


def test_progress_starts_at_once_and_never_falls():
    recorder = Recorder()
    answer_for(planted(), params=QUICK, monitor=recorder)
    fractions = [progress.fraction for progress in recorder.seen]
    assert (recorder.seen[0].phase, fractions) == ("making folds", sorted(fractions))
    assert fractions[-1] > 0.9


def columns_of(problem):
    return dict(zip(problem.names, problem.values.T, strict=True)) | {"y": problem.target.values}


def test_a_time_limit_gives_the_best_so_far():
    outcome = run_on(columns_of(planted()), k=3, time_limit_seconds=1e-6)
    assert outcome.out_of_time
    assert len(set(outcome.result.selected) & {"x0", "x1", "x2"}) >= 2


def test_a_cancelled_run_keeps_the_leaders_picks():
    monitor = Recorder(stop_when=lambda progress: progress.best)
    outcome = run(make_table(columns_of(planted())), Settings(targets=["y"], params=QUICK), monitor)
    assert outcome.stopped
    assert {"x0", "x1", "x2"} <= set(outcome.result.selected)


def test_weights_leave_it_the_candidates_that_take_them():
    answered = answer_for(replace(planted(k=3), weights=np.linspace(1, 2, 300)))
    assert sorted(answered.selection.selected) == [0, 1, 2]


def test_of_very_many_targets_it_takes_the_most_varied_and_says_so():
    problem = planted(rows=100, k=1)
    rare, even = (Target("t", (problem.values[:, at] > cut).astype(int), (0, 1)) for at, cut in [(4, 1.5), (7, 0)])
    selection = answer_for(replace(problem, targets=(rare,) * 30 + (even,) * 16), params=QUICK).selection
    assert selection.selected.tolist() == [7]
    assert "16 most varied of the 46 targets" in selection.notes[-1]


@pytest.mark.parametrize("rows", [4, 10])
def test_a_handful_of_rows_and_a_class_of_one_finish(rows, rng):
    y = np.append(np.arange(rows - 1) % 2, 2)
    answered = answer_for(make_problem(rng.normal(size=(rows, 50)), y, k=12))
    assert answered.selection.size == 12
    assert np.isfinite(answered.evaluation.score)
