"""Many clients at once, many runs in a row, and many commands on one new home."""

import asyncio
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import numpy as np
import psutil

from benchmarks.faults import Backend, assert_whole, connect, small_table
from benchmarks.harness import in_turn
from benchmarks.serving import FEATSIFT, Served, served
from featsift_api.v1 import run_pb2
from featsift_api.v1 import run_service_pb2 as api
from featsift_api.v1.run_service_pb2_grpc import RunServiceStub
from featsift_engine.run import run as run_in_process
from featsift_engine.settings import Settings

WINE = Path(__file__).parents[2] / "examples" / "wine.csv"
SMALL = {"targets": ["y"], "selector": "mi-entropy", "k": 4}
SUBMITTERS, WATCHERS_A_RUN = 20, 10


def crowd(backend: Backend, runs: int) -> list:
    """Each submitter waits for its run's ten watchers, and then submits the next."""
    with served(database_url=backend.new_database()) as server, connect(server) as client:
        first = client.select(small_table(0), "y", selector="mi-entropy", progress=False)
        rounds = runs // SUBMITTERS
        asyncio.run(_crowd(server, first, rounds))  # fills the caches, so that what grows afterwards is a leak
        before, start = _megabytes(server), time.perf_counter()
        waits = asyncio.run(_crowd(server, first, rounds))
        seconds, after = time.perf_counter() - start, _megabytes(server)
    return [backend.name, runs, runs / seconds, *np.percentile(waits, [50, 99]) * 1000, before, after]


def overhead(backend: Backend, repeats: int) -> list:
    table = small_table(0)
    with served(database_url=backend.new_database()) as server, connect(server) as client:
        stored = f"@{client.upload(table).id}"
        remote, local = in_turn(
            lambda: client.select(stored, "y", selector="mi-entropy", k=4, progress=False),
            lambda: run_in_process(table, Settings(**SMALL)),
            repeats=repeats,
        )
    return [backend.name, remote * 1000, local * 1000, (remote - local) * 1000]


def stampede(backend: Backend, commands: int) -> list:
    with TemporaryDirectory() as folder:
        url = backend.new_database() if backend.postgres else ""
        env = os.environ | {"FEATSIFT_HOME": f"{folder}/home", "FEATSIFT_DATABASE_URL": url, "FEATSIFT_SERVER": ""}
        command = [FEATSIFT, "select", WINE, "--target", "class", "--selector", "mi-entropy"]
        quietly = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        started = [subprocess.Popen(command, **quietly) for _ in range(commands)]
        said = [process.communicate(timeout=600)[1] for process in started]
    failed = [words for process, words in zip(started, said, strict=True) if process.returncode]
    assert not failed, failed[0]
    return [backend.name, commands]


async def _crowd(server: Served, first, rounds: int) -> list[float]:
    """How long each GetRun took meanwhile."""
    options, waits = {"metadata": [("authorization", f"Bearer {server.token}")], "timeout": 600}, []

    async def watch(stub: RunServiceStub, run: str) -> None:
        events = [answer.event async for answer in stub.WatchRun(api.WatchRunRequest(run=run), **options)]
        assert_whole(events)
        assert events[-1].state == run_pb2.STATE_SUCCEEDED

    async def submit() -> None:
        async with _own_connection(server) as channel:
            stub = RunServiceStub(channel)
            for _ in range(rounds):
                created = await stub.CreateRun(
                    api.CreateRunRequest(dataset=first.dataset_id, settings=SMALL), **options
                )
                await asyncio.gather(*(watch(stub, created.run.id) for _ in range(WATCHERS_A_RUN)))

    submitting = asyncio.gather(*(submit() for _ in range(SUBMITTERS)))
    async with _own_connection(server) as channel:
        stub = RunServiceStub(channel)
        while not submitting.done():
            start = time.perf_counter()
            await stub.GetRun(api.GetRunRequest(run=first.id), **options)
            waits.append(time.perf_counter() - start)
            await asyncio.sleep(0.02)
    await submitting
    return waits


def _own_connection(server: Served) -> grpc.aio.Channel:
    return grpc.aio.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)])


def _megabytes(server: Served) -> str:
    process = psutil.Process(server.pid)
    largest = max(worker.memory_info().rss for worker in process.children())
    return f"{process.memory_info().rss / 1e6:.0f} + {largest / 1e6:.0f}"
