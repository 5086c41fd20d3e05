"""`relieff` and `multisurf`: a good column differs from near rows of other classes, and not from near classmates."""

from typing import Any

from featsift_sdk import Selector, hookimpl
from featsift_selectors.relief.selectors import MultiSurf, ReliefF


@hookimpl
def featsift_selectors() -> list[Selector[Any]]:
    return [ReliefF(), MultiSurf()]
