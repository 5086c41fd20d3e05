import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, load_wine

from featsift_engine.context import RunContext
from featsift_sdk import Refusal
from featsift_selectors.scale_bound.floors import bounds
from featsift_selectors.scale_bound.margin import LeftOut
from featsift_selectors.scale_bound.params import Params
from featsift_selectors.scale_bound.search import Search
from featsift_selectors.scale_bound.shapes import Shapes
from tests.fixtures.problems import make_problem, select


def fit(problem, columns=None, **params):
    return RunContext().fit(
        "scale-bound", problem, np.arange(problem.column_count) if columns is None else columns, params
    )


def clusters(rng, rows=60, columns=5, classes=4):
    y = np.arange(rows) % classes
    centres, widths = 3 * rng.normal(size=(classes, columns)), rng.uniform(0.05, 1, (classes, columns))
    return centres[y] + widths[y] * rng.normal(size=(rows, columns)), y


def distances(values, y, floors, power):
    """(rows, classes), by the definition."""
    centres = np.array([values[y == code].mean(axis=0) for code in np.unique(y)])
    spreads = np.array([(np.abs(values - centres[y])[y == code] ** power).mean(axis=0) for code in np.unique(y)])
    scales = np.maximum(spreads ** (1 / power), floors)
    return ((np.abs(values[:, None] - centres) / scales) ** power).mean(axis=2) ** (1 / power)


def floors_by_the_rule(values, y, floors, caps, power, near_rows):
    def ratios(floors):
        each = distances(values, y, floors, power)
        return each, each / np.maximum(each[np.arange(len(y)), y], 1)[:, None]

    each, ratio = ratios(floors)
    pairs = (ratio >= 3) & (np.where(ratio >= 3, each, np.inf).argsort(axis=0).argsort(axis=0) < near_rows)
    rising = floors < caps
    while rising.any():
        for column in np.flatnonzero(rising):
            raised = floors.copy()
            raised[column] = min(1.25 * floors[column], caps[column])
            before, after = ratios(floors)[1][pairs], ratios(raised)[1][pairs]
            refused = ((after < 4) & (after < (1 - (0.1 * before) ** 4) * before)).any()
            floors = floors if refused else raised
            rising[column] = not refused and floors[column] < caps[column]
    return floors


@given(
    st.integers(0, 10**6),
    st.sampled_from([1, 2, 3]),
    st.sampled_from([3, 100]),
    st.sampled_from(["classic", "default"]),
)
def test_floors_rise_within_their_start_and_cap_exactly_as_the_pairs_allow(seed, power, near_rows, preset):
    values, y = clusters(np.random.default_rng(seed))
    problem = make_problem(values, y)
    model = fit(problem, preset=preset, power=power, near_rows=near_rows)
    start, caps = bounds(Shapes.of(problem, np.arange(5), model.params), model.params)
    assert (start <= model.floors).all()
    assert (model.floors <= caps).all()
    np.testing.assert_allclose(model.floors, floors_by_the_rule(values, y, start, caps, power, near_rows))


@pytest.mark.parametrize("power", [1, 2, 2.5])
def test_classic_follows_the_definition(rng, power):
    values, y = clusters(rng, rows=700)
    model, caps = fit(make_problem(values, y), preset="classic", power=power), 0.25 * np.ptp(values, axis=0)
    floors = floors_by_the_rule(values, y, 0.05 * caps, caps, power, 100)
    assert (floors < caps).any()
    np.testing.assert_allclose(model.class_scores(values), distances(values, y, floors, power))


def test_caps_and_least_ranges_can_be_set_for_each_column(rng):
    values, y = rng.normal(size=(40, 4)), np.arange(40) % 2
    params = {"cap": 0.2, "caps": {"x1": 0.01}, "min_ranges": {"x[23]": 99}}
    selection = select("scale-bound", make_problem(values, y), preset="classic", **params)
    expected = {"x0": 0.2 * np.ptp(values[:, 0]), "x1": 0.01 * np.ptp(values[:, 1])}
    assert selection.details["lower_bounds"] == pytest.approx(expected)
    assert set(selection.selected) == {0, 1}


@pytest.mark.parametrize(("by", "combine"), [("mean", np.mean), ("median", np.median)])
def test_columns_of_one_kind_share_a_floor(rng, by, combine):
    problem = make_problem(*clusters(rng))
    own = fit(problem, preset="classic").floors
    shared = fit(problem, preset="classic", shared_floors=[["x0", "x[23]"]], shared_by=by).floors
    np.testing.assert_allclose(shared, np.where([1, 0, 1, 1, 0], combine(own[[0, 2, 3]]), own))


def test_a_name_that_matches_no_column_is_pointed_out(rng):
    (warning,) = select("scale-bound", make_problem(*clusters(rng)), shared_floors=[["x0", "z1"]]).warnings
    assert '"z1"' in warning.message


def test_the_closed_form_equals_leaving_each_row_out(rng):
    values, y = clusters(rng, rows=14)
    shapes = Shapes.of(make_problem(values, y), np.arange(5), Params())
    left_out = LeftOut.of(shapes)
    for row, code in enumerate(shapes.classes):
        mates = shapes.values[:, (shapes.classes == code) & (np.arange(14) != row)]
        np.testing.assert_allclose(left_out.deviations[:, row], np.abs(shapes.values[:, row] - mates.mean(axis=1)))
        np.testing.assert_allclose(left_out.spreads[:, row], mates.std(axis=1))


