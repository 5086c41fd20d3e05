"""Numba, set up as kernels need it."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(**options: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """`numba.njit`, cached on disk and free of the GIL, so that `in_parallel` can spread it over the cores."""
    defaults = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Callable[[Callable[P, R]], Callable[P, R]], numba.njit(**(defaults | options)))
