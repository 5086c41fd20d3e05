"""Speed of `compare` on a Dask cluster.

Wall seconds for the usual selectors on a generated table of 2,000 × 60, with k = 10, on a loopback cluster of
one-thread worker processes. Each cluster first runs a small table, so that its workers have loaded the kernels. Dask's
eager trimming of memory is turned off, as the page on evaluation advises. Only the folds go to the cluster: the winner
then selects on the whole table where the run is, on all its cores, which takes as long with any number of workers.
"""

import os
import signal
from unittest.mock import patch

import dask
from distributed import Client, LocalCluster

from benchmarks.harness import Table, seconds
from benchmarks.suites.auto_speed import generated_table
from featsift_engine.monitor import Monitor
from featsift_engine.run import run as run_engine
from featsift_engine.settings import Settings


class Killer(Monitor):
    """Kills a process when the race is a third done."""

    def __init__(self, victim):
        self.victims = [victim]

    def show(self, progress):
        if self.victims and progress.fraction > 0.25:
            os.kill(self.victims.pop(), signal.SIGKILL)


def compare(table, folds, address="", monitor=None):
    """The seconds that it took, and all of the outcome but its times."""
    outcomes, settings = [], Settings(targets=["target"], k=10, compare=True, folds=folds)
    with patch.dict(os.environ, FEATSIFT_DASK=address):
        taken = seconds(lambda: outcomes.append(run_engine(table, settings, monitor)))
    result = outcomes[0].result
    board = [vars(standing) | {"seconds": 0} for standing in result.leaderboard]
    return taken, (result.selected, result.evaluation, board, outcomes[0].features)


def lines(folds):
    small, table = generated_table(200, 30), generated_table(2000, 60)
    compare(small, folds)
    timed = {"no cluster": compare(table, folds)}
    for workers in (1, 2):
        with dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}):
            cluster = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        with cluster, Client(cluster, set_as_default=False) as client:
            compare(small, folds, cluster.scheduler_address)
            timed[f"workers: {workers}"] = compare(table, folds, cluster.scheduler_address)
            if workers == 2:
                killer = Killer(min(client.run(os.getpid).values()))
                timed["workers: 2, one killed midway"] = compare(table, folds, cluster.scheduler_address, killer)
    local, one = timed["no cluster"][1], timed["workers: 1"][0]
    return [(folds, where, took, one / took, "yes" if got == local else "no") for where, (took, got) in timed.items()]


def run(data):
    header = ["folds", "where", "seconds", "times faster than one worker", "same result"]
    yield Table("By where it runs.", header, [*lines(4), *lines(6)])
