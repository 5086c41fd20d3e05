"""Tables that have broken other selectors, read from a CSV file and run through every built-in one."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from featsift_engine.kinds import Kind
from featsift_engine.registry import installed
from featsift_engine.run import run
from featsift_engine.settings import Settings
from featsift_sdk import Refusal
from featsift_server.ingest.reader import read_table
from featsift_server.ingest.records import Limits, ReadOptions

BUILT_IN = sorted(name for name, entry in installed().entries["selector"].items() if entry.package in ("featsift", ""))
every_selector = pytest.mark.parametrize("selector", BUILT_IN)
every_ranker = pytest.mark.parametrize("selector", ["auto", "mi-entropy", "mi", "mrmr", "jmi", "cmim"])


@pytest.fixture
def select(selector, tmp_path):
    def select(frame, *, kinds=None, **settings):
        frame.to_csv(tmp_path / "table.csv", index=False)
        info = read_table(tmp_path / "table.csv", tmp_path / "table", ReadOptions(kinds=kinds or {}), Limits())
        table = pa.ipc.open_stream((tmp_path / "table").read_bytes()).read_all()
        return run(table, Settings(**{"targets": ["class"], "selector": selector} | settings), None, info.reading.kinds)

    return select


def plain(rows=120, seed=0):
    """`strong` and `fair` tell the class; the others do not."""
    rng, y = np.random.default_rng(seed), np.arange(rows) % 2
    columns = {"noise": 0, "fair": 1.5, "more noise": 0, "strong": 2.5}
    return pd.DataFrame({name: rng.normal(size=rows) + by * y for name, by in columns.items()} | {"class": y})


def scores(outcome):
    return {feature.name: feature.score for feature in outcome.features if feature.score is not None}


def warned(outcome, code):
    (message,) = [notice.message for notice in outcome.warnings if notice.code == code]
    return message


@every_selector
def test_columns_that_can_tell_nothing_new_are_set_aside(select, rng):
    frame = plain()
    frame = frame.assign(
        tenth=0.1,
        empty=np.nan,
        copy=frame["strong"],
        fahrenheit=frame["fair"] * 1.8 + 32,
        row=rng.permutation(len(frame)) + 1000,
        name=[f"person {index}" for index in range(len(frame))],
        amount=rng.integers(10**7, size=len(frame)),
    )
    outcome = select(frame, k=2)
    aside = {each.name: (each.reason_code, each.related) for each in outcome.features if each.status == "set_aside"}
    assert aside == {
        "tenth": ("CONSTANT", ""),
        "empty": ("EMPTY", ""),
        "copy": ("DUPLICATE", "strong"),
        "fahrenheit": ("DUPLICATE", "fair"),
        "row": ("IDENTIFIER", ""),
        "name": ("IDENTIFIER", ""),
    }
    assert "strong" in outcome.result.selected
    assert "row" in scores(select(frame, k=2, kinds={"row": Kind.NUMBER}))


@every_selector
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda frame: frame.assign(**dict.fromkeys(frame.columns[:-1], 0.1)), "NOTHING_VARIES"),
        (lambda frame: frame.assign(**{"class": "same"}), "ONE_CLASS"),
        (lambda frame: frame.assign(**{"class": [f"c{row}" for row in frame.index]}), "NO_CLASSMATES"),
    ],
)
def test_a_table_with_nothing_to_learn_is_refused(select, change, reason):
    with pytest.raises(Refusal) as raised:
        select(change(plain()))
    assert raised.value.reason == reason


@every_selector
def test_gaps_infinities_tiny_classes_and_a_large_k_are_counted_and_named(select):
    frame = plain().astype({"class": object})
    frame.loc[:2, "class"], frame.loc[3, "class"], frame.loc[4:5, "class"] = None, "lonely", "pair"
    frame.loc[10:13, "fair"] = [np.inf, -np.inf, np.inf, np.inf]
    outcome = select(frame, k=50)
    assert (outcome.result.row_count, len(outcome.result.selected)) == (117, 4)
    assert ": 3." in warned(outcome, "MISSING_TARGET")
    assert ': 4, in "fair"' in warned(outcome, "INFINITE_VALUES")
    assert '"lonely", "pair"' in warned(outcome, "TINY_CLASSES")
    assert "only 4 columns" in warned(outcome, "K_TOO_LARGE")


@every_selector
def test_integers_score_as_floats_do_and_names_come_back_unchanged(select):
    whole = (plain() * 20).round().astype(int).assign(**{"class": plain()["class"]})
    names = ["2020", "a, b", "温度", "y", "class"]
    as_integers, as_floats = select(whole, k=2), select(whole.astype(float).set_axis(names, axis=1), k=2)
    assert list(scores(as_floats).items()) == list(zip(names, scores(as_integers).values(), strict=False))


@every_selector
def test_the_order_of_rows_and_columns_and_the_spelling_of_classes_change_nothing(select, rng):
    frame = plain(seed=1)
    shuffled = frame.iloc[rng.permutation(len(frame)), ::-1]
    shuffled = shuffled.assign(**{"class": shuffled["class"].map({0: "yes", 1: "no"})})
    assert set(select(shuffled, k=2).result.selected) == set(select(frame, k=2).result.selected) == {"strong", "fair"}


@every_selector
def test_one_thread_or_two_and_seed_zero_repeat_the_answer(select, monkeypatch):
    outcomes = []
    for threads, seed in (("1", {}), ("2", {"seed": 0})):
        monkeypatch.setenv("FEATSIFT_THREADS", threads)
        outcomes.append(select(plain(), **seed))
    assert outcomes[0].features == outcomes[1].features


@pytest.mark.slow
def test_the_hash_seed_changes_nothing(wine_csv):
    script = f"""
