"""Speed of `mi`, `mrmr`, `jmi` and `cmim`.

Median milliseconds for k = 50 on `make_classification` tables, on two threads, binning included. featsift runs through
`Selector(...).fit`: "classic" is `preset=classic` without screening, and "defaults" has screening, quantile bins and
the correction for chance. praznik is handed a finished data frame; a caller who holds a matrix also pays for
`as.data.frame`, which the last column adds. Before it is timed, praznik is given featsift's codes and must pick the
same columns in the same order, or else part from featsift only at an exact tie (of the 100,000-row tables, the first).
"""

from functools import partial

import numpy as np

from benchmarks.harness import Table, in_turn
from benchmarks.peers.praznik import METHODS, praznik
from benchmarks.peers.races import THREADS, fitting, pause, racing, reading, variants
from featsift_sdk import Extremes
from featsift_sdk.views import cut
from featsift_selectors.information.partition import Partition
from featsift_selectors.information.tables import Tables

SHAPES = (2000, 500), (200, 10_000), (100_000, 200)
K = 50


def binned(values, binning="uniform"):
    return cut(values, np.zeros(values.shape[1], np.intp), Extremes.of(values), 10, binning)


def check_agreement(peer, values, classes):
    peer.load(binned(values).codes.T, classes, as_codes=True)
    for selector in METHODS:
        picks, scores = peer.select(selector, K, THREADS)
        ours = fitting(selector, values, classes, K, classic=True)()
        # The criteria must be equal up to and at the first difference, which is then a tie.
        stop = 1 + np.append(np.flatnonzero(picks != ours.selected_[: len(picks)]), len(picks) - 1)[0]
        np.testing.assert_allclose(ours.step_scores_[:stop], scores[:stop], atol=1e-10, err_msg=selector)


def distances_from_reading(values):
    codes = binned(values)
    partition = Partition.of(codes.codes[0], 10)
    planes, plain = (Tables(codes, None, passes) for passes in (K, 0))
    steps = {
        "extremes and uniform bins": (lambda: binned(values), values),
        "extremes and quantile bins": (lambda: binned(values, "quantile"), values),
        "one pick, by bit planes": (lambda: planes.against(partition), codes.codes),
        "one pick, row by row": (lambda: plain.against(partition), codes.codes),
    }
    for name, (work, given) in steps.items():
        ours, read = in_turn(work, reading(given))
        yield name, 1e3 * ours, 1e3 * read, ours / read


def run(data):
    usual, others, kernels = [], [], []
    with racing(), praznik() as peer:
        for rows, columns in SHAPES:
            shape, is_small = f"{rows:,} × {columns:,}", rows < 10_000
            for variant, values, classes in variants(rows, columns):
                if is_small or variant == "float64":
                    check_agreement(peer, values, classes)
                peer.load(values, classes)
                ratios = []
                for selector in METHODS:
                    theirs = partial(peer.select, selector, K, THREADS)
                    classic, default = (fitting(selector, values, classes, K, each) for each in (True, False))
                    if variant == "float64":
                        times = in_turn(theirs, pause, classic, default, peer.make_frame, repeats=5 if is_small else 3)
                        slow, _, fast, full, frame = (1e3 * each for each in times)
                        usual.append(
                            [shape, selector, slow, fast, slow / fast, full, slow / full, (slow + frame) / fast]
                        )
                    else:
                        slow, _, fast = in_turn(theirs, pause, classic, repeats=3 if is_small else 1, warm_up=is_small)
                        ratios.append(slow / fast)
                if variant == "float64":
                    kernels += [[shape, *line] for line in distances_from_reading(values)]
                else:
                    others.append([shape, variant, *ratios])
    header = ["table", "selector", "praznik", "classic", "× faster", "defaults", "× faster", "classic, × from a matrix"]
    yield Table("Two classes, float64, row-major.", header, usual)
    yield Table("Other tables: how many times faster classic is.", ["table", "variant", *METHODS], others)
    header = ["table", "step", "ms", "ms to read its input", "× reading"]
    yield Table("Each step beside one pass over its input: the table, or a byte a cell.", header, kernels)
