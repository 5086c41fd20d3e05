"""The columns that each peer picks on a split's training rows. The picks are kept on disk."""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

RSCRIPT = Path(__file__).parent.parent / ".venv-r" / "bin" / "Rscript"
JMI = """
given <- commandArgs(TRUE); rows <- as.integer(given[2])
table <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), nrow=rows)
cat(praznik::JMI(as.data.frame(table[, -1]), factor(table[, 1]), k=as.integer(given[3]), threads=1)$selection - 1)
"""


def top(scores, k):
    return np.argsort(-np.nan_to_num(scores), kind="stable")[:k]


def anova(values, classes, k):
    return top(f_classif(values, classes)[0], k)


def forest(values, classes, k):
    return top(RandomForestClassifier(random_state=0).fit(values, classes).feature_importances_, k)


def rfe(values, classes, k):
    eliminator = RFE(LogisticRegression(max_iter=300), n_features_to_select=k, step=0.1)
    return eliminator.fit(scale(values), classes).get_support(indices=True)


def mrmr(values, classes, k):
    """Its default F statistic and correlation, handed in for all columns at once: its own loops take minutes."""
    from mrmr import mrmr_classif

    standard = scale(values)
    return mrmr_classif(
        pd.DataFrame(values),
        pd.Series(classes),
        k,
        relevance=lambda X, y: pd.Series(f_classif(X, y)[0]).fillna(0.0),
        redundancy=lambda target_column, features, X: pd.Series(
            standard[:, target_column] @ standard[:, features] / len(values), features
        ),
        show_progress=False,
    )


def jmi(values, classes, k):
    with tempfile.NamedTemporaryFile() as file:
        np.column_stack([classes, values]).T.tofile(file.name)
        return subprocess.check_output([RSCRIPT, "-e", JMI, file.name, str(len(values)), str(k)], text=True).split()


def relieff(values, classes, k):
    from fast_select import ReliefF

    relief = ReliefF(n_features_to_select=k, n_neighbors=10, backend="cpu", n_jobs=1)
    return top(relief.fit(values, classes).feature_importances_, k)


PEERS = {"ANOVA F": anova, "forest": forest, "RFE": rfe, "mRMR": mrmr, "JMI": jmi, "ReliefF": relieff}


def peer_picks(split, peer):
    def pick():
        with warnings.catch_warnings(action="ignore"):
            return [split.names[int(column)] for column in PEERS[peer](*split.encoded[:2], split.k)]

    return split.remember(f"picks of {peer}", pick)
