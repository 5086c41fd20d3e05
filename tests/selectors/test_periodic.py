from dataclasses import replace

import numpy as np
import pytest

from featsift_engine.context import RunContext, RunState
from featsift_engine.registry import Registry, installed
from featsift_sdk import Previous, Refusal, Sensitivity, Target
from tests.fixtures.problems import make_problem, select

NAN = np.nan
BY_RULE = {"significance": 1, "rise": None, "advantage": None}


class Dictated(Sensitivity):
    name = "dictated"

    def __init__(self, numbers):
        self.numbers = numbers

    def measure(self, problem, context):
        return np.array([self.numbers[int(name[1:])] for name in problem.names])


def previous_of(selection):
    return Previous(selection.selected, selection.size, selection.carry, selection.details)


def period(now, before, picks, *, size=None, k=None, forced=(), details=None, edit=None, rows=200, **params):
    """One period in which the sensitivities are dictated, on independent columns."""
    registry = Registry()
    registry.add("selector", installed().selector("periodic"))
    registry.add("sensitivity", Dictated(now))
    values = np.random.default_rng(0).normal(size=(rows, len(now)))
    if edit:
        edit(values)
    previous = Previous(np.array(picks, int), size or len(picks), np.array(before, float), details or {})
    problem = make_problem(values, np.arange(rows) % 2, k=k, previous=previous, forced=np.array(forced, int))
    return RunContext(RunState(registry)).select("periodic", problem, {"sensitivity": "dictated", **params})


def said(selection):
    """Each column's last word from the selector, as the engine would show it."""
    words = {}
    for reason in selection.reasons:
        for place, column in enumerate(reason.columns):
            if reason.selected == (column in selection.selected):
                related = "" if reason.related is None else f"x{reason.related[place]}"
                words[column] = reason.text.format(
                    related=related, **{key: row[place] for key, row in reason.figures.items()}
                )
    return [words[column] for column in range(len(selection.order))]


def test_nobody_is_demoted_at_the_threshold_however_good_the_candidates():
    selection = period([0.4, 0.3, 0.9], [0.5, 0.3, 0.1], [0, 1], preset="classic")
    assert said(selection) == [
        "kept: sensitivity 0.4, from 0.5 (-20%)",
        "kept: sensitivity 0.3, from 0.3 (+0%)",
        "passed over: sensitivity 0.9, and no place is left",
    ]
    assert (selection.carry.tolist(), selection.details["turnover"]) == ([0.4, 0.3, 0.9], 0)


def test_the_best_of_those_at_the_demoted_mean_fill_the_vacancies():
    selection = period([0.5, 0.3, 0.1, 0.2, 0.4, 0.19, 0.25], [0.5] * 7, [0, 1, 2], preset="classic")
    assert selection.selected.tolist() == [0, 4, 6]
    assert said(selection)[1] == "demoted: sensitivity 0.3, from 0.5 (-40%)"
    assert said(selection)[4:6] == [
        "admitted: sensitivity 0.4, at least the demoted columns' mean of 0.2",
        "passed over: sensitivity 0.19, below the demoted columns' mean of 0.2",
    ]


def test_when_too_few_qualify_classic_shrinks_and_the_default_keeps_the_best_demoted():
    case = [0.5, 0.1, 0.3, 0.2, 0.05], [0.5] * 5, [0, 1, 2]
    assert period(*case, k=3, preset="classic").selected.tolist() == [0, 3]
    selection = period(*case, smoothing=0, **BY_RULE)
    assert selection.selected.tolist() == [0, 3, 2]
    assert "too few candidates qualify" in said(selection)[2]


def test_a_vanished_column_or_a_larger_k_frees_a_place_for_the_best_candidate():
    case = [0.5, 0.01, 0.02, 0.005], [0.5, NAN, 0.3, 0.3], [0]
    assert period(*case, size=2, preset="classic").selected.tolist() == [0, 2]
    assert period(*case, k=3, preset="classic").selected.tolist() == [0, 2, 1]


def test_a_smaller_k_or_a_forced_column_takes_the_weakest_place():
    case = [0.3, 0.5, 0.4, 0.0], [0.3, 0.5, 0.4, 0.9], [0, 1, 2]
    assert period(*case, k=2, preset="classic").selected.tolist() == [1, 2]
    assert period(*case, forced=[3], preset="classic").selected.tolist() == [3, 1, 2]


def test_without_a_positive_earlier_value_an_incumbent_stays_if_it_is_positive_now():
    selection = period([0.01, -0.01, 0.01, 0.5, 0.6], [0, -0.02, NAN, 0, 0], [0, 1, 2], preset="classic")
    assert selection.selected.tolist() == [0, 2, 4]


@pytest.mark.parametrize("value", [3.0, NAN])
def test_a_constant_incumbent_is_excused_for_one_period(value):
    def flatten(values):
        values[:, 0] = value

    first = period([0, 0.5, 0.45], [0.4, 0.5, 0.45], [0, 1], edit=flatten)
    assert (first.selected.tolist(), first.carry[0]) == ([0, 1], 0.4)
    assert "not measurable" in said(first)[0]
    assert period([0, 0.5, 0.45], first.carry, [0, 1], edit=flatten, details=first.details).selected.tolist() == [1, 2]


