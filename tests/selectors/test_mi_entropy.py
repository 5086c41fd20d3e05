import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from featsift_engine.context import RunContext
from featsift_sdk import Target
from featsift_selectors.kernels.likeness_pairs import all_pairs
from featsift_selectors.kernels.likeness_sweep import sweep
from featsift_selectors.mi_entropy.sorted_sums import sweep_by_prefix_sums
from tests.conftest import ROOT
from tests.fixtures.problems import make_problem, run_on, select


def likeness(column, is_category=False, window=0.25, on_ranks=False):
    column, gaps = pd.Series(column, dtype=float), np.isnan(column)
    scaled = (column.rank() - 1) / (column.count() - 1) if on_ranks else column / (column.max() - column.min())
    scaled = (column if is_category else scaled / window).to_numpy()
    return np.nan_to_num(np.maximum(0, 1 - np.abs(scaled[:, None] - scaled))) + np.outer(gaps, gaps)


def entropy(*likenesses):
    return -np.log2(np.minimum.reduce(likenesses).mean(axis=1)).mean()


def information(columns, targets):
    return entropy(*columns) + entropy(*targets) - entropy(*columns, *targets)


def mixed_table(rng, rows, copies=1):
    """Smooth, tied, gappy and far-off numbers, and a category with gaps."""
    y = rng.integers(3, size=rows)
    values = rng.normal(size=(rows, 5 * copies)) + y[:, None] - 1
    values[:, 1::5], values[:, 4::5] = values[:, 1::5].round(), values[:, 4::5].clip(0, 3).round()
    values[:, 3::5] += 1.7e9
    values[rng.random(rows) < 0.2, 2::5] = values[rng.random(rows) < 0.2, 4::5] = np.nan
    return values, y, np.tile([0, 0, 0, 0, 4], copies)


def test_three_rows_have_the_published_entropies():
    first, second = np.float32([[0, 0.1, 5]]), np.float32([[5, 0, 0.2]])
    cases = [(first, first[:0]), (second, first[:0]), (first, second)]
    entropies = [np.log2(3) - all_pairs(points, joined, first, slice(0, 3))[1, 0] / 3 for points, joined in cases]
    assert entropies == pytest.approx([0.9676, 1.0196, 1.5850], abs=5e-5)


def test_classic_gives_the_published_answers():
    wine, iris, cancer = (
        select("mi-entropy", make_problem(*load(return_X_y=True)), preset="classic")
        for load in (load_wine, load_iris, load_breast_cancer)
    )
    assert (np.argsort(-wine.scores)[:8] + 1).tolist() == [7, 13, 12, 10, 1, 11, 6, 2]
    assert wine.scores[6] == pytest.approx(0.87313, abs=5e-6)
    assert ((wine.selected + 1).tolist(), iris.size, cancer.size) == ([7, 13, 10, 2, 5, 3], 4, 17)


