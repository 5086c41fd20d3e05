"""Every selector on every shape.

Defaults, with k = 6, from a pandas frame; one warm run each. A cell reads "usual size → ten times it". The usual sizes
are: tiny, 60 × 8; wide, 150 × 3,000; tall, 40,000 × 20; categories (five of 2,000 levels), 5,000 × 30; a third missing,
100 classes and numeric target, 3,000 × 60; sparse 0/1, 2,000 × 400. Wide grows in columns, the others in rows.
"""

import tempfile
import warnings
from functools import partial

import featsift
from benchmarks import shapes
from benchmarks.harness import Table, seconds
from benchmarks.serving import served
from benchmarks.usage import command, growth, usage
from featsift.sklearn import Selector
from featsift_engine.registry import installed

K = 6


def fit(selector, frame):
    with warnings.catch_warnings(action="ignore"):
        Selector(selector, K).fit(frame.iloc[:, :-1], frame["y"])


def run(data):
    names = sorted(installed().entries["selector"])
    times, memory, client_adds, command_adds = ({name: [name] for name in names} for _ in range(4))
    with (
        served() as server,
        featsift.Client(server.address, server.token) as client,
        tempfile.TemporaryDirectory() as home,
    ):
        for _, small, large in shapes.both_sizes():
            large.to_parquet(path := f"{home}/table.parquet")
            stored = f"@{client.upload(large).id}"
            for name in names:
                fit(name, small.iloc[:400, -20:] if name == "auto" else small)  # so that its kernels are loaded
                client.select(small.iloc[:400, -20:], "y", selector=name, k=K, progress=False)
                usual, tenfold = (usage(partial(fit, name, frame), added=True) for frame in (small, large))
                times[name].append(growth(usual.seconds, tenfold.seconds))
                memory[name].append(growth(usual.megabytes, tenfold.megabytes))
                took = seconds(partial(client.select, stored, "y", selector=name, k=K, progress=False))
                client_adds[name].append(f"{took - tenfold.seconds:+.2f} ({took / tenfold.seconds:.2f}×)")
                took = seconds(partial(command, home, "select", path, "--target=y", f"--selector={name}", "-k", K))
                command_adds[name].append(f"{took - tenfold.seconds:+.1f}")
    header = ["selector", *shapes.SIZES]
    yield Table("Seconds in scikit-learn.", header, list(times.values()))
    yield Table("Megabytes that the fit adds at its peak, sampled every 5 ms.", header, list(memory.values()))
    caption = "Seconds that a warm server adds at the larger size, from the Python client, on a stored dataset"
    yield Table(f"{caption}. It also looks for leaks, and stores every reason.", header, list(client_adds.values()))
    caption = "Seconds that the command line adds at the larger size, starting its own server, from a Parquet file."
    yield Table(caption, header, list(command_adds.values()))
