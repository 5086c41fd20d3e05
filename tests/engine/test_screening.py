import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featsift_engine.screening import screen
from featsift_engine.table import Table
from featsift_sdk import Extremes


def copies(values, protected=()):
    table = Table([f"x{index}" for index in range(values.shape[1])], values)
    reasons = screen(table, Extremes.of(values), np.array(protected, int), np.array([], int))
    (found,) = (reason for reason in reasons if reason.code == "DUPLICATE")
    return dict(zip(found.columns.tolist(), found.related.tolist(), strict=True))


@given(st.integers(0, 1000), st.integers(8, 300), st.sampled_from("CF"))
def test_exactly_the_linear_functions_of_earlier_columns_are_found(seed, rows, order):
    rng = np.random.default_rng(seed)
    originals, sources = rng.normal(size=(rows, 30)), rng.integers(30, size=12)
    originals[0, ::3] = np.nan
    scaled = originals[:, sources] * rng.choice([-3, 1, 0.01], 12) + rng.normal(size=12)
    assert copies(np.array(np.hstack([originals, scaled]), order=order)) == dict(enumerate(sources.tolist(), 30))


@pytest.mark.parametrize("row", [0, 1, 777, 4999])
def test_columns_that_differ_in_one_row_are_not_copies(rng, row):
    values = np.repeat(rng.random((5000, 1)) < 0.01, 3, axis=1).astype(float)
    values[row, 1] = 1 - values[row, 1]
    assert copies(values) == {2: 0}


def test_a_protected_column_stands_in_place_of_an_earlier_one(rng):
    assert copies(np.repeat(rng.random((50, 1)), 3, axis=1), protected=[1]) == {0: 1, 2: 1}


def test_a_very_wide_table_has_its_one_copy_found(rng):
    values = rng.random((20, 100_000))
    values[:, -1] = 2 * values[:, 5]
    assert copies(values) == {99_999: 5}
