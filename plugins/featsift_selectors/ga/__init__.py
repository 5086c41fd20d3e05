"""`ga`: a genetic search for the columns and the distance together."""

from featsift_sdk import hookimpl
from featsift_selectors.ga.selector import Genetic


@hookimpl
def featsift_selectors() -> list[Genetic]:
    return [Genetic()]
