import runpy
from contextlib import suppress

import numpy as np
import pytest

from featsift_engine.registry import OWN_PACKAGE, installed
from featsift_sdk import Accepts, Refusal, Selection, Selector, Stopped, best_first, thread_count
from featsift_sdk.testing import RULES, check_selector
from tests.conftest import ROOT

BUILT_IN = {
    name: entry.plugin for name, entry in installed().entries["selector"].items() if entry.package == OWN_PACKAGE
}
WITH_PRESETS = [name for name, selector in BUILT_IN.items() if "preset" in selector.params_type.model_fields]
SLOW = {"auto", "importance"}


def plugin(select, **accepted):
    members = {
        "name": "faulty",
        "accepts": lambda self, params: Accepts(**accepted),
        "select": lambda self, problem, params, context: select(self, problem, context),
    }
    return type("Faulty", (Selector,), members)()


def spreads(problem):
    return problem.values.std(axis=0)


def draws_from_its_own_generator(self, problem, context):
    return Selection(np.random.default_rng().permutation(problem.column_count))


def remembers_its_first_table(self, problem, context):
    scores = vars(self).setdefault("scores", spreads(problem))
    return Selection(best_first(scores), scores)


def depends_on_the_threads(self, problem, context):
    return Selection(np.roll(np.arange(problem.column_count), thread_count()))


def claims_more_than_it_found(self, problem, context):
    return Selection(best_first(spreads(problem))[:5], size=problem.k)


def repeats_forced_columns(self, problem, context):
    return Selection(np.concatenate([problem.forced, best_first(spreads(problem))]))


def scores_by_spread(self, problem, context):
    return Selection(best_first(spreads(problem)), spreads(problem))


def divides_by_the_range(self, problem, context):
    with np.errstate(all="ignore"):
        scores = spreads(problem) / np.ptp(problem.values, axis=0)
    return Selection(best_first(scores), scores)


def counts_classes(self, problem, context):
    return Selection(
        np.arange(problem.column_count), details={"largest class": np.bincount(problem.target.values).max()}
    )


def swallows_the_cancel(self, problem, context):
    with suppress(Stopped):
        context.report(0.5)
    return scores_by_spread(self, problem, context)


def reports_a_bad_best(self, problem, context):
    context.report(0.5, best=Selection(np.array([0, 0])))
    return scores_by_spread(self, problem, context)


def forgets_its_generator(self, problem, context):
    state = context.load() or {"step": 0, "scores": np.zeros(problem.column_count)}
    while state["step"] < 4:
        state = {"step": state["step"] + 1, "scores": state["scores"] + context.rng.random(problem.column_count)}
        context.save(state)
        context.report(state["step"] / 4)
    return Selection(best_first(state["scores"]))


def sorts_the_forced_columns(self, problem, context):
    problem.forced.sort()
    return scores_by_spread(self, problem, context)


def centres_in_place(self, problem, context):
    problem.values[:, 0] -= 1
    return scores_by_spread(self, problem, context)


FAULTS = [
    ("determinism", plugin(draws_from_its_own_generator), "in a second run"),
    ("determinism", plugin(remembers_its_first_table), "after a run on another table"),
    ("determinism", plugin(depends_on_the_threads), "between one thread and three"),
    ("k", plugin(claims_more_than_it_found), "a size of 12 .* k = 12"),
    ("forced_columns", plugin(repeats_forced_columns), "a column twice"),
    ("missing_values", plugin(scores_by_spread, missing=True), "not finite .with missing values"),
    ("constant_columns", plugin(divides_by_the_range), "not finite .with constant columns"),
    ("targets_and_weights", plugin(counts_classes, numeric_target=True), "with a numeric target"),
    ("cancel", plugin(swallows_the_cancel), "went on after a cancel"),
    ("cancel", plugin(reports_a_bad_best), "its best so far returned a column twice"),
    ("resume", plugin(forgets_its_generator), "after a resume"),
    ("unchanged_input", plugin(sorts_the_forced_columns), "changed problem.forced"),
    ("unchanged_input", plugin(centres_in_place), "read-only"),
]


def cases(names):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in names]


@pytest.mark.parametrize("name", cases(BUILT_IN))
def test_every_built_in_selector_conforms(name):
    check_selector(name)


@pytest.mark.parametrize("name", cases(WITH_PRESETS))
def test_every_classic_preset_conforms(name):
    check_selector(name, {"preset": "classic"})


def test_no_built_in_escapes_the_suite_by_failing_to_load():
    assert [failure for failure in installed().failures if failure.package == OWN_PACKAGE] == []


def test_the_example_selector_conforms_in_under_40_lines():
    path = ROOT / "examples" / "plugin" / "featsift_gini" / "selector.py"
    assert len(path.read_text().splitlines()) < 40
    check_selector(runpy.run_path(str(path))["Gini"]())


def test_the_sound_selector_that_the_faulty_ones_build_on_conforms():
    check_selector(plugin(scores_by_spread))


@pytest.mark.parametrize(("rule", "selector", "complaint"), FAULTS, ids=[rule for rule, *_ in FAULTS])
def test_a_faulty_plugin_fails_the_rule_that_it_breaks(rule, selector, complaint):
    with pytest.raises(AssertionError, match=f"\n  {rule}: .*{complaint}"):
        check_selector(selector)


def test_every_rule_has_a_faulty_plugin():
    assert {rule for rule, *_ in FAULTS} == set(RULES)


def test_a_crash_comes_with_the_plugins_traceback():
    with pytest.raises(AssertionError) as failure:
        check_selector(plugin(lambda self, problem, context: 1 / 0), rules=["k"])
    assert isinstance(failure.value.__cause__, ZeroDivisionError)


def test_parameters_are_checked_before_any_rule():
    with pytest.raises(Refusal, match="bins"):
        check_selector(plugin(scores_by_spread), {"bins": 3})
