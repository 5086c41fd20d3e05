import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import featsift
from featsift.sklearn import Selector

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WINE, CLASSES = load_wine(return_X_y=True, as_frame=True)


@pytest.fixture
def raw(rng):
    """A frame with strings, gaps, an identifier, a date, a constant and a copy; and its classes as text."""
    size, colour = rng.normal(size=300), rng.choice(["red", "green", "blue"], 300)
    y = np.where(size + 1.5 * (colour == "red") + 0.3 * rng.normal(size=300) > 0.5, "yes", "no")
    columns = {
        "id": [f"row {index}" for index in range(300)],
        "day": pd.date_range("2020-01-01", periods=300),
        "noise": rng.normal(size=300),
        "size": np.where(rng.random(300) < 0.05, np.nan, size),
        "colour": np.where(rng.random(300) < 0.05, None, colour),
        "same": 1,
        "flag": rng.random(300) < 0.5,
    }
    return pd.DataFrame(columns).assign(copy=lambda frame: 2 * frame["size"]), y


@pytest.mark.parametrize("selector", [Selector("jmi", k=2), pytest.param(Selector(), marks=pytest.mark.slow)], ids=str)
def test_it_passes_the_estimator_checks(selector):
    estimator_checks.check_estimator(selector)


@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out_pandas",
        "check_sample_weights_list",
        "check_sample_weights_pandas_series",
        "check_sample_weights_shape",
        "check_sample_weights_not_an_array",
        "check_sample_weights_not_overwritten",
    ],
)
def test_it_passes_the_checks_of_frames_and_weights(check):
    getattr(estimator_checks, check)("Selector", Selector("jmi", k=2))


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_a_raw_frame_is_screened_and_keeps_its_names_and_types(raw, library):
    frame, y = library(raw[0]), raw[1]
    selector = Selector("jmi", k=2).fit(frame, y)
    assert selector.selected_.tolist() == [3, 4]
    assert selector.set_aside_ == {0: "IDENTIFIER", 1: "DATE_WITHOUT_ROLE", 5: "CONSTANT", 7: "DUPLICATE"}
    assert np.flatnonzero(np.isnan(selector.scores_)).tolist() == [0, 1, 5, 7]
    assert Selector("jmi", k=1).fit_transform(frame, y).dtype == np.float64
    kind = type(frame).__module__.partition(".")[0]
    assert selector.set_output(transform=kind).transform(frame).equals(frame[["size", "colour"]])


@pytest.mark.parametrize(("selector", "k"), [("jmi", 3), ("relieff", 3), ("importance", None), ("mi", None)])
def test_it_picks_what_the_server_picks(server, raw, selector, k):
    frame, y = raw
    with featsift.Client(server.address, token=server.token) as client:
        run = client.select(frame.assign(y=y), target="y", selector=selector, k=k, seed=3)
    assert list(frame.columns[Selector(selector, k, random_state=3).fit(frame, y).selected_]) == list(run.selected)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        sparse.csr_matrix,
        sparse.coo_array,
        lambda values: values.astype(np.int32),
        lambda values: values.astype(object),
        lambda values: values.tolist(),
        lambda values: pd.DataFrame(values, index=np.arange(len(values))[::-1]),
        lambda values: pd.DataFrame(values).astype("Int64"),
        lambda values: pd.DataFrame(values).map(Decimal),
        pl.DataFrame,
    ],
)
def test_every_form_of_a_table_scores_alike(form):
    values = np.round(100 * WINE.to_numpy())
    expected = Selector("mi", k=4).fit(values, CLASSES).scores_
    np.testing.assert_array_equal(Selector("mi", k=4).fit(form(values), CLASSES).scores_, expected)


def test_it_is_tuned_inside_a_pipeline():
    pipeline = make_pipeline(Selector("mrmr"), RidgeClassifier())
    search = GridSearchCV(pipeline, {"selector__k": [1, 6], "selector__params": [None, {"bins": 4}]}, cv=3)
    assert search.fit(WINE, CLASSES).best_params_["selector__k"] == 6


def test_weights_reach_the_selector_directly_and_by_routing(rng):
    values, first_half = rng.normal(size=(400, 3)), np.arange(400) < 200
    y = np.where(first_half, values[:, 0], values[:, 2]) > 0
    assert Selector("mi", k=1).fit(values, y, sample_weight=first_half).selected_ == [0]
    with sklearn.config_context(enable_metadata_routing=True):
        steps = Selector("mi", k=1), RidgeClassifier()
        pipeline = make_pipeline(*(step.set_fit_request(sample_weight=True) for step in steps))
        assert pipeline.fit(values, y, sample_weight=1.0 * ~first_half)[0].selected_ == [2]


def test_groups_stay_together_while_a_selector_is_chosen():
    selector = Selector(k=2, params={"candidates": ["mi", "anova"]})
    selector.fit(WINE, CLASSES, groups=[f"site {row % 12}" for row in range(178)])
    assert "group" in selector.evaluation_.folds


def test_kept_columns_come_first_by_name_or_position():
    assert Selector("jmi", k=3, keep=["ash", 4]).fit(WINE, CLASSES).selected_[:2].tolist() == [2, 4]


def test_several_targets_each_get_their_column(rng):
    values = rng.normal(size=(300, 6))
    assert set(Selector("mi", k=2).fit(values, values[:, [1, 4]] + 0.1 * rng.normal(size=(300, 2))).selected_) == {1, 4}


@pytest.mark.parametrize("library", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_noise_selects_nothing_and_says_so(rng, library):
    table = library(rng.normal(size=(100, 8)))
    with pytest.warns(UserWarning, match="NO_SIGNAL"):
        selector = Selector("mi").fit(table, np.arange(100) % 2)
    assert selector.transform(table).shape == (100, 0)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"selector": "jmii"}, 'did you mean "jmi"'),
        ({"params": {"bin": 3}}, 'did you mean "bins"'),
        ({"k": 0}, "at least 1"),
        ({"k": 0.5}, "whole number"),
        ({"keep": ["hues"]}, 'did you mean "hue"'),
        ({"task": "regress"}, 'did you mean "regression"'),
    ],
)
def test_a_wrong_setting_is_named(settings, said):
    with pytest.raises(ValueError, match=said):
        Selector(**{"selector": "mi", "k": 2} | settings).fit(WINE, CLASSES)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_huge_sparse_table_is_refused_before_anything_is_allocated():
    def refused():
        with pytest.raises(ValueError, match=r"80,000\.0 GB .* limit"):
            Selector("mi", k=1).fit(table, y)

    table, y = sparse.coo_array((10**6, 10**7)), np.arange(10**6) % 2
    assert peak_bytes(refused) < 10**6


def test_an_array_of_floats_is_not_copied(rng, monkeypatch):
    monkeypatch.setenv("FEATSIFT_THREADS", "2")
    values, selector = rng.normal(size=(2000, 1500)), Selector("mi", k=1)
    selector.fit(values, values[:, 0] > 0)
    assert peak_bytes(lambda: selector.fit(values, values[:, 0] > 0)) < values.nbytes / 2
