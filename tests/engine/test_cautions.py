"""The warnings that any selector's run can draw."""

import numpy as np
import pytest
from scipy import stats

from featsift_engine.evaluation.chance import some_column_tells
from tests.fixtures.problems import make_problem, run_on
from tests.fixtures.races import codes, noise


def table(rng, rows=400, columns=6, **more):
    return {f"x{at}": rng.normal(size=rows) for at in range(columns)} | more


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_the_target_with_a_few_flips_draws_one_leak_warning_first(share, rng):
    y = np.arange(1000) < 1000 * share
    leaks = {"flipped": (y ^ (np.arange(1000) % 50 == 0)).astype(int), "word": np.where(y, "yes", "no")}
    outcome = run_on(table(rng, 1000, y=y, **leaks), selector="mi", k=20)
    assert codes(outcome.warnings) == ["SUSPECTED_LEAK", "K_TOO_LARGE"]
    assert all(word in outcome.warnings[0].message for word in ('"flipped"', '"word"', "--exclude"))
    assert '"x' not in outcome.warnings[0].message


def test_a_column_that_is_constant_within_each_of_many_classes_is_a_leak(rng):
    y = np.arange(520) % 26
    assert codes(run_on(table(rng, 520, y=y, code=rng.random(26)[y]), selector="mi", k=1).warnings) == [
        "SUSPECTED_LEAK"
    ]


def test_a_curve_of_a_numeric_target_is_a_leak(rng):
    y = rng.random(400) + 1
    assert codes(run_on(table(rng, y=y, tax=y**3), selector="mi", k=1).warnings) == ["SUSPECTED_LEAK"]


def test_a_column_that_is_filled_in_for_one_class_alone_is_a_leak(rng):
    y, amounts = np.arange(400) % 4 == 0, rng.random(400)
    gappy = {"refund": np.where(y & (amounts < 0.8), amounts, np.nan), "fee": np.where(amounts < 0.2, -amounts, np.nan)}
    (warning,) = run_on(table(rng, y=y, **gappy), selector="mi", k=1).warnings
    assert (warning.code, '"refund"' in warning.message, '"fee"' in warning.message) == ("SUSPECTED_LEAK", True, False)


def test_a_merely_strong_column_is_no_leak(rng):
    y = np.arange(400) % 2
    assert not run_on(table(rng, y=y, strong=3 * y + rng.normal(size=400)), selector="mi", k=1).warnings


def test_a_perfect_column_that_chance_explains_is_no_leak(rng):
    y = np.arange(10) % 2
    columns = table(rng, 10, 2000, y=y, lucky=y + rng.random(10) / 10)
    assert "SUSPECTED_LEAK" not in codes(run_on(columns, selector="mi", k=1).warnings)


def test_noise_draws_a_warning_with_k_and_no_picks_without(rng):
    columns = table(rng, 100, 200, y=np.arange(100) % 2)
    with_k, without = run_on(columns, selector="mi", k=5), run_on(columns, selector="ga", params={"filters": ["mi"]})
    assert (len(with_k.result.selected), codes(with_k.warnings)) == (5, ["NO_SIGNAL"])
    assert (len(without.result.selected), codes(without.warnings)) == (0, ["NO_SIGNAL"])


def test_picks_that_tell_only_together_are_signal(rng):
    columns = table(rng)
    columns["y"] = (columns["x0"] > 0) ^ (columns["x1"] > 0)
    outcome = run_on(columns, selector="ga", k=2, params={"filters": ["mi"]})
    assert (sorted(outcome.result.selected), outcome.warnings) == (["x0", "x1"], [])


def test_the_test_of_single_columns_keeps_to_its_risk():
    assert sum(some_column_tells(noise(seed, rows=60, columns=50), 0.05) for seed in range(200)) <= 16


def test_the_test_of_single_columns_is_a_g_test(rng):
    levels, y = rng.integers(3, size=2000), rng.integers(2, size=2000)
    levels[:150] = y[:150]
    counts = stats.contingency.crosstab(levels, y).count
    chance = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
    problem = make_problem(levels[:, None], y, levels=[3])
    assert some_column_tells(problem, 2 * chance)
    assert not some_column_tells(problem, chance / 2)