@pytest.mark.parametrize("sums", [sweep, sweep_by_prefix_sums])
@given(st.lists(st.tuples(st.floats(0, 6) | st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=40))
def test_sorted_sums_follow_the_formula(sums, rows):
    points, classes = np.array(sorted(rows), float).T
    alike = np.maximum(0, 1 - np.abs(points[:, None] - points))
    every, own = alike.sum(axis=1), (alike * (classes[:, None] == classes)).sum(axis=1)
    expected = [np.log2(own / every).sum(), np.log2(every).sum(), (1 / every).sum()]
    assert sums(points[None].copy(), classes[None].astype(np.int32), 3)[:, 0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("copies", [1, 30], ids=["without the compiler", "with it"])
@pytest.mark.parametrize("scaling", ["range", "rank"])
def test_scores_against_classes_follow_the_formula(rng, scaling, copies):
    values, y, levels = mixed_table(rng, 300, copies)
    scores = select("mi-entropy", make_problem(values, y, levels=levels), preset="classic", scaling=scaling).scores
    columns = [likeness(values[:, column], levels[column], on_ranks=scaling == "rank") for column in range(5)]
    assert scores[:5] == pytest.approx([information([each], [likeness(y, True)]) for each in columns], abs=1e-6)


@pytest.mark.parametrize("kinds", ["number", "number class", "class class"])
def test_exact_targets_of_any_kind_combine_by_the_minimum(rng, kinds):
    values, y, levels = mixed_table(rng, 300)
    make = {
        "number": lambda: Target("t", y + rng.normal(size=300)),
        "class": lambda: Target("c", (y + rng.integers(2, size=300)) % 3, (0, 1, 2)),
    }
    targets = tuple(make[kind]() for kind in kinds.split())
    scores = select(
        "mi-entropy", replace(make_problem(values, y, levels=levels), targets=targets), preset="classic"
    ).scores
    alike = [likeness(target.values, not target.is_numeric) for target in targets]
    expected = [information([likeness(column, level)], alike) for column, level in zip(values.T, levels, strict=True)]
    assert scores == pytest.approx(expected, abs=1e-5)


def test_joint_relevance_is_the_greedy_order_of_the_formula():
    values, y = load_wine(return_X_y=True)
    picks = select("mi-entropy", make_problem(values, y, k=3), preset="classic", relevance="joint", test="rank", rise=0)
    alike, target, order = [likeness(column) for column in values.T], [likeness(y, True)], []
    for _ in range(3):
        rest = [column for column in range(13) if column not in order]
        order.append(max(rest, key=lambda column: information([alike[each] for each in [*order, column]], target)))
    assert picks.selected.tolist() == order


def test_joint_relevance_finds_a_column_that_matters_only_beside_another(rng):
    values = rng.normal(size=(600, 10))
    y = np.where(values[:, 3] > 0.5, 1, np.where(values[:, 7] > 0, values[:, 3] > -0.5, values[:, 3] < -0.5))
    assert select("mi-entropy", make_problem(values, y)).selected.tolist() == [3]
    assert select("mi-entropy", make_problem(values, y), relevance="joint").selected.tolist() == [3, 7]


@pytest.mark.parametrize("targets", ["classes", "exact"])
def test_irrelevant_columns_of_every_kind_score_about_nothing(rng, targets):
    kinds = [rng.normal(size=(300, 40)), rng.random((300, 40)) < 0.05, rng.integers(60, size=(300, 40))]
    problem = make_problem(np.hstack(kinds), rng.normal(size=300), levels=np.repeat([0, 0, 60], 40))
    corrected, plain = (select("mi-entropy", problem, corrected=on, targets=targets).scores for on in (True, False))
    assert (np.abs(corrected.reshape(3, 40).mean(axis=1)) < 0.25 * plain.reshape(3, 40).mean(axis=1)).all()


@pytest.mark.parametrize(("rows", "classes"), [(20, 2), (200, 2), (200, 8)])
def test_pure_noise_selects_nothing_nine_times_in_ten(rng, rows, classes):
    def noise():
        kinds = [rng.normal(size=(rows, 150)), rng.random((rows, 150)) < 0.1, rng.integers(9, size=(rows, 150))]
        return make_problem(np.hstack(kinds), rng.integers(classes, size=rows), levels=np.repeat([0, 0, 9], 150))

    empty = [each for each in (select("mi-entropy", noise()) for _ in range(30)) if not each.size]
    assert len(empty) >= 27
    assert all(each.warnings[0].code == "NO_SIGNAL" for each in empty)


def test_an_outlier_changes_no_score(rng):
    y = rng.integers(2, size=400)
    values = rng.normal(size=(400, 3)) + y[:, None] * [0.5, 2, 1]
    clean = select("mi-entropy", make_problem(values, y))
    values[values[:, 1].argmax(), 1] = 1e9
    spoiled = select("mi-entropy", make_problem(values, y))
    assert spoiled.order[0] == 1
    np.testing.assert_array_equal(spoiled.scores, clean.scores)


def test_two_hundred_random_levels_do_not_outrank_a_weak_signal(rng):
    y = rng.integers(2, size=1000)
    values = np.column_stack([rng.integers(200, size=1000), rng.normal(size=1000) + 0.5 * y])
    assert select("mi-entropy", make_problem(values, y, levels=[200, 0])).selected.tolist() == [1]


@pytest.mark.parametrize("classes", [2, 26])
@pytest.mark.parametrize("leak", ["flipped", "constant in each class"])
def test_a_leak_ranks_first(rng, classes, leak):
    y = rng.integers(classes, size=2000)
    mostly_right = np.where(rng.random(2000) < 0.7, y, rng.integers(classes, size=2000))
    flipped = np.where(rng.random(2000) < 0.02, (y + 1) % classes, y)
    values = np.column_stack([mostly_right, flipped if leak == "flipped" else rng.normal(size=classes)[y]])
    assert select("mi-entropy", make_problem(values, y, levels=[classes, 0])).order[0] == 1


def test_the_order_of_rows_and_columns_changes_nothing(rng):
    values, y, levels = mixed_table(rng, 200, copies=4)
    rows, columns = rng.permutation(200), rng.permutation(20)
    plain = select("mi-entropy", make_problem(values, y, levels=levels))
    shuffled = select("mi-entropy", make_problem(values[rows][:, columns], y[rows], levels=levels[columns]))
    np.testing.assert_allclose(shuffled.scores, plain.scores[columns], atol=1e-9)
    assert columns[shuffled.selected].tolist() == plain.selected.tolist()


def test_each_column_left_out_says_whether_it_is_relevant(rng):
    y = rng.integers(2, size=500)
    strong, fair, weak, noise, blur = rng.normal(size=(5, 500)) + np.outer([3, 1.2, 0.7, 0, 0], y)
    columns = {"strong": strong, "echo": 0.3 * blur - strong, "fair": fair, "weak": weak, "noise": noise, "y": y}
    features = {feature.name: feature for feature in run_on(columns, selector="mi-entropy", k=2).features}
    codes = [features[name].reason_code for name in ("strong", "echo", "fair", "weak", "noise")]
    assert codes == ["PICKED", "REDUNDANT", "PICKED", "BEYOND_K", "IRRELEVANT"]
    assert "strong most (correlation -0.9" in features["echo"].reason
    assert features["weak"].reason.startswith("relevant")


def test_a_forced_column_makes_its_echo_redundant(rng):
    y = rng.integers(2, size=300)
    values = rng.normal(size=(300, 2))[:, [0, 0, 1]] + y[:, None] * [2, 1.9, 1]
    assert select("mi-entropy", make_problem(values, y, forced=np.array([1]))).selected.tolist() == [1, 2]


def test_ten_rows_and_twenty_thousand_columns_fill_a_k_above_the_rows(rng):
    problem = make_problem(rng.normal(size=(10, 20_000)), np.arange(10) % 2, k=30)
    assert [select("mi-entropy", problem, preset=preset).size for preset in ("default", "classic")] == [30, 30]


def test_the_sensitivity_is_the_share_of_the_target_that_a_column_explains(rng):
    y = rng.integers(4, size=2000)
    problem, context = make_problem(np.column_stack([y, y // 2, rng.random(2000), np.ones(2000)]), y), RunContext()
    assert context.sensitivity("mi-entropy").measure(problem, context) == pytest.approx([1, 0.5, 0, 0], abs=0.01)


def test_a_small_table_needs_no_compiler():
    script = (
        "import sys, numpy; from tests.fixtures.problems import *;"
        "select('mi-entropy', make_problem(numpy.arange(2000).reshape(200, 10), numpy.arange(200) // 100));"
        "sys.exit(' '.join({'numba', 'scipy', 'sklearn'} & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
