import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featsift_sdk import Extremes, best_first
from featsift_sdk.views import cut

LAYOUTS = [np.ascontiguousarray, np.asfortranarray]


def binned(values, bins=10, binning="quantile", levels=None, few=0):
    levels = np.zeros(values.shape[1], int) if levels is None else np.array(levels)
    values = values.view()
    values.flags.writeable = False
    return cut(values, levels, Extremes.of(values), bins, binning, few)


def dense(labels):
    return np.unique(labels, return_inverse=True)[1]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(5, 3), (67, 600), (1301, 450)])
def test_uniform_bins_follow_their_formula_with_missing_last(rng, layout, shape):
    values = rng.normal(size=shape) ** 3
    values[2:][rng.random(shape)[2:] < 0.05] = np.nan
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    expected = np.minimum(np.floor((values - low) / (high - low) * 10), 9)
    found = binned(layout(values), binning="uniform")
    assert np.array_equal(found.codes, [dense(column) for column in expected.T])
    assert np.array_equal(found.sizes, np.concatenate([np.bincount(codes) for codes in found.codes]))
    assert np.array_equal(found.levels, found.codes.max(axis=1) + 1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_quantile_bins_of_distinct_values_go_by_rank(rng, layout):
    values = rng.lognormal(size=(700, 400), sigma=5)
    assert np.array_equal(binned(layout(values), 7).codes.T, values.argsort(axis=0).argsort(axis=0) // 100)


@given(st.lists(st.sampled_from([np.nan, -1e308, 0, 0, 0, *range(1, 12), 1e308]), min_size=1), st.integers(2, 12))
def test_codes_keep_order_and_ties_and_a_column_that_varies_gets_two(column, bins):
    values = np.sort(np.array(column, float))
    distinct = len(np.unique(values[~np.isnan(values)]))
    for binning in "quantile", "uniform":
        found = binned(values[:, None], bins, binning)
        steps, levels = np.diff(found.codes[0].astype(int)), found.levels[0] - np.isnan(values).any()
        assert np.isin(steps, [0, 1]).all()
        assert not steps[values[1:] == values[:-1]].any()
        assert min(distinct, 2) <= levels <= bins
        assert levels == distinct or distinct > bins or binning == "uniform"


@pytest.mark.parametrize("sign", [1, -1])
def test_a_mass_of_one_value_is_told_from_the_rest(rng, sign):
    values = sign * np.concatenate([np.zeros(950), 1 + rng.random(50)])
    assert sorted(binned(values[:, None]).sizes) == [50, 950]


def test_categories_stay_whole_and_few_values_stay_apart(rng):
    values = np.column_stack([np.arange(900) % 300, np.arange(900) % 26]).astype(float)
    values[0, 0] = np.nan
    assert binned(values, levels=[300, 0]).levels.tolist() == [301, 10]
    assert binned(values, levels=[300, 0], few=26).levels.tolist() == [301, 26]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rows", [9, 60_001])
def test_extremes_pass_over_gaps(rng, layout, rows):
    values = rng.normal(size=(rows, 10))
    values[:, 0], values[-1, 1], values[-1, 2] = np.nan, np.nan, np.inf
    found = Extremes.of(layout(values))
    np.testing.assert_array_equal([found.low, found.high], [np.fmin.reduce(values), np.fmax.reduce(values)])
    assert np.flatnonzero(found.has_gaps).tolist() == [0, 1]


@given(st.lists(st.sampled_from([np.nan, -np.inf, -0.0, 0.0, 1.0, 2.5]), max_size=200))
def test_best_first_gives_ties_to_the_earlier_column(scores):
    assert np.array_equal(best_first(np.array(scores)), np.argsort(-np.array(scores), kind="stable"))