def test_each_step_takes_the_column_with_the_best_margin(rng):
    values, y = clusters(rng)
    shapes = Shapes.of(make_problem(values + rng.normal(size=values.shape), y), np.arange(5), Params())
    search = Search(shapes, Params(cap=0.1, multiple=0.5, log_scale=True))
    terms = ((shapes.values[:, None] - shapes.centres[..., None]) / search.scales[..., None]) ** 2 + search.offsets[
        ..., None
    ]
    terms[:, shapes.classes, np.arange(60)] = np.inf

    def margin(columns):
        return search.left_out.margin(terms[columns].sum(axis=0).min(axis=0) - search.own_terms[columns].sum(axis=0))

    taken = []
    for column, reached in search.steps(np.empty(0, int)):
        assert reached == pytest.approx(max(margin([*taken, other]) for other in range(5) if other not in taken))
        taken.append(column)
        assert reached == pytest.approx(margin(taken))


def awkward_table(rng):
    values, y = clusters(rng, rows=120, columns=6)
    values[:, 1] = np.where(rng.random(120) < 0.7, y, rng.integers(4, size=120))
    values[:, 3] = 7
    values[:, 4] += 1.7e9
    values[rng.random(values.shape) < 0.1] = np.nan
    return values, y, [0, 4, 0, 0, 0, 0]


@pytest.mark.parametrize("params", [{}, {"preset": "classic"}, {"power": 1, "log_scale": True}])
def test_a_few_lines_of_numpy_reproduce_predict_from_the_export(rng, params):
    values, y, levels = awkward_table(rng)
    columns = np.array([4, 3, 1, 0])
    model = fit(make_problem(values, y, levels=levels), columns, **params)
    rows = awkward_table(rng)[0][:, columns]

    numbers = json.loads(json.dumps(model.export(), allow_nan=False))
    x = rows[:, numbers["used_columns"]]
    gaps = np.abs(np.where(np.isnan(x), numbers["fills"], x)[:, None] - numbers["centres"])
    terms = (np.where(numbers["is_category"], gaps > 0, gaps) / numbers["scales"]) ** numbers["power"]
    powers = terms.mean(axis=2) + numbers["offsets"]

    np.testing.assert_array_equal(np.take(numbers["class_codes"], powers.argmin(axis=1)), model.predict(rows))
    np.testing.assert_allclose(powers ** (1 / numbers["power"]), model.class_scores(rows))


def test_the_reported_floors_are_those_that_predict_uses(rng):
    values, y, levels = awkward_table(rng)
    problem = make_problem(values, y, levels=levels, k=3)
    selection = select("scale-bound", problem)
    assert list(selection.details["lower_bounds"].values()) == fit(problem, selection.selected).export()["lower_bounds"]


def test_a_class_without_rows_is_never_predicted_and_a_constant_table_still_predicts(rng):
    values, y = clusters(rng)
    model = fit(make_problem(values, y).take_rows(np.flatnonzero(y != 1)))
    assert set(model.predict(values)) == {0, 2, 3}
    assert np.isinf(model.class_scores(values)[:, 1]).all()
    assert fit(make_problem(np.ones((60, 2)), y)).predict(values[:, :2]).tolist() == [0] * 60


def test_units_change_no_prediction():
    values, y = load_wine(return_X_y=True)
    rescaled = values * np.logspace(-150, 150, 13)
    np.testing.assert_allclose(
        fit(make_problem(rescaled, y)).class_scores(rescaled), fit(make_problem(values, y)).class_scores(values)
    )


def test_the_default_beats_classic_with_five_rows_a_class():
    values, y = load_digits(return_X_y=True)
    train = make_problem(values[:50], y[:50])
    default, classic = (
        (fit(train, preset=preset).predict(values[50:]) == y[50:]).mean() for preset in ("default", "classic")
    )
    assert default > classic + 0.02


def test_without_k_the_default_stops_and_classic_takes_every_valid_column(rng):
    y = np.arange(600) % 3
    values = rng.normal(size=(600, 12))
    values[:, 4], values[:, 9], values[:, 0] = values[:, 4] + 4 * (y == 1), values[:, 9] + 4 * (y == 2), 5
    assert set(select("scale-bound", make_problem(values, y)).selected) == {4, 9}
    assert set(select("scale-bound", make_problem(values, y), preset="classic").selected) == set(range(1, 12))


def test_a_column_on_which_most_classes_tie_does_not_end_the_search(rng):
    values, y = clusters(rng, rows=400, columns=8, classes=20)
    values = np.column_stack([y == 0, values + 2 * rng.normal(size=values.shape)])
    assert select("scale-bound", make_problem(values, y)).size >= 6


def test_the_model_refuses_a_numeric_target(rng):
    with pytest.raises(Refusal, match="predicts classes"):
        fit(make_problem(rng.normal(size=(30, 2)), rng.normal(size=30)))
