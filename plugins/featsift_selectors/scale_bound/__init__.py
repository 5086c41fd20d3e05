"""`scale-bound`: learn a floor for each column's scale. It is a selector and a model."""

from featsift_sdk import hookimpl
from featsift_selectors.scale_bound.classifier import ScaleBoundModel
from featsift_selectors.scale_bound.selector import ScaleBound


@hookimpl
def featsift_selectors() -> list[ScaleBound]:
    return [ScaleBound()]


@hookimpl
def featsift_models() -> list[ScaleBoundModel]:
    return [ScaleBoundModel()]
