from contextlib import suppress
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featsift_engine.context import RunContext, RunState
from featsift_engine.monitor import Monitor
from featsift_engine.registry import discover
from featsift_sdk import Distance, Refusal, Stopped
from featsift_sdk.testing.trial import Interrupter
from featsift_selectors.ga.chromosome import Chromosome
from featsift_selectors.ga.fitness import Fitness
from featsift_selectors.ga.params import Params
from tests.fixtures.problems import make_problem, select


def xor_problem(rows=150, columns=10, **fields):
    """Columns 3 and 7 decide the class together, and say nothing alone."""
    values = np.random.default_rng(1).normal(size=(rows, columns))
    return make_problem(values, values[:, 3] * values[:, 7] > 0, **fields)


def graded_problem(rows=90, columns=10, **fields):
    rng = np.random.default_rng(2)
    classes = np.arange(rows) % 3
    centres = rng.normal(size=(3, columns)) * np.linspace(1, 0, columns)
    return make_problem(centres[classes] + rng.normal(size=(rows, columns)), classes, **fields)


class Recorder(Monitor):
    def __init__(self):
        self.shown = []

    def show(self, progress):
        self.shown.append(progress)


@pytest.mark.parametrize("preset", ["classic", "default"])
@pytest.mark.parametrize("k", [None, 4])
def test_on_ten_columns_the_search_finds_what_enumeration_finds(preset, k):
    problem, params = graded_problem(k=k), Params(preset=preset)
    everything = [
        Chromosome(distance, columns, (99,) * size)
        for distance in params.distances
        for size in ([k] if k else range(1, 11))
        for columns in combinations(range(10), size)
    ]
    best = max(Fitness(problem, params, RunContext()).score(everything), key=lambda scored: scored.fitness)
    found = select("ga", problem, preset=preset, tolerance=0)
    assert sorted(found.selected) == list(best.chromosome.columns)
    assert (found.details["distance"], found.details["fitness"]) == (best.chromosome.distance, best.fitness)


def test_it_finds_a_pair_that_only_works_together():
    assert sorted(select("ga", xor_problem(columns=20)).selected) == [3, 7]


def test_without_k_it_takes_the_smallest_subset_about_as_fit_as_the_best():
    strict, loose = (select("ga", graded_problem(), filters=[], tolerance=tolerance) for tolerance in (0, 3))
    assert loose.size < strict.size
    assert strict.details["fitness"] == max(entry["fitness"] for entry in strict.details["best_by_size"])


def test_in_classic_fewer_columns_win_a_tie():
    classes = np.arange(40) % 2
    values = classes[:, None] * 100 + np.random.default_rng(0).random((40, 12))
    found = select("ga", make_problem(values, classes), preset="classic", distances="euclidean")
    assert (found.size, found.details["fitness"], found.details["stopped_by"]) == (1, 1, "target_fitness")


def test_weighted_genes_shrink_a_column_that_drowns_the_other():
    values = np.random.default_rng(0).normal(size=(120, 2))
    problem = make_problem(values * [1, 10], values.sum(axis=1) > 0, k=2)
    plain, weighted = (
        select("ga", problem, preset="classic", distances="euclidean", genes=genes) for genes in ("binary", "weighted")
    )
    assert weighted.details["weights"]["x0"] > 4 * weighted.details["weights"]["x1"]
    assert weighted.details["fitness"] > plain.details["fitness"] + 0.05


@settings(max_examples=15)
@given(
    k=st.sampled_from([None, 2, 5, 10]),
    forced=st.lists(st.integers(0, 9), max_size=2, unique=True),
    genes=st.sampled_from(["binary", "weighted"]),
)
def test_every_subset_holds_the_forced_columns_and_has_the_fitness_claimed(k, forced, genes):
    problem = graded_problem(k=k, forced=np.array(forced, int))
    found = select("ga", problem, filters=[], genes=genes, generations=4)
    assert k in (None, found.size)
    for entry in found.details["best_by_size"]:
        assert {f"x{column}" for column in forced} <= set(entry["columns"])
        assert sorted(f"x{column}" for column in found.at_size(entry["size"])) == entry["columns"]
    weights = found.details.get("weights", {})
    chromosome = Chromosome.of(found.details["distance"], {c: weights.get(f"x{c}", 99) for c in found.selected})
    assert Fitness(problem, Params(), RunContext()).score([chromosome])[0].fitness == found.details["fitness"]


