import numpy as np
import pandas as pd
import pytest

from tests.fixtures.problems import make_problem


@pytest.mark.parametrize("rows", [1, 2, 40, 40_000])
def test_ranks_are_mean_ranks_from_0_to_1_and_gaps_stay(rng, rows):
    values = rng.normal(size=(rows, 5))
    values[:, 1], values[:, 2], values[:, 3] = values[:, 1].round(), 7, np.nan
    values[rng.random(rows) < 0.3, 4] = np.nan
    frame = pd.DataFrame(values)
    expected = (frame.rank() - 1) / (frame.count() - 1).clip(lower=1)
    np.testing.assert_allclose(make_problem(values, np.arange(rows) % 2).ranked().values, expected, atol=1e-12)


def test_a_category_keeps_its_codes():
    ranked = make_problem([[2, 5], [0, 1], [np.nan, 3]], [0, 1, 0], levels=[3, 0]).ranked()
    np.testing.assert_array_equal(ranked.values, [[2, 1], [0, 0], [np.nan, 0.5]])


def test_new_rows_are_ranked_among_the_fitted_ones(rng):
    values = rng.integers(6, size=(30, 2)).astype(float)
    ranked = make_problem(values, np.arange(30) % 2).ranked()
    np.testing.assert_allclose(ranked.apply(values, np.arange(2)), ranked.values)
    np.testing.assert_array_equal(ranked.apply(np.array([[-9], [9], [np.nan]]), np.array([1]))[:, 0], [0, 1, np.nan])
