"""The built-in models: three of different kinds, and their blend."""

from collections.abc import Sequence
from typing import Any

from featsift_sdk import Model, hookimpl
from featsift_selectors.models.blend import Blend
from featsift_selectors.models.forest import Forest
from featsift_selectors.models.knn import Neighbours
from featsift_selectors.models.linear import Linear


@hookimpl
def featsift_models() -> Sequence[Model[Any]]:
    return [Blend(), Linear(), Forest(), Neighbours()]
