"""How the quality of a selection is measured: the tables, their splits, and the score of a set of columns."""

import hashlib
import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from featsift_engine.outcome import Outcome
from featsift_engine.run import run
from featsift_engine.settings import Settings

# Defaults were tuned on the first half alone.
TUNING = "adult arcene coil20 credit_g gtzan ionosphere letter madelon prostate_ge sonar wdbc".split()  # noqa: SIM905
UNSEEN = (  # noqa: SIM905
    "arrhythmia colon horse_colic hypothyroid isolet lymphoma mushroom pcmac shuttle spambase turkish_music_emotion"
    " warppie10p"
).split()
MOST_ROWS = 6000
CACHE = Path(__file__).parent.parent / ".bench_cache"
METHOD = (
    f"A table (at most {MOST_ROWS:,} of its rows) is split by class: 65% to select and fit on, 35% to score. k is 10,"
    " or 20 from 200 columns up. The score is the mean balanced accuracy, in percent, of 5 nearest neighbours,"
    " logistic regression and extra trees on the selected columns, standardised. Peers and those models see a category"
    " as its codes, and a missing value as the training median."
)


@dataclass(frozen=True)
class Split:
    """Two parts of one table, whose last column is `target`."""

    train: pd.DataFrame
    test: pd.DataFrame

    @property
    def names(self) -> list[str]:
        return list(self.train.columns[:-1])

    @property
    def k(self) -> int:
        return min(20 if len(self.names) >= 200 else 10, len(self.names))

    @cached_property
    def encoded(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Training values and classes, then those for scoring: plain numbers, as the peers need them."""
        both = pd.concat([self.train, self.test])
        for name in both.select_dtypes(exclude="number"):
            both[name] = both[name].astype(object).astype("category").cat.codes.replace(-1, np.nan)
        values, classes = both[self.names].to_numpy(float), pd.factorize(both["target"], sort=True)[0]
        at = len(self.train)
        medians = pd.DataFrame(values[:at]).median().fillna(0).to_numpy()
        values = np.where(np.isnan(values), medians, values)
        return values[:at], classes[:at], values[at:], classes[at:]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join(part.tobytes() for part in self.encoded)).hexdigest()

    def select(self, **settings: Any) -> Outcome:
        """What featsift makes of the training rows, categories and gaps included."""
        return run(as_arrow(self.train), Settings(targets=["target"], task="classification", **settings))

    def score(self, columns: Sequence[str]) -> float:
        """In percent. No columns score what a constant guess does."""
        places = sorted(map(self.names.index, columns))
        return self.remember(f"score {places}", lambda: self._score(places))

    def remember(self, what: str, compute: Callable[[], Any]) -> Any:
        """Keep on disk a JSON value that depends on this split alone, such as a peer's picks."""
        path = CACHE / (hashlib.sha256(f"{self.fingerprint} {what}".encode()).hexdigest()[:32] + ".json")
        if not path.exists():
            text = json.dumps(compute())
            CACHE.mkdir(exist_ok=True)
            path.write_text(text)
        return json.loads(path.read_text())

    def _score(self, places: list[int]) -> float:
        values, classes, new_values, new_classes = self.encoded
        if not places:
            return 100 / len(np.unique(new_classes))
        scaler = StandardScaler().fit(values[:, places])
        values, new_values = scaler.transform(values[:, places]), scaler.transform(new_values[:, places])
        models = KNeighborsClassifier(5), LogisticRegression(max_iter=300), ExtraTreesClassifier(random_state=0)
        with warnings.catch_warnings(action="ignore"):
            guesses = [model.fit(values, classes).predict(new_values) for model in models]
            return 100 * float(np.mean([balanced_accuracy_score(new_classes, guess) for guess in guesses]))


def splits(table: pd.DataFrame, count: int) -> list[Split]:
    """The same ones every time; the first few of a larger count are those of a smaller."""
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    table = table[table.groupby("target", observed=True)["target"].transform("size") >= 2]
    parts = (train_test_split(table, train_size=0.65, stratify=table["target"], random_state=at) for at in range(count))
    return [Split(*pair) for pair in parts]


def as_arrow(table: pd.DataFrame) -> pa.Table:
    """As the reader stores a file: strings are categories."""
    categories = dict.fromkeys(table.select_dtypes(exclude="number"), "category")
    return pa.Table.from_pandas(table.astype(categories) if categories else table, preserve_index=False)
