import asyncio
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import featsift
from featsift_api.v1.run_pb2 import STATE_CANCELLED, STATE_SUCCEEDED


def test_select_returns_the_picks_and_every_columns_status(wine_run):
    assert wine_run.succeeded
    assert wine_run.selected[:2] == ["flavanoids", "proline"]
    frame = wine_run.to_frame()
    assert list(frame.index[:3]) == wine_run.selected
    assert frame.status.value_counts().to_dict() == {"not_selected": 10, "selected": 3, "role": 1}
    assert frame["rank"].isna().tolist() == [False] * 13 + [True]
    assert pickle.loads(pickle.dumps(wine_run)).to_dict() == wine_run.to_dict()


def test_on_event_sees_each_event_once_and_the_last_carries_the_run(client, wine_csv):
    events = []
    run = client.select(wine_csv, "class", selector="anova", k=2, on_event=events.append)
    assert [event.sequence for event in events] == list(range(1, len(events) + 1))
    assert events[-1].run == run.message
    assert list(client.watch(run)) == events
    assert list(client.watch(run.id[:6], after=1)) == events[1:]
    assert list(client.watch(run, after=len(events))) == []
    assert client.wait(run, after=len(events)).selected == run.selected


def test_pages_of_columns_features_and_picks_are_joined(client, rng):
    dataset = client.upload({"y": [0, 1] * 10} | {f"x{at}": rng.normal(size=20) for at in range(6100)})
    run = client.select(dataset, "y", selector="anova", k=1200)
    assert len(dataset.columns) == len(run.features) == 6101
    assert not dataset.next_columns_token
    assert not run.next_features_token
    ranks = {feature.name: feature.rank for feature in run.features}
    assert [ranks[name] for name in run.selected] == list(range(1, 1201))
    assert len(str(run).splitlines()) < 45


def test_whole_parameters_and_numpy_numbers_come_back_as_integers(client, wine_csv):
    run = client.select(wine_csv, "class", selector="jmi", k=np.int64(2), seed=0, params={"bins": np.int32(5)})
    assert repr(run.to_dict()["settings"]["params"]["bins"]) == "5"


def test_compare_ranks_the_named_selectors(client, wine_csv):
    run = client.compare(wine_csv, "class", ["anova", "mi"], k=2, params={"mi": {"bins": 4}})
    assert {standing.selector for standing in run.result.leaderboard} == {"anova", "mi"}


def test_ctrl_c_cancels_the_run_and_resume_finishes_it(client, wine_csv, gate):
    def interrupt(event):
        if event.progress.best:
            raise KeyboardInterrupt

    with pytest.raises(featsift.RunStopped) as stop:
        client.select(wine_csv, "class", selector="unruly", params={"steps": 2, "until": str(gate)}, on_event=interrupt)
    stopped = stop.value.run
    assert (stopped.state, len(stopped.selected)) == (STATE_CANCELLED, 3)
    gate.touch()
    events = []
    resumed = client.resume(stopped, on_event=events.append)
    assert (resumed.state, len(resumed.selected)) == (STATE_SUCCEEDED, 3)
    assert events[0].sequence > stopped.last_sequence
    assert client.cancel(resumed).succeeded


def test_a_script_that_only_takes_the_picks_hears_of_a_leak(client, wine_csv):
    wine = pd.read_csv(wine_csv)
    with pytest.warns(featsift.FeatsiftWarning, match="verdict") as heard:
        client.select(wine.assign(verdict=wine["class"]), "class", selector="mi", k=1)
    assert heard[0].filename == __file__


@pytest.mark.parametrize("method", ["upload", "transform", "predict"])
def test_a_script_hears_of_a_stray_word_in_a_file(client, wine_run, wine_csv, tmp_path, method):
    pd.read_csv(wine_csv).replace({"proline": {1065: "oops"}}).to_csv(tmp_path / "later.csv", index=False)
    with pytest.warns(featsift.FeatsiftWarning, match="oops") as heard:
        getattr(client, method)(*([] if method == "upload" else [wine_run]), tmp_path / "later.csv")
    assert [warning.filename for warning in heard] == [__file__]


