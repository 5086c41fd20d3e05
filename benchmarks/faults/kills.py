"""Killing servers, workers and Postgres while clients work, then comparing with a server that was left alone."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count, takewhile

import psutil

from benchmarks.faults import Backend, assert_whole, connect, small_table
from benchmarks.serving import Served, served

CLIENTS = 4
LONGEST_SECONDS = 900


def job(number: int) -> dict:
    """Searches, which checkpoint, take turns with the periods of one series for each client."""
    if number // CLIENTS % 2:
        return {"data": small_table(number), "series": f"series {number % CLIENTS}", "period": str(number), "k": 4}
    return {"data": small_table(number, 300, 30), "selector": "ga", "k": 5, "params": {"patience": 100}}


def survive(backend: Backend, kills: int, seed: int = 0) -> list:
    options = {"database_url": backend.new_database(), "lease_seconds": 2, "workers": 1}
    with ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as threads:
        servers = [stack.enter_context(served(**options)) for _ in range(2)]
        clients = [stack.enter_context(connect(servers[index % 2])) for index in range(CLIENTS)]
        watchdog = threading.Timer(LONGEST_SECONDS, lambda: [client.close() for client in clients])
        watchdog.start()
        stack.callback(watchdog.cancel)
        enough = threading.Event()
        for client in clients:
            client.select(target="y", **job(0), progress=False)
        working = [threads.submit(_work, client, first, enough) for first, client in enumerate(clients)]
        try:
            restarts = _wreak(servers, backend, kills, random.Random(seed))
        finally:
            enough.set()
        done = dict(sorted(pair for each in working for pair in each.result()))
        stored, series = clients[0].runs(), _histories(clients[0])
        assert len(stored) == len(done) + CLIENTS, "a run was lost or doubled"
        assert all(run.succeeded for run in stored), "a run is stuck or has failed"
        assert len(clients[0].datasets()) == len(done), "a dataset was lost or doubled"
        for run in done.values():
            assert clients[0].run(run).message == run.message, "a stored run has changed"
    with served() as calm, connect(calm) as client:
        for number, run in done.items():
            undisturbed = client.select(target="y", **job(number), progress=False)
            assert (run.result, run.features) == (undisturbed.result, undisturbed.features), f"job {number} differs"
        assert series == _histories(client), "a period was lost or doubled"
    retried = sum(run.attempt > 1 for run in done.values())
    return [backend.name, kills, restarts, len(done), retried, sum(map(len, series.values()))]


def _work(client, first: int, enough: threading.Event) -> list:
    done = []
    for number in takewhile(lambda _: not enough.is_set(), count(first, CLIENTS)):
        events = []
        done.append((number, client.select(target="y", **job(number), on_event=events.append)))
        assert_whole(events)
    return done


def _wreak(servers: list[Served], backend: Backend, kills: int, rng: random.Random) -> int:
    restarts = 0
    for number in range(kills):
        time.sleep(rng.uniform(0.3, 2.0))
        server = rng.choice(servers)
        workers = [each for each in psutil.Process(server.pid).children() if each.status() != psutil.STATUS_ZOMBIE]
        if workers and rng.random() < 0.5:
            with suppress(psutil.NoSuchProcess):
                rng.choice(workers).kill()
        else:
            server.kill()
            server.start()
        if backend.postgres and number % 10 == 2:
            backend.postgres.stop("immediate")
            backend.postgres.start()
            restarts += 1
    return restarts


def _histories(client) -> dict:
    return {
        series.name: [(period.label, list(period.selected)) for period in client.periods(series.name)]
        for series in client.all_series()
    }
