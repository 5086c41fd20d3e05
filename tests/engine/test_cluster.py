"""Races on a Dask cluster of two worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import time

import pytest

from featsift_sdk import Refusal, Stopped
from tests.fixtures.races import Recorder, answer_for, essence, planted

pytestmark = pytest.mark.slow

COMPARE = {"compare": True, "contestants": ["ga", "jmi", "mi-entropy"]}
ENDLESS = {"compare": True, "contestants": ["ga", "mi"], "params": {"ga": {"generations": 10**8, "patience": 10**8}}}


@pytest.fixture(scope="module")
def cluster():
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def busy(cluster):
    return sum(cluster.run(lambda dask_worker: dask_worker.state.executing_count).values())


@pytest.mark.parametrize("settings", [COMPARE, {}, {"selector": "jmi", "evaluate": True}])
def test_the_result_is_the_local_one(cluster, settings):
    before = sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values())
    remote = answer_for(planted(), cluster=cluster.scheduler.address, **settings)
    assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= before + 10
    assert essence(remote) == essence(answer_for(planted(), **settings))


def test_progress_streams_and_a_cancel_frees_the_workers(cluster):
    monitor = Recorder(stop_when=lambda progress: progress.phase == "searching")
    with pytest.raises(Stopped):
        answer_for(planted(), cluster=cluster.scheduler.address, monitor=monitor, **ENDLESS)
    assert monitor.seen[-1].scope.endswith("/ga")
    while busy(cluster):  # a search that went on would hit the test's time limit
        time.sleep(0.05)


def test_a_lost_worker_changes_nothing(cluster):
    victims = list(cluster.run(os.getpid).values())[:1]

    def kill_one(progress):
        if victims and progress.leaderboard:
            os.kill(victims.pop(), signal.SIGKILL)

    remote = answer_for(planted(), cluster=cluster.scheduler.address, monitor=Recorder(kill_one), **COMPARE)
    assert not victims
    assert essence(remote) == essence(answer_for(planted(), **COMPARE))


def test_a_refusal_on_a_worker_reaches_the_user(cluster):
    with pytest.raises(Refusal, match="needs probabilities"):
        answer_for(planted(), cluster=cluster.scheduler.address, score="neg_log_loss", model="scale-bound", **COMPARE)


def test_a_local_run_never_imports_dask():
    code = (
        "import sys; from tests.fixtures.races import *; answer_for(planted(), selector='mi', evaluate=True);"
        "assert not {'dask', 'distributed'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
