import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import f_classif, f_regression

from tests.fixtures.problems import make_problem, select


@pytest.mark.parametrize(("load", "reference"), [(load_wine, f_classif), (load_diabetes, f_regression)])
def test_scores_are_those_of_scikit_learn(load, reference):
    values, y = load(return_X_y=True)
    np.testing.assert_allclose(select("anova", make_problem(values, y)).scores, reference(values, y)[0], rtol=1e-8)


def test_a_constant_scores_nothing_a_perfect_column_the_most_and_the_units_change_nothing(rng):
    y = np.arange(90) % 3
    noisy = y + rng.normal(size=90)
    scores = select(
        "anova", make_problem(np.column_stack([np.full(90, 0.1), y, noisy, noisy + 1.7e9, noisy * 1e300]), y)
    ).scores
    assert scores[0] == 0
    assert scores[1] > 1e9
    assert scores[3:] == pytest.approx(scores[2], rel=1e-5)


@pytest.mark.parametrize("numeric", [False, True])
def test_a_category_of_two_levels_scores_as_its_number_and_many_random_levels_score_little(rng, numeric):
    y = rng.integers(3, size=1000)
    flag, middle = rng.random(1000) < 0.4 + 0.08 * y, np.where(rng.random(1000) < 0.5, y, rng.integers(3, size=1000))
    values = np.column_stack([flag, flag, rng.integers(200, size=1000), (middle + 1) % 3])
    scores = select("anova", make_problem(values, y * 1.0 if numeric else y, levels=[0, 2, 200, 3])).scores
    assert scores[0] == pytest.approx(scores[1])
    assert scores[2] < scores[1] < scores[3]


def test_whole_weights_rank_as_repeated_rows_do(rng):
    values, y, times = rng.normal(size=(60, 9)), np.arange(60) % 3, rng.integers(1, 5, 60)
    weighted = select("anova", make_problem(values, y, weights=times * 1.0)).scores
    repeated = f_classif(values.repeat(times, axis=0), y.repeat(times))[0]
    np.testing.assert_allclose(weighted / (60 - 3), repeated / (times.sum() - 3))
