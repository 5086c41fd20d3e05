"""Names for arrays by what they hold."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def no_columns() -> Ints:
    return np.empty(0, np.intp)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """The same memory, through a view that refuses writes."""
    view = array.view()
    view.flags.writeable = False
    return view
