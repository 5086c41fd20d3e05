"""How a series takes periods of unlike sizes and labels."""

import pytest

from featsift_engine.series import run_series
from featsift_engine.settings import Settings
from tests.fixtures.problems import make_table
from tests.fixtures.races import codes


def period(rng, rows):
    table = {f"x{at}": rng.normal(size=rows) for at in range(10)}
    return make_table(table | {"y": table["x0"] + table["x1"] / 2 + table["x2"] / 2 + rng.normal(size=rows)})


def add(history, table, **settings):
    outcome = run_series(table, Settings(targets=["y"], selector="periodic", series="s", **settings), history)
    history += outcome.periods
    return outcome


@pytest.mark.parametrize("evaluate", [False, True])
def test_a_thin_period_empties_no_places(evaluate, rng):
    history = []
    before = add(history, period(rng, 1000)).result.selected
    thin = add(history, period(rng, 12), evaluate=evaluate)
    assert (sorted(thin.result.selected), codes(thin.warnings)[:1]) == (sorted(before), ["NO_SIGNAL"])


def test_a_small_first_period_does_not_fix_the_size(rng):
    history = []
    assert 0 < len(add(history, period(rng, 120)).result.selected) < 3
    assert sorted(add(history, period(rng, 2000)).result.selected) == ["x0", "x1", "x2"]


def test_a_month_is_the_same_period_as_its_first_day(rng):
    history, table = [], period(rng, 300)
    add(history, table, period="2025-03-01")
    assert codes(add(history, table, period="2025-03").warnings) == ["PERIOD_REPEATED"]
