from datetime import datetime

import pyarrow as pa
import pytest

from featsift_engine.periods import fingerprint, rows_by_period
from featsift_engine.series import run_series
from featsift_engine.settings import Settings
from featsift_sdk import Refusal
from tests.fixtures.problems import make_table


@pytest.mark.parametrize(
    ("values", "periods"),
    [
        ([10, 9, 10.5, 9], {"9": [1, 3], "10": [0], "10.5": [2]}),
        (["May", "April", "May"], {"May": [0, 2], "April": [1]}),
        ([datetime(2026, 2, 1), datetime(1926, 1, 2, 12)], {"1926-01-02 12:00:00": [1], "2026-02-01": [0]}),
    ],
)
def test_numbers_and_dates_run_in_order_and_text_as_it_appears(values, periods):
    found = rows_by_period(make_table({"when": values}), "when")
    assert [(label, rows.tolist()) for label, rows in found.items()] == list(periods.items())


def test_a_row_without_a_period_is_refused():
    with pytest.raises(Refusal, match="no value in 1 of its rows"):
        rows_by_period(make_table({"when": [1, None]}), "when")


def test_a_fingerprint_sees_cells_and_not_how_they_are_stored():
    table = make_table({"x": [1, None], "y": ["b", "a"]})
    assert fingerprint(table, []) == fingerprint(pa.table({"y": ["b", "a"], "x": [1.0, None], "z": [0, 0]}), ["z"])
    assert fingerprint(table, []) != fingerprint(make_table({"x": [1, None], "y": ["a", "b"]}), [])


def test_evaluating_scores_each_periods_picks_on_the_next(rng):
    y, month = rng.integers(2, size=600), [1] * 200 + [2] * 200 + [3] * 200
    fading = rng.normal(size=600) + 4 * y * (pa.array(month).to_numpy() < 3)
    table = make_table({"fading": fading, "noise": rng.normal(size=600), "month": month, "y": y})
    settings = Settings(["y"], "periodic", k=1, series="s", period_column="month", evaluate=True)
    first, second, third = (period.previous_picks_score for period in run_series(table, settings, []).periods)
    assert first is None
    assert second > 0.9 > 0.65 > third


def test_a_series_cannot_begin_with_a_period_that_holds_nothing_to_learn():
    with pytest.raises(Refusal, match="only one class"):
        run_series(make_table({"x": [1.0, 2.0, 3.0], "y": ["a"] * 3}), Settings(["y"], "periodic", series="s"), [])
