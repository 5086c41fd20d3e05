"""Plugins and readers that never finish hold up nobody else."""

import re

import grpc
import pandas as pd
import pytest

import featsift
from featsift.errors import FeatsiftError, InputError
from featsift_api.v1 import output_pb2, run_pb2
from featsift_api.v1.output_pb2_grpc import OutputServiceStub
from featsift_api.v1.run_service_pb2 import CancelRunRequest, GetRunRequest
from featsift_api.v1.run_service_pb2_grpc import RunServiceStub
from featsift_server.runs import attempt, errands
from tests.fixtures import unruly
from tests.fixtures.calls import call, connect, eventually, have_ended, start_unruly


@pytest.fixture
def hangs_on_import(tmp_path):
    environment = unruly.install(tmp_path)
    (tmp_path / "unruly-1.0.dist-info" / "entry_points.txt").write_text("[featsift]\nsleeper = sleeper\n")
    (tmp_path / "sleeper.py").write_text("import time\ntime.sleep(600)\n")
    return environment


@pytest.fixture
def embedded(monkeypatch, tmp_path):
    """Starts a server in this process, so that a test can shorten its patience."""

    def start(environment):
        for name, value in (environment | {"FEATSIFT_HOME": str(tmp_path / "home")}).items():
            monkeypatch.setenv(name, value)
        return featsift.Client()

    return start


def test_a_plugin_that_hangs_on_import_gives_an_error(embedded, hangs_on_import, monkeypatch, wine_csv):
    monkeypatch.setattr(errands, "PROMPT_SECONDS", 0.5)
    with embedded(hangs_on_import) as client, pytest.raises(FeatsiftError, match="a plugin may hang"):
        client.select(wine_csv, "class")


def test_the_time_limit_ends_a_plugin_that_has_fallen_silent(embedded, with_unruly, monkeypatch, wine_csv):
    with embedded(with_unruly) as client:
        client.wait(start_unruly(client, wine_csv))
        monkeypatch.setattr(attempt, "SILENT_SECONDS", 2)
        run = client.select(wine_csv, "class", selector="unruly", params={"steps": 0, "fault": "hang"}, time_limit=0.1)
    assert run.state == run_pb2.STATE_INTERRUPTED
    assert "time limit" in run.stop_reason


def test_neither_a_slow_reader_nor_an_abandoned_model_holds_up_other_predictions(start_server, with_unruly, rng):
    server = start_server(env=with_unruly, workers=1)
    frame = pd.DataFrame({"x": [*range(20)] * 5 + rng.random(100), "class": [*"abcdefghijklmnopqrst"] * 5})
    with connect(server) as client, grpc.insecure_channel(server.address) as channel:
        run, stuck = (client.select(frame, "class", selector="anova", k=1, model=each) for each in ("", "stuck"))
        many = client.upload(pd.DataFrame({"x": rng.random(200_000)}), name="many").id

        def predict(timeout, **request):
            request = output_pb2.PredictRequest(**request, format=output_pb2.FORMAT_ARROW)
            metadata = [("authorization", f"Bearer {server.token}")]
            return OutputServiceStub(channel).Predict(request, metadata=metadata, timeout=timeout)

        slow = predict(None, run=run.id, dataset=many, scores=True)
        next(slow)
        assert list(predict(20, run=run.id))
        with pytest.raises(grpc.RpcError):
            list(predict(1, run=stuck.id))
        assert list(predict(20, run=run.id))
        slow.cancel()


def test_a_worker_that_dies_is_noticed_and_its_children_end(start_server, with_unruly, wine_csv):
    server = start_server(env=with_unruly, workers=1)
    with connect(server) as client:
        run = start_unruly(client, wine_csv, steps=0, fault="fork")
        child = int(eventually(lambda: re.search(r"forked (\d+)", server.log.read_text()))[1])
        eventually(lambda: client.run(run).attempt > 1, 20)
        eventually(lambda: have_ended([child]), 20)


def test_a_server_stops_while_a_cancelled_run_waits_for_its_database(start_server, postgres, with_unruly, wine_csv):
    server = start_server(database_url=postgres.new_database(), env=with_unruly, workers=1)
    with connect(server) as client:
        run = start_unruly(client, wine_csv, steps=0, fault="hang")
        eventually(lambda: client.run(run).attempt)
    call(server, RunServiceStub, "CancelRun", CancelRunRequest(run=run.id))
    call(server, RunServiceStub, "GetRun", GetRunRequest(run=run.id))
    postgres.stop()
    try:
        assert server.stop() == 0
    finally:
        postgres.start()


def test_watching_from_beyond_the_last_event_is_refused(client, wine_csv, tmp_path):
    run = start_unruly(client, wine_csv, steps=2, until=str(tmp_path / "never"))
    with pytest.raises(InputError, match="no event 1000000"):
        next(client.watch(run, after=10**6))
    client.cancel(run)