def test_sensitivity_is_smoothed_and_a_small_period_counts_for_less():
    case, past = ([0.2, 0.6], [0.4, NAN], [0]), {"mean_rows": 200, "periods": 3}
    assert period(*case, details=past, adaptive=False).carry == pytest.approx([0.3, 0.6])
    assert period(*case, details=past, rows=50, adaptive=False).carry == pytest.approx([0.375, 0.6])


def test_a_candidate_a_quarter_better_replaces_the_weakest_incumbent():
    assert period(*[[0.9, 0.4, 0.49]] * 2, [0, 1]).selected.tolist() == [0, 1]
    selection = period(*[[0.9, 0.4, 0.51]] * 2, [0, 1])
    assert said(selection)[1:] == [
        "demoted: sensitivity 0.4, well below x2 (0.51)",
        "admitted: sensitivity 0.51, well above x1 (0.4)",
    ]


def test_an_entrant_may_not_repeat_an_incumbent():
    def echo(values):
        values[:, 2] = values[:, 0]

    selection = period([0.9, 0.0, 0.9, 0.5], [0.9, 0.6, 0.9, 0.5], [0, 1], edit=echo)
    assert selection.selected.tolist() == [0, 3]
    assert "x0 most (correlation 1.00)" in said(selection)[2]


def sampled(rng, strengths, rows=300, **fields):
    y = rng.integers(2, size=rows)
    return make_problem(rng.normal(size=(rows, len(strengths))) + np.outer(y, strengths), y, **fields)


def replay(problems, **params):
    previous, picks = None, []
    for problem in problems:
        previous = previous_of(select("periodic", replace(problem, previous=previous), **params))
        picks.append(set(previous.picks.tolist()))
    return picks


def test_a_series_without_drift_stands_still(rng):
    problems = [sampled(rng, np.linspace(0.9, 0, 25), k=8) for _ in range(12)]
    default, classic = (replay(problems, preset=preset) for preset in ("default", "classic"))
    assert sum(default[at] != default[at - 1] for at in range(3, 12)) <= 1
    assert sum(classic[at] != classic[at - 1] for at in range(3, 12)) >= 5


def test_the_running_value_gives_way_to_drift_but_not_to_noise(rng):
    strengths = np.linspace(1.5, 0, 10)
    previous = previous_of(select("periodic", sampled(rng, strengths, 1000, k=3)))
    steady, drifted = (sampled(rng, each, 1000, previous=previous) for each in (strengths, strengths[::-1]))
    assert select("periodic", steady).details["period_weight"] == 0.5
    assert select("periodic", drifted, adaptive=False).details["period_weight"] == 0.5
    selection = select("periodic", drifted)
    assert selection.details["period_weight"] > 0.95
    assert set(selection.selected) == {7, 8, 9}


@pytest.mark.parametrize("rare_rows", [1, 2])
def test_a_period_with_hardly_any_of_one_class_is_not_taken_for_drift(rng, rare_rows):
    strengths, y = np.linspace(1.5, 0, 25), (np.arange(300) < rare_rows).astype(int)
    previous = previous_of(select("periodic", sampled(rng, strengths, k=6)))
    values = rng.normal(size=(300, 25)) + np.outer(y, strengths)
    selection = select("periodic", make_problem(values, y, previous=previous))
    assert selection.details["period_weight"] == 0.5
    assert len(set(previous.picks) - set(selection.selected)) <= 1


def test_a_column_that_loses_its_power_gives_way_to_one_that_gains_it(rng):
    picks = replay([sampled(rng, strengths, 600) for strengths in [[1.5, 1.5, 0, 0]] * 2 + [[1.5, 0, 1.5, 0]] * 2])
    assert (picks[0], picks[1], picks[3]) == ({0, 1}, {0, 1}, {0, 2})


def test_a_free_place_goes_to_a_relevant_echo_before_noise(rng):
    y = rng.integers(2, size=500)
    echoes = (rng.normal(size=500) + 2 * y)[:, None] + 0.25 * rng.normal(size=(500, 2))
    values = np.column_stack([rng.normal(size=(500, 30)), echoes])
    assert set(select("periodic", make_problem(values, y, k=2)).selected) == {30, 31}


def test_a_series_that_starts_without_signal_is_sized_once_there_is_some(rng):
    assert replay([sampled(rng, [0, 0, 0]), sampled(rng, [0, 2, 0])]) == [set(), {1}]


def test_several_targets_share_one_carry(rng):
    values = rng.normal(size=(400, 3))
    targets = tuple(Target(str(column), (values[:, column] > 0).astype(int), (0, 1)) for column in (0, 2))
    selection = select("periodic", replace(make_problem(values, targets[0].values, k=2), targets=targets))
    assert set(selection.selected) == {0, 2}
    assert selection.carry == pytest.approx([0.43, 0, 0.43], abs=0.05)


def test_an_unknown_sensitivity_is_refused(rng):
    with pytest.raises(Refusal, match="mi-entropy"):
        select("periodic", sampled(rng, [1, 1]), sensitivity="mi-entopy")
