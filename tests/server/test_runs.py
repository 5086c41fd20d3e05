"""A run's life on a real server, on each kind of database."""

import grpc
import numpy as np
import pyarrow as pa
import pytest

from featsift.errors import FeatsiftError, InputError, NotFoundError
from featsift_api.v1 import run_pb2
from featsift_api.v1 import run_service_pb2 as api
from featsift_api.v1.run_service_pb2_grpc import RunServiceStub
from featsift_api.v1.settings_pb2 import Settings
from tests.fixtures.calls import call, refusal, start_unruly, until_waiting


def test_classic_mi_entropy_selects_the_published_columns_of_wine(client, wine_csv):
    run = client.select(wine_csv, "class", selector="mi-entropy", params={"preset": "classic"})
    names = [feature.name for feature in run.features]
    assert [names.index(name) + 1 for name in run.selected] == [7, 13, 10, 2, 5, 3]
    assert all(feature.status and feature.reason and feature.reason_code for feature in run.features)
    assert len(run.settings.params) > 1, "the run records every parameter, not only those given"
    assert {"featsift", "numpy"} <= set(run.versions)


def test_a_run_repeats_its_files_warnings_after_a_leak_unless_their_columns_are_excluded(client, rng, tmp_path):
    rows = [
        f"{rng.random() if row else 'oops'},{rng.random()},{row % 2 + rng.random() / 9},{row % 2}" for row in range(300)
    ]
    (tmp_path / "stray.csv").write_text("\n".join(["stray,noise,leak,y", *rows[::-1]]))

    def codes(**options):
        return [
            each.code for each in client.select(tmp_path / "stray.csv", "y", selector="anova", k=9, **options).warnings
        ]

    assert codes() == ["SUSPECTED_LEAK", "STRAY_VALUES", "K_TOO_LARGE"]
    assert codes(exclude=["str*"]) == ["SUSPECTED_LEAK", "K_TOO_LARGE"]


def test_events_are_numbered_never_fall_and_end_with_the_run(client, wine_csv):
    run = start_unruly(client, wine_csv, steps=30, pause=0.01)
    events = list(client.watch(run))
    assert [event.sequence for event in events] == list(range(1, len(events) + 1))
    fractions = [event.progress.fraction for event in events]
    assert fractions == sorted(fractions)
    assert [x for event in events for curve in event.curves for x in curve.x] == list(range(30))
    assert [event.HasField("run") for event in events] == [False] * (len(events) - 1) + [True]
    assert events[-1].run == client.run(run).message
    assert list(client.watch(run)) == events
    assert list(client.watch(run, after=2)) == events[2:]
    assert not list(client.watch(run, after=len(events)))


def test_a_cancelled_run_keeps_its_best_and_resumes_to_the_undisturbed_answer(client, wine_csv, tmp_path):
    run = start_unruly(client, wine_csv, steps=10, until=str(tmp_path / "go"))
    until_waiting(client, run)
    cancelled = client.cancel(run)
    assert (cancelled.state, len(cancelled.selected), len(cancelled.features)) == (run_pb2.STATE_CANCELLED, 3, 14)
    (tmp_path / "go").touch()
    resumed, undisturbed = client.resume(run), client.wait(start_unruly(client, wine_csv, steps=10))
    assert resumed.features == undisturbed.features != cancelled.features
    assert [x for event in client.watch(run) for curve in event.curves for x in curve.x] == list(range(10))
    with pytest.raises(InputError, match="only a cancelled or interrupted run"):
        client.resume(run)


def test_a_time_limit_gives_the_best_so_far(client, wine_csv, tmp_path):
    params = {"steps": 10, "until": str(tmp_path / "never")}
    run = client.select(wine_csv, "class", selector="unruly", params=params, time_limit=0.1)
    assert run.succeeded
    assert (len(run.selected), run.stop_reason) == (3, "it reached its time limit")


