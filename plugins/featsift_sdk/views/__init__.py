"""The ways in which a Problem prepares its values, so that no selector does it itself."""

from featsift_sdk.views.binned import Binned, Binning, cut
from featsift_sdk.views.extremes import Extremes
from featsift_sdk.views.ranked import rank
from featsift_sdk.views.scaled import impute, standardise
from featsift_sdk.views.view import View

__all__ = ["Binned", "Binning", "Extremes", "View", "cut", "impute", "rank", "standardise"]
