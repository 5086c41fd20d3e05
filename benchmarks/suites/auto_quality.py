"""Quality of `auto`.

Held-out scores beside six peers, each the mean of four splits. The peers are scikit-learn's ANOVA F, random forest
importance (100 trees) and RFE (logistic regression, step 0.1), mrmr-selection, praznik's JMI and fast-select's ReliefF.
The best peer is the one with the highest mean over the tables shown. Defaults were tuned on the first half alone.
"""

import numpy as np

from benchmarks.harness import Table, real_tables
from benchmarks.peer_picks import PEERS, peer_picks
from benchmarks.protocol import METHOD, TUNING, UNSEEN, splits

SPLITS = 4


def scores_on(split):
    ours = [split.select(k=k).result.selected for k in (split.k, split.k // 2)]
    return [split.score(picks) for picks in (*(peer_picks(split, peer) for peer in PEERS), *ours)]


def table_of(caption, frames):
    scores = {name: np.mean([scores_on(split) for split in splits(frame, SPLITS)], axis=0) for name, frame in frames}
    scores["mean"] = np.mean(list(scores.values()), axis=0)
    best = int(scores["mean"][: len(PEERS)].argmax())
    rows = [
        (name, *(f"{score:.1f}" for score in row), *(f"{score - row[best]:+.2f}" for score in row[-2:]))
        for name, row in scores.items()
    ]
    peer = list(PEERS)[best]
    return Table(caption, ["table", *PEERS, "auto", "auto, k/2", f"auto − {peer}", f"auto, k/2 − {peer}"], rows)


def run(data):
    if data is None:
        yield table_of(f"{METHOD} These are scikit-learn's tables.", real_tables(None, []).items())
        return
    yield table_of(f"{METHOD} The tables that were tuned on:", real_tables(data, TUNING).items())
    yield table_of("The tables that were not:", real_tables(data, UNSEEN).items())