@pytest.mark.parametrize(("fault", "words"), [("raise", "ZeroDivisionError"), ("quit", "SystemExit")])
def test_a_plugin_that_raises_fails_its_run_at_once_with_a_traceback(client, wine_csv, fault, words):
    with pytest.raises(FeatsiftError, match=words) as raised:
        client.wait(start_unruly(client, wine_csv, fault=fault))
    assert raised.value.run.attempt == 1
    assert "unruly.py" in raised.value.run.error.traceback


def test_what_a_plugin_prints_does_not_disturb_its_run(client, wine_csv):
    assert client.wait(start_unruly(client, wine_csv, fault="print")).succeeded


def test_a_request_id_makes_creating_safe_to_repeat(service, client, wine_csv):
    settings = Settings(targets=["class"], selector="unruly")
    request = api.CreateRunRequest(dataset=client.upload(wine_csv).id, settings=settings, request_id="once")
    first, second = (call(service, RunServiceStub, "CreateRun", request).run.id for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"targets": ["clas"]}, 'no column "clas" in wine.csv; did you mean "class"?'),
        ({"selector": "mi-entrop"}, 'did you mean "mi-entropy"?'),
        ({"selector": "unruly", "params": {"step": 2}}, 'did you mean "steps"?'),
        ({"selector": "unruly", "params": {"steps": "many"}}, "steps='many'"),
        ({"selector": "unruly", "params": {"steps": float("nan")}}, "not a finite number"),
        ({"selector": "unruly", "weight": "ash"}, "unruly cannot use row weights"),
        ({"k": 0}, "k is 0"),
        ({"task": 9}, "enum value 9"),
        ({"time_limit_seconds": float("nan")}, "time limit"),
        ({"period": "May"}, "--series"),
        ({"targets": ["x" * 100_000]}, "no column"),
    ],
)
def test_a_request_that_cannot_start_is_refused_and_stores_nothing(service, client, wine_csv, settings, words):
    before = len(client.runs())
    request = api.CreateRunRequest(dataset=client.upload(wine_csv).id, settings={"targets": ["class"]} | settings)
    error = refusal(service, RunServiceStub, "CreateRun", request)
    assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert words in error.details()
    assert len(client.runs()) == before


def test_a_wide_result_comes_in_pages_under_the_default_message_limit(service, client, rng):
    names = [f"{'a long name ' * 60}{index}" for index in range(6000)]
    table = pa.table([*rng.random((6000, 12)), np.arange(12) % 2], names=[*names, "class"])
    run = client.select(table, "class", selector="unruly", k=1200)
    assert [feature.name for feature in run.features] == table.column_names
    assert len(set(run.selected)) == 1200
    assert call(service, RunServiceStub, "GetRun", api.GetRunRequest(run=run.id)).run.next_features_token


def test_lists_of_runs_page_from_the_newest(service, client, wine_csv):
    ids = [client.wait(start_unruly(client, wine_csv)).id for _ in range(3)]
    first = call(service, RunServiceStub, "ListRuns", api.ListRunsRequest(page_size=2))
    second = call(service, RunServiceStub, "ListRuns", api.ListRunsRequest(page_token=first.next_page_token))
    assert [run.id for run in [*first.runs, second.runs[0]]] == ids[::-1]
    assert first.runs[0].result.selected_count == 3
    assert "page token" in refusal(service, RunServiceStub, "ListRuns", api.ListRunsRequest(page_token="?")).details()


def test_watching_all_runs_gives_a_snapshot_and_then_changes(client, wine_csv):
    earlier = client.wait(start_unruly(client, wine_csv))
    updates = client.watch_all()
    assert earlier.id in [run.id for run in next(updates)]
    later = start_unruly(client, wine_csv)
    assert any(run.id == later.id and run.succeeded for update in updates for run in update)


def test_only_a_run_that_has_ended_can_be_deleted(client, wine_csv, tmp_path):
    run = start_unruly(client, wine_csv, steps=2, until=str(tmp_path / "go"))
    with pytest.raises(InputError, match="cancel it first"):
        client.delete_run(run)
    client.cancel(run)
    client.delete_run(run.id[:8])
    with pytest.raises(NotFoundError):
        client.run(run)
