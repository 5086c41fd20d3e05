"""`periodic`: carry the preferred columns from one period to the next."""

from featsift_sdk import hookimpl
from featsift_selectors.periodic.selector import Periodic


@hookimpl
def featsift_selectors() -> list[Periodic]:
    return [Periodic()]
