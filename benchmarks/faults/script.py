"""All the scenarios on both databases."""

from collections.abc import Iterator

from benchmarks.faults import backends, full_disk, kills, load
from benchmarks.harness import Table

HEADERS = {
    "SIGKILLs of two servers and their workers under four clients. Nothing was lost, doubled or stuck, no stream had "
    "a gap, and each result equals an undisturbed server's.": [
        "kills", "Postgres crashes", "runs", "runs retried", "periods"
    ],
    "20 clients submit small runs, and ten watchers follow each run. No call failed and no stream had a gap. Memory "
    "is the server's plus its largest worker's, around the second of two such rounds.": [
        "runs", "runs a second", "GetRun median (ms)", "GetRun 99% (ms)", "MB before", "MB after"
    ],
    "One small run (200 × 12) through a warm server, from the client's call to the last event.": [
        "server (ms)", "in-process (ms)", "added (ms)"
    ],
    "Commands that start together, each with a server of its own, on one new database.": ["succeeded"],
    "An upload that fills the disk. Earlier data stayed whole, and the upload passed once there was room.": ["error"],
}  # fmt: skip


def tables(*, short: bool) -> Iterator[Table]:
    rows = [
        [
            kills.survive(backend, 8 if short else 50),
            load.crowd(backend, 60 if short else 1000),
            load.overhead(backend, 5 if short else 50),
            load.stampede(backend, 16),
            full_disk.overflow(backend) if full_disk.CAN_MOUNT else [backend.name, "not tried: it takes root on Linux"],
        ]
        for backend in backends()
    ]
    for (caption, header), each in zip(HEADERS.items(), zip(*rows, strict=True), strict=True):
        yield Table(caption, ["database", *header], each)
