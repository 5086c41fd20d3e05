"""Speed and memory of `ga`.

Both sides score the same random subsets of a generated table, on one thread. The plain side is the same fitness, with
shared ranks for ties, written with SciPy's `cdist` and NumPy's `argsort`. Memory is the peak of a fresh process that
reads a table and searches it with every default.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy.spatial.distance import cdist

from benchmarks.harness import Table, generated, in_turn, real_tables
from benchmarks.protocol import as_arrow
from featsift_engine.context import RunContext
from featsift_sdk import Problem, Target
from featsift_selectors.ga.chromosome import FULL_WEIGHT, Chromosome
from featsift_selectors.ga.fitness import Fitness
from featsift_selectors.ga.params import Params
from featsift_selectors.ga.scaling import standardised

SUBSETS = 3
CASES = [
    *[(2000, 20, "default", distance) for distance in ("euclidean", "manhattan", "cosine")],
    *[(2000, 20, "classic", distance) for distance in ("euclidean", "cosine")],
    (500, 10, "default", "euclidean"),
]
SEARCH = """
import sys, time
import pyarrow.parquet as pq
from featsift_engine.run import run
from featsift_engine.settings import Settings
table, start = pq.read_table(sys.argv[1]), time.perf_counter()
run(table, Settings(targets=["target"], selector="ga"))
print(time.perf_counter() - start)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def plain_fitness(values, classes, distance, params):
    distances = cdist(values, values, distance.replace("manhattan", "cityblock"))
    np.fill_diagonal(distances, np.inf)
    sizes = np.bincount(classes)[classes]
    depths = np.minimum(sizes - 1, params.depth or len(classes))
    scores = np.empty(len(classes))
    for query, (order, depth) in enumerate(zip(np.argsort(distances, axis=1), depths, strict=True)):
        ordered = distances[query, order]
        reach = np.searchsorted(ordered, ordered[depth - 1], "right")
        ties = np.searchsorted(ordered, ordered[:reach])
        weights = np.bincount(ties, np.maximum(depth - np.arange(reach), 0))[ties] / np.bincount(ties)[ties]
        scores[query] = weights[classes[order[:reach]] == classes[query]].sum() / (depth * (depth + 1) / 2)
    return np.average(scores, weights=1 / sizes if params.balance else None)


def race(rows, size, preset, distance):
    values, classes = generated(rows, 100)
    params, rng = Params(preset=preset, distances=[distance]), np.random.default_rng(0)
    problem = Problem(list(map(str, range(100))), values, np.zeros(100, int), (Target("y", classes, (0, 1)),))
    prepared = standardised(problem).astype(float) if params.standardise else values
    subsets = [rng.choice(100, size, replace=False).tolist() for _ in range(SUBSETS)]
    chromosomes = [Chromosome.of(distance, dict.fromkeys(subset, FULL_WEIGHT)) for subset in subsets]

    def ours():
        return [scored.fitness for scored in Fitness(problem, params, RunContext()).score(chromosomes)]

    def plain():
        return [plain_fitness(prepared[:, subset], classes, distance, params) for subset in subsets]

    with patch.dict(os.environ, FEATSIFT_THREADS="1"):
        np.testing.assert_allclose(ours(), plain(), atol=1e-4)
        our_time, plain_time = in_turn(ours, plain, repeats=3, warm_up=False)
    return f"{rows:,} × {size}", preset, distance, SUBSETS / our_time, SUBSETS / plain_time, plain_time / our_time


def whole_search(name, table):
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(as_arrow(table), path := Path(folder) / "table.parquet")
        command = [sys.executable, "-c", SEARCH, path]
        # The first run compiles whatever is not compiled yet.
        outputs = [subprocess.run(command, check=True, capture_output=True).stdout for _ in range(2)]
    seconds, kibibytes = map(float, outputs[-1].split())
    return name, f"{len(table):,} × {table.shape[1] - 1}", seconds, kibibytes / 1024


def run(data):
    header = ["rows × columns chosen", "preset", "distance", "ga", "cdist and argsort", "ratio"]
    yield Table("Subsets scored a second.", header, [race(*case) for case in CASES])
    values, classes = generated(50_000, 30)
    tables = {"generated": pd.DataFrame(values).add_prefix("x").assign(target=classes)}
    tables = real_tables(data, ["adult", "gtzan", "turkish_music_emotion"]) if data else tables
    rows = [whole_search(name, table) for name, table in tables.items()]
    yield Table("A whole search without k.", ["table", "shape", "seconds", "peak MiB"], rows)