import pyarrow.csv
from featsift_engine.run import Settings, run
table = pyarrow.csv.read_csv({str(wine_csv)!r})
for selector in {BUILT_IN}:
    print(run(table, Settings(["class"], selector, keep=["hue", "ash"])).features)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


@every_selector
def test_a_rare_value_survives_binning(select):
    frame = plain(400).drop(columns=["strong", "fair"])
    frame["mostly one"] = ((frame.index >= 40) | (frame["class"] == 1)).astype(int)
    assert select(frame, k=1).result.selected == ["mostly one"]


@every_selector
def test_the_target_decides_the_task_unless_the_user_does(select):
    frame = plain(520)
    letters = frame.assign(**{"class": frame["strong"].rank().sub(1).floordiv(20).astype(int)})
    continuous = frame.assign(**{"class": frame["strong"] * 2 + frame["noise"] / 10})
    outcomes = [select(continuous, k=1), select(letters, k=1), select(letters, k=1, task="regression")]
    assert [outcome.result.task for outcome in outcomes] == ["regression", "classification", "regression"]
    assert [outcome.result.selected for outcome in outcomes] == [["strong"]] * 3


@every_selector
def test_every_column_can_be_selected_when_all_are_useful(select, rng):
    y = np.arange(600) % 8
    frame = pd.DataFrame({f"bit {bit}": (y >> bit) % 2 + rng.normal(size=600) / 8 for bit in range(3)} | {"class": y})
    assert len(select(frame).result.selected) == 3


@pytest.mark.slow
@every_selector
def test_ten_rows_and_20000_columns_need_no_square_matrix(select, rng):
    frame = pd.DataFrame(rng.normal(size=(10, 20_000))).add_prefix("x").assign(**{"class": np.arange(10) % 2})
    tracemalloc.start()
    try:
        assert len(select(frame, k=15).result.selected) == 15
        assert tracemalloc.get_traced_memory()[1] < 20_000**2 / 2
    finally:
        tracemalloc.stop()


@every_ranker
@pytest.mark.parametrize("flipped", [0, 6])
def test_a_leak_ranks_first_and_draws_one_warning(select, flipped):
    frame = plain(300)
    outcome = select(frame.assign(leak=(frame["class"] ^ (frame.index < flipped)) * 7.5), k=2)
    assert outcome.result.selected[0] == "leak"
    assert outcome.warnings[0].message == warned(outcome, "SUSPECTED_LEAK")
    assert "--exclude" in outcome.warnings[0].message


@every_ranker
def test_an_outlier_does_not_hide_the_best_column(select):
    frame = plain(300)
    frame.loc[7, "strong"] = 1e9
    assert select(frame, k=2).result.selected[0] == "strong"


@every_ranker
def test_200_random_levels_do_not_outrank_a_weak_signal(select, rng):
    y = np.arange(1000) % 2
    levels = [f"level {code}" for code in rng.integers(200, size=1000)]
    frame = pd.DataFrame({"levels": levels, "weak": rng.normal(size=1000) + 0.5 * y, "class": y})
    assert select(frame, k=1).result.selected == ["weak"]


@pytest.mark.slow
@every_ranker
def test_pure_noise_selects_nothing_nine_times_in_ten(select):
    def noise(seed):
        values = np.random.default_rng(seed).normal(size=(100, 50))
        return pd.DataFrame(values).add_prefix("x").assign(**{"class": np.arange(100) % 2})

    outcomes = [select(noise(seed)) for seed in range(30)]
    assert sum(not each.result.selected and bool(warned(each, "NO_SIGNAL")) for each in outcomes) >= 27
