"""Servers and workers that die, hang or hog."""

import subprocess

import psutil
import pytest

from benchmarks.serving import FEATSIFT
from featsift.errors import FeatsiftError
from featsift_api.v1 import run_pb2
from tests.fixtures.calls import connect, eventually, have_ended, start_unruly, until_waiting


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_a_run_goes_on_from_its_checkpoint_when_a_server_is_back(
    start_server, new_database, with_unruly, wine_csv, tmp_path, how
):
    # A server that is asked to stop hands its runs back, and does not leave them to its long lease.
    server = start_server(database_url=new_database(), env=with_unruly, lease_seconds=2 if how == "kill" else 3600)
    with connect(server) as client:
        undisturbed = client.wait(start_unruly(client, wine_csv, steps=10))
        run = start_unruly(client, wine_csv, steps=10, until=str(tmp_path / "go"))
        watching, events = client.watch(run), []
        while not events or events[-1].progress.phase != "waiting":
            events.append(next(watching))
        workers = [each.pid for each in psutil.Process(server.pid).children()]
        getattr(server, how)()
        eventually(lambda: have_ended(workers))
        (tmp_path / "go").touch()
        server.start()
        events += watching
        assert events == list(client.watch(run))
        assert (events[-1].run.attempt, events[-1].run.features) == (2, undisturbed.features)
        assert [x for event in events for curve in event.curves for x in curve.x] == list(range(10))
        assert client.run(undisturbed).message == undisturbed.message


def test_a_plugin_that_exits_hangs_or_eats_memory_costs_only_its_own_run(start_server, with_unruly, wine_csv, tmp_path):
    with connect(start_server(env=with_unruly, workers=4, worker_memory=600)) as client:
        innocent = start_unruly(client, wine_csv, steps=2, until=str(tmp_path / "go"))
        exits, hangs, eats = (start_unruly(client, wine_csv, steps=0, fault=how) for how in ("exit", "hang", "eat"))
        with pytest.raises(FeatsiftError, match=r"lost 3 times.*exited with status 3"):
            client.wait(exits)
        with pytest.raises(FeatsiftError, match="more memory than a worker may"):
            client.wait(eats)
        assert client.cancel(hangs).state == run_pb2.STATE_CANCELLED
        (tmp_path / "go").touch()
        assert client.wait(innocent).attempt == 1


def test_the_run_of_a_killed_embedded_server_is_interrupted_and_can_be_resumed(
    start_server, with_unruly, wine_csv, tmp_path
):
    server = start_server(env=with_unruly)
    select = [FEATSIFT, "select", wine_csv, "--target", "class", "--selector", "unruly", "--set", "steps=10"]
    command = subprocess.Popen([*select, "--set", f"until={tmp_path / 'go'}"], env=server.env | {"TMPDIR": "/tmp"})
    with connect(server) as client:
        try:
            (run,) = eventually(client.runs)
            waiting = until_waiting(client, run)
        finally:
            command.kill()
            command.wait()
        interrupted = client.wait(run)
        assert (interrupted.state, interrupted.selected) == (run_pb2.STATE_INTERRUPTED, list(waiting.progress.best))
        (tmp_path / "go").touch()
        assert client.resume(run).features == client.wait(start_unruly(client, wine_csv, steps=10)).features


@pytest.mark.slow
def test_long_runs_do_not_starve_a_quick_one_and_the_queue_is_bounded(start_server, with_unruly, wine_csv, tmp_path):
    with connect(start_server(env=with_unruly, workers=1, max_queued=2)) as client:
        long = [start_unruly(client, wine_csv, steps=2, until=str(tmp_path / "go")) for _ in range(2)]
        for run in long:
            until_waiting(client, run)
        assert client.wait(start_unruly(client, wine_csv)).succeeded
        with pytest.raises(FeatsiftError, match="waiting already"):
            [start_unruly(client, wine_csv, steps=2, until=str(tmp_path / "go")) for _ in range(3)]
        (tmp_path / "go").touch()
        assert [client.wait(run).attempt for run in long] == [1, 2]


def test_two_servers_share_a_queue_and_either_can_watch_and_cancel(
    start_server, postgres, with_unruly, wine_csv, tmp_path
):
    url = postgres.new_database()
    servers = [start_server(tmp_path / home, database_url=url, env=with_unruly, workers=1) for home in "ab"]
    with connect(servers[0]) as first, connect(servers[1]) as second:
        # One server has room for two: its worker, and the one for quick runs.
        runs = [start_unruly(first, wine_csv, steps=2, until=str(tmp_path / "go")) for _ in range(3)]
        for run in runs:
            until_waiting(second, run)
        assert {second.cancel(run).state for run in runs} == {run_pb2.STATE_CANCELLED}
    assert all("attempt started" in server.log.read_text() for server in servers)
