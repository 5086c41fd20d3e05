"""Memory on large tables, and compiling.

`Selector(selector, k=50).fit` with its defaults, on a float64 table of noise and ten columns that set the class. The
peak is the process's most resident memory during the fit, less what it held before the table was made, as a multiple
of the table's size: 1 is the table itself. It needs Linux. Each table gets a new process, after another has filled
Numba's cache, and the last column counts what that new process compiled. Without k, folds choose the size, and `auto`
also fits its model on all columns.
"""

import json
import re
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from numba.core.event import install_recorder

from benchmarks.harness import Table, seconds
from benchmarks.usage import return_free_memory
from featsift.sklearn import Selector

SHAPES = (200, 100_000), (1_000_000, 100)
SELECTORS = "mi", "mrmr", "jmi", "cmim", "relieff", "multisurf", "anova", "importance"
UNSIZED = "jmi", "relieff", "auto"


def table(rows, columns):
    values = np.random.default_rng(0).random((rows, columns))
    return values, values[:, :10].sum(axis=1) > 5


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def warm_up():
    values, classes = table(1000, 600)
    for selector in SELECTORS:
        Selector(selector, 3).fit(values, classes)
    for selector in UNSIZED:
        Selector(selector).fit(values, classes)


def measure(rows, columns):
    with install_recorder("numba:compile") as compiled:
        warm_up()
        return_free_memory()
        before = resident("VmRSS")
        values, classes = table(rows, columns)
        for selector, k in [*((selector, 50) for selector in SELECTORS), *((selector, None) for selector in UNSIZED)]:
            return_free_memory()
            Path("/proc/self/clear_refs").write_text("5")  # starts this process's peak afresh
            taken = seconds(partial(Selector(selector, k).fit, values, classes))
            kernels = sum(event.is_start for _, event in compiled.buffer)
            name = selector if k else f"{selector}, without k"
            yield [f"{rows:,} × {columns:,}", name, taken, (resident("VmHWM") - before) / values.nbytes, kernels]


def run(data):
    warm_up()
    outputs = [subprocess.check_output([sys.executable, "-m", __name__, *map(str, shape)]) for shape in SHAPES]
    lines = [line for output in outputs for line in json.loads(output)]
    yield Table("One fit each.", ["table", "selector", "seconds", "peak, × the table", "kernels compiled"], lines)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # 200 rows are too few to find the signal
    print(json.dumps(list(measure(*map(int, sys.argv[1:])))))
