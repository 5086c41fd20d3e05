"""Tables on which plain folds or a plain score mislead, and what the user is asked about them."""

import numpy as np
import pytest

from featsift_engine.evaluation.chance import some_column_tells_within
from featsift_engine.features import Feature
from featsift_engine.hints import about_the_score
from tests.fixtures.problems import make_problem, run_on
from tests.fixtures.races import codes


def columns_of(rng, rows, count=4):
    return {f"x{at}": rng.normal(size=rows) for at in range(count)}


@pytest.mark.parametrize("as_text", [False, True])
def test_repeated_subjects_are_asked_about_until_they_are_the_group(as_text, rng):
    subjects = np.arange(600) // 6
    table = columns_of(rng, 600) | {"who": subjects.astype(str) if as_text else subjects}
    table |= {"height": rng.integers(150, 200, 100)[subjects], "y": rng.integers(2, size=100)[subjects]}
    asked = {"selector": "mi", "k": 1, "evaluate": True}
    (warning,) = run_on(table, exclude=["who"], **asked).warnings
    assert (warning.code, '"who"' in warning.message) == ("REPEATED_SUBJECTS", True)
    assert "REPEATED_SUBJECTS" not in codes(run_on(table, group="who", **asked).warnings)


@pytest.mark.parametrize(
    ("effect", "expected"), [(lambda at: np.sin(at / 3), []), (lambda at: np.sin(at**2), ["CODES"])]
)
def test_whole_numbers_are_asked_about_only_if_their_order_means_nothing(effect, expected, rng):
    store = rng.integers(25, size=2000)
    table = columns_of(rng, 2000) | {"store": store, "y": effect(store) + rng.normal(size=2000)}
    assert [code.rpartition("_")[2] for code in codes(run_on(table, selector="mi", k=1).warnings)] == expected


def test_a_drift_is_named_hides_no_signal_and_is_followed_by_a_kept_time(rng):
    table = columns_of(rng, 1000) | {"day": np.arange(1000) / 2}
    table["y"] = table["day"] + 20 * table["x0"] + 20 * table["x1"] + rng.normal(size=1000)
    plain, kept = (run_on(table, selector="stepwise", evaluate=True, time="day", keep=keep) for keep in ([], ["day"]))
    assert codes(plain.warnings) == ["TARGET_DRIFTS"]
    assert plain.result.selected[0] in ("x0", "x1")
    assert (sorted(kept.result.selected), kept.result.evaluation.score > 0.9) == (["day", "x0", "x1"], True)


def test_the_groups_own_levels_hide_no_effect_within_them(rng):
    table = columns_of(rng, 2000) | {"store": np.arange(2000) // 100}
    table["y"] = 8 * rng.normal(size=20)[table["store"]] + table["x0"] + rng.normal(size=2000) / 2
    assert run_on(table, selector="anova", group="store").result.selected == ["x0"]


def test_the_test_within_bundles_keeps_to_its_risk_on_random_walks(rng):
    def tells():
        walks = rng.normal(size=(240, 6)).cumsum(axis=0)
        return some_column_tells_within(make_problem(walks[:, 1:], walks[:, 0]), np.arange(240) // 20, 0.05)

    assert 2 <= sum(tells() for _ in range(300)) <= 27


@pytest.mark.parametrize("slips", [[7], [7, 8]])
def test_a_slip_in_the_target_changes_no_pick(slips, rng):
    table = columns_of(rng, 1000, 6)
    table["y"] = 100 + 10 * (table["x0"] + table["x1"] + table["x2"]) + rng.normal(size=1000)
    assert not run_on(table, selector="anova").warnings
    table["y"][slips] *= 100
    outcome = run_on(table, selector="anova")
    assert (sorted(outcome.result.selected), codes(outcome.warnings)) == (["x0", "x1", "x2"], ["WILD_TARGET"])


def test_counts_that_are_taken_as_classes_are_asked_about(rng):
    table = columns_of(rng, 1000)
    for y, is_asked in ((rng.poisson(1.0, 1000), True), (rng.integers(6, size=1000), False)):
        assert ("TASK_IN_DOUBT" in codes(run_on(table | {"y": y}, selector="mi", k=1).warnings)) == is_asked


@pytest.mark.parametrize("strays", [1, 3])
def test_a_stray_label_changes_no_pick(strays, rng):
    table = columns_of(rng, 1000, 8)
    table["y"] = np.where(table["x0"] + table["x1"] + table["x2"] > rng.normal(size=1000), "yes", "no").astype(object)
    table["y"][:strays] = "unknown"
    outcome = run_on(table, selector="stepwise")
    assert (sorted(outcome.result.selected), codes(outcome.warnings)) == (["x0", "x1", "x2"], ["TINY_CLASSES"])
    assert outcome.result.row_count == 1000 - strays


def test_a_rare_class_of_two_stays(rng):
    assert run_on(columns_of(rng, 500) | {"y": np.arange(500) < 2}, selector="mi", k=1).result.row_count == 500


def test_a_column_that_every_fold_picked_and_the_selection_lacks_is_named():
    def feature(name, status, rate):
        return Feature(name, status, "", "", pick_rate=rate)

    features = [feature("a", "selected", 1), feature("b", "not_selected", 1), feature("c", "not_selected", 0.8)]
    (warning,) = about_the_score(features)
    assert '"b", but' in warning.message
    assert not [*about_the_score(features[::2]), *about_the_score(features[1:])]
