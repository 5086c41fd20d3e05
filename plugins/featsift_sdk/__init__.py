"""All that a plugin author imports. Kernels add `featsift_sdk.jit`, and tests `featsift_sdk.testing`."""

from featsift_sdk.arrays import Bools, Floats, Ints
from featsift_sdk.context import Context
from featsift_sdk.errors import Refusal, Stopped
from featsift_sdk.folds import Fold, Folds
from featsift_sdk.hooks import hookimpl
from featsift_sdk.params import NoParams, PresetParams
from featsift_sdk.plugins import Accepts, Distance, Model, Predictor, Selector, Sensitivity
from featsift_sdk.problem import Previous, Problem
from featsift_sdk.selection import Notice, Reason, Selection, best_first
from featsift_sdk.target import Target
from featsift_sdk.threads import blocks, in_parallel, thread_count
from featsift_sdk.views import Binned, Binning, Extremes, View
from featsift_sdk.views.ranked import mean_ranks

__all__ = [
    "Accepts",
    "Binned",
    "Binning",
    "Bools",
    "Context",
    "Distance",
    "Extremes",
    "Floats",
    "Fold",
    "Folds",
    "Ints",
    "Model",
    "NoParams",
    "Notice",
    "Predictor",
    "PresetParams",
    "Previous",
    "Problem",
    "Reason",
    "Refusal",
    "Selection",
    "Selector",
    "Sensitivity",
    "Stopped",
    "Target",
    "View",
    "best_first",
    "blocks",
    "hookimpl",
    "in_parallel",
    "mean_ranks",
    "thread_count",
]
