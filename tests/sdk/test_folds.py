import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featsift_sdk import Refusal
from featsift_sdk.twins import fingerprints, twins
from tests.fixtures.problems import make_problem


def fold_of_each_row(folds, count):
    places = np.full(count, -1)
    for place, fold in enumerate(folds):
        places[fold.test] = place
    return places


@given(st.integers(0, 99), st.integers(10, 80), st.integers(2, 7), st.booleans(), st.booleans())
def test_no_row_is_tested_twice_or_on_itself_its_group_or_its_future(seed, rows, count, grouped, timed):
    rng = np.random.default_rng(seed)
    groups, times = np.arange(rows) % 9 if grouped else None, rng.random(rows).round(1) if timed else None
    problem = make_problem(rng.normal(size=(rows, 2)), rng.normal(size=rows), groups=groups, times=times)
    try:
        folds = problem.folds(rng, count)
    except Refusal:
        assert timed
        return
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested)
    assert timed or len(tested) == rows
    for fold in folds:
        assert not set(fold.train) & set(fold.test)
        assert not grouped or not set(groups[fold.train]) & set(groups[fold.test])
        assert not timed or times[fold.train].max() < times[fold.test].min()


def test_each_class_is_spread_evenly(rng):
    classes = np.repeat([0, 1, 2], [83, 12, 5])
    folds = make_problem(rng.normal(size=(100, 2)), classes).folds(rng)
    counts = np.array([np.bincount(classes[fold.test], minlength=3) for fold in folds])
    assert folds.description == "5 stratified folds"
    assert np.ptp(counts, axis=0).max() <= 1


def test_identical_rows_stay_in_one_fold(rng):
    values = rng.normal(size=(40, 3))
    values[::4, 1] = np.nan
    folds = make_problem(np.tile(values, (2, 1)), np.arange(80) % 2).folds(rng)
    places = fold_of_each_row(folds, 80)
    assert (places[:40] == places[40:]).all()
    assert "identical rows together" in folds.description


def test_groups_that_share_a_twin_stay_together(rng):
    values, groups = rng.normal(size=(60, 3)), np.arange(60) // 3
    values[::6] = values[3::6]
    places = fold_of_each_row(make_problem(values, np.arange(60) % 2, groups=groups).folds(rng), 60)
    assert (np.ptp(places.reshape(10, 6), axis=1) == 0).all()


def test_repeats_are_natural_where_few_different_rows_are_possible(rng):
    assert twins(rng.integers(2, size=(300, 4)).astype(float)) is None


def test_rows_that_hold_the_same_values_in_other_columns_are_no_twins():
    assert twins(np.eye(50)) is None


def test_fingerprints_survive_a_shuffle(rng):
    values, rows, columns = rng.normal(size=(20, 30)), rng.permutation(20), rng.permutation(30)
    (of_rows, of_columns), shuffled = fingerprints(values), fingerprints(values[rows][:, columns])
    assert (of_rows[rows] == shuffled[0]).all()
    assert (of_columns[columns] == shuffled[1]).all()


def test_three_groups_give_three_folds_and_one_is_refused(rng):
    values, classes = rng.normal(size=(30, 2)), np.arange(30) % 2
    assert make_problem(values, classes, groups=np.arange(30) // 10).folds(rng).description == "3 folds by group"
    with pytest.raises(Refusal, match="folds by group"):
        make_problem(values, classes, groups=np.zeros(30, int)).folds(rng)
