"""`stepwise`: add the column that most helps two models at once, a linear one and nearest neighbours."""

from featsift_sdk import hookimpl
from featsift_selectors.stepwise.selector import Stepwise


@hookimpl
def featsift_selectors() -> list[Stepwise]:
    return [Stepwise()]
