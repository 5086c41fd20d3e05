"""Starting up.

Median seconds of a whole `featsift select` on wine, with a server of its own, beside a script that reads the file with
pandas and runs `SelectKBest`. A first run has a new home and no compiled kernels.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import Table, in_turn
from benchmarks.usage import command

WINE = Path(__file__).parents[2] / "examples" / "wine.csv"
SCRIPT = f"""
import pandas
from sklearn.feature_selection import SelectKBest
frame = pandas.read_csv({str(WINE)!r})
target = frame.pop("class")
print(SelectKBest(k=5).fit(frame, target).get_feature_names_out())
"""


def select(selector, folder):
    command(
        f"{folder}/home", "select", WINE, "--target=class", "--selector", selector, NUMBA_CACHE_DIR=f"{folder}/kernels"
    )


def first(selector):
    with tempfile.TemporaryDirectory() as folder:
        select(selector, folder)


def timed(selector):
    with tempfile.TemporaryDirectory() as folder:
        script = partial(subprocess.run, [sys.executable, "-c", SCRIPT], check=True, stdout=subprocess.DEVNULL)
        warm, peer = in_turn(partial(select, selector, folder), script, repeats=9)
    (cold,) = in_turn(partial(first, selector), repeats=3, warm_up=False)
    return [selector, warm, peer, warm / peer, cold, cold / warm]


def run(data):
    header = ["selector", "warm", "script", "warm ÷ script", "first", "first ÷ warm"]
    yield Table("One command.", header, [timed("mi-entropy"), timed("auto")])