def test_the_pick_that_is_missed_most_comes_first():
    found = select("ga", xor_problem(k=5), filters=[])
    assert sorted(found.order[:2]) == [3, 7]
    assert found.step_scores[4] == found.details["fitness"]
    assert found.scores.argmax() == found.order[1]
    assert found.scores.sum() == pytest.approx(found.details["fitness"] - (150 / 2 - 1) / 149)


@pytest.mark.parametrize(
    ("params", "rule", "most"),
    [
        ({"generations": 3}, "generations", 3),
        ({"patience": 2}, "patience", 20),
        ({"target_fitness": 0.4}, "target_fitness", 0),
    ],
)
def test_each_stop_rule_ends_the_search(params, rule, most):
    details = select("ga", graded_problem(k=4), filters=[], **params).details
    assert details["stopped_by"] == rule
    assert details["generations"] <= most


def test_start_from_joins_the_first_generation_and_no_filter_runs():
    start = [["x0", "x1"], ["x7", "x3", "x2"]]
    found = select("ga", xor_problem(columns=200, k=2), start_from=start, filters="absent", generations=0, population=2)
    assert sorted(found.selected) == [3, 7]


def test_the_filters_picks_join_the_first_generation():
    problem = graded_problem(columns=300, k=5)
    found = select("ga", problem, filters="anova", generations=0, population=2)
    assert set(found.selected) == set(select("anova", problem).selected)


@pytest.mark.parametrize(
    ("params", "named"),
    [({"start_from": [["x99"]]}, "x99"), ({"distances": "taxicab"}, "taxicab"), ({"filters": "ga"}, "itself")],
)
def test_a_name_that_cannot_work_is_refused(params, named):
    with pytest.raises(Refusal, match=named):
        select("ga", xor_problem(), **params)


def test_a_plugins_distance_is_used_when_named_and_sees_only_blocks_of_the_sample():
    class Seen(Distance):
        name, shapes = "seen", set()

        def between(self, queries, rows, mismatch):
            self.shapes.add((len(queries), len(rows)))
            return np.abs(queries[:, None] - rows).max(axis=2)

    registry = discover()
    registry.add("distance", Seen())
    params = {"distances": "seen", "start_from": [["x3", "x7"]], "rows": 800, "generations": 0, "population": 2}
    found = RunContext(RunState(registry)).select("ga", xor_problem(rows=5000, k=2), params)
    assert found.details["distance"] == "seen"
    assert found.details["fitness"] > 0.85
    assert all(queries < rows / 2 and 790 <= rows <= 800 for queries, rows in Seen.shapes)


def test_each_generation_reports_its_curves_and_the_best_so_far():
    problem, monitor = graded_problem(k=3), Recorder()
    found = RunContext(RunState(monitor=monitor, names=problem.names)).select("ga", problem, {"filters": []})
    reports = [progress for progress in monitor.shown if progress.curves]
    best, mean, size = (
        np.array([each.curves[name] for each in reports]) for name in ("best fitness", "mean fitness", "size")
    )
    assert best[:, 0].tolist() == list(range(found.details["generations"] + 1))
    assert (np.diff(best[:, 1]) >= 0).all()
    assert (mean[:, 1] < best[:, 1]).all()
    assert (size[:, 1] == 3).all()
    assert (set(reports[-1].best), reports[-1].best_score) == ({f"x{c}" for c in found.selected}, best[-1, 1])


@pytest.mark.parametrize("genes", ["binary", "weighted"])
def test_a_search_cancelled_again_and_again_ends_on_the_uninterrupted_answer(genes):
    problem, params = graded_problem(columns=40), {"filters": [], "genes": genes, "generations": 12}
    saved, found, attempts = {}, None, 0
    while found is None and attempts < 20:
        monitor, attempts = Interrupter(stop_at=3, saved=saved), attempts + 1
        with suppress(Stopped):
            found = RunContext(RunState(monitor=monitor)).select("ga", problem, params)
        saved = monitor.saved
    expected = select("ga", problem, **params)
    assert attempts > 4
    assert (found.order.tolist(), found.details) == (expected.order.tolist(), expected.details)


def test_threads_do_not_change_the_answer(monkeypatch):
    answers = []
    for threads in "13":
        monkeypatch.setenv("FEATSIFT_THREADS", threads)
        answers.append(select("ga", graded_problem(rows=600, columns=30), filters=[], generations=3).details)
    assert answers[0] == answers[1]
