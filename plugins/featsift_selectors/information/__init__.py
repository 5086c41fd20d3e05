"""`mi`, `mrmr`, `jmi` and `cmim`: one greedy loop over binned columns, with four criteria."""

from typing import Any

from featsift_sdk import Selector, hookimpl
from featsift_selectors.information.selectors import Cmim, Jmi, Mi, Mrmr


@hookimpl
def featsift_selectors() -> list[Selector[Any]]:
    return [Mi(), Mrmr(), Jmi(), Cmim()]