def test_a_frame_takes_one_group_and_a_target_in_another_order_is_told(client, wine_csv):
    wine = pd.read_csv(wine_csv)
    with pytest.raises(featsift.InputError, match="one column, not 2"):
        client.start(wine, "class", group=["ash", "hue"])
    with pytest.warns(featsift.FeatsiftWarning, match="matched by position"):
        client.start(wine.drop(columns="class"), wine["class"][::-1], selector="anova", k=1)


def test_swapped_arguments_are_named(client, wine_run):
    with pytest.raises(TypeError, match="not a DataFrame"):
        client.predict(pd.DataFrame({"id": [1]}), wine_run)


def test_a_listed_run_does_not_pass_for_one_that_selected_nothing(client, wine_run):
    listed = next(run for run in client.runs() if run.id == wine_run.id)
    assert listed.result.selected_count == 3
    with pytest.raises(featsift.InputError, match=r"client\.run"):
        listed.to_frame()


def test_a_plugins_fault_is_not_the_callers(client, wine_csv):
    with pytest.raises(featsift.FeatsiftError, match="division by zero") as failure:
        client.select(wine_csv, "class", selector="unruly", params={"fault": "raise"})
    assert not isinstance(failure.value, featsift.InputError)
    assert "unruly.py" in failure.value.run.error.traceback


@pytest.mark.parametrize(
    ("options", "error", "says"),
    [
        ({"target": "clas"}, featsift.InputError, 'did you mean "class"'),
        ({"target": np.zeros(178)}, featsift.InputError, "must be a column's name"),
        ({"k": -1}, featsift.InputError, "k cannot be -1"),
        ({"task": "clustering"}, featsift.InputError, "choose from classification, regression"),
        ({"params": {"bins": object()}}, featsift.InputError, "params cannot be"),
        ({"group": ["ash", "hue"]}, featsift.InputError, "one column, not 2"),
        ({"delimiter": ";"}, TypeError, "pass reading="),
        ({"bins": 5}, TypeError, "go in params"),
        ({"data": "absent.csv"}, featsift.NotFoundError, 'no file "absent.csv"'),
        ({"data": "@absent"}, featsift.NotFoundError, "absent"),
        ({"data": "@wine.csv", "reading": {"delimiter": ";"}}, featsift.InputError, "read already"),
    ],
)
def test_a_wrong_request_says_what_is_wrong(client, wine_csv, options, error, says):
    with pytest.raises(error, match=says):
        client.select(**{"data": wine_csv, "target": "class", "selector": "anova", **options})


def test_outputs_come_back_as_the_kind_of_frame_that_went_in(client, wine_run, wine_csv):
    wine = pd.read_csv(wine_csv).iloc[::-7, ::-1]
    predicted = client.predict(wine_run, wine.drop(columns="class"), scores=True)
    assert predicted.index.equals(wine.index)
    assert predicted.shape[1] == 4
    assert (predicted.prediction == wine["class"]).mean() > 0.9
    assert list(client.transform(wine_run, wine)) == [*wine_run.selected, "class"]
    assert client.transform(wine_run).shape == (178, 4)


def test_a_later_file_is_read_as_the_runs_was(client, tmp_path):
    (tmp_path / "train.csv").write_text("code,y\n" + "01,a\n02,b\nA,c\n" * 10)
    (tmp_path / "new.csv").write_text("code\n02\n01\n")
    run = client.select(tmp_path / "train.csv", "y", selector="mi", k=1)
    assert client.predict(run, tmp_path / "new.csv")["prediction"].to_pylist() == ["b", "a"]


def test_it_works_inside_a_running_event_loop(staged, wine_run):
    async def main():
        with featsift.Client(staged.address, staged.token) as client:
            return client.run(wine_run.id).selected

    assert asyncio.run(main()) == wine_run.selected


def test_a_script_on_standard_input_needs_no_guard_and_no_close(wine_csv):
    script = f"""
import sys, featsift
assert not {{"numpy", "grpc", "rich"}} & set(sys.modules)
never_closed = featsift.Client()
print(never_closed.select({str(wine_csv)!r}, "class", selector="anova", k=1).selected)
"""
    done = subprocess.run([sys.executable, "-"], input=script, text=True, capture_output=True)
    assert (done.stdout, done.stderr, done.returncode) == ("['flavanoids']\n", "", 0)
