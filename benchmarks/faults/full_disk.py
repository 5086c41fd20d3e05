"""Filling the database's disk: a small file system in memory, which it takes root on Linux to mount."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import featsift
from benchmarks.faults import Backend, connect, small_table
from benchmarks.serving import served

CAN_MOUNT = sys.platform == "linux" and os.geteuid() == 0


def overflow(backend: Backend) -> list:
    with _small_disk(backend) as (url, grow), served(database_url=url) as server, connect(server) as client:
        earlier = client.select(small_table(0), "y", selector="mi-entropy", progress=False)
        try:
            client.upload(small_table(1, rows=300_000))
        except featsift.FeatsiftError as error:
            reason, message = error.reason, error.message
        else:
            raise AssertionError("the disk never filled")
        assert reason == "DISK_FULL", message
        assert client.run(earlier).message == earlier.message, "an earlier run has changed"
        assert client.transform(earlier).equals(small_table(0).select([*earlier.selected, "y"])), "earlier rows changed"
        assert len(client.datasets()) == 1, "the refused upload is listed"
        grow()
        assert client.select(small_table(1, rows=300_000), "y", selector="mi-entropy", progress=False).succeeded
    return [backend.name, reason]


@contextmanager
def _small_disk(backend: Backend) -> Iterator[tuple]:
    """A database's URL on it, and a function that makes room."""
    with TemporaryDirectory() as folder:

        def mount(options: str) -> None:
            subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)

        mount("size=20m,mode=700")
        try:
            if backend.postgres:
                shutil.chown(folder, backend.postgres.folder.owner())
                backend.postgres.execute(f"CREATE TABLESPACE small LOCATION '{folder}'")
                url = backend.postgres.new_database("--tablespace=small")
            else:
                url = f"sqlite:///{Path(folder, 'featsift.db')}"
            yield url, lambda: mount("remount,size=200m")
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
