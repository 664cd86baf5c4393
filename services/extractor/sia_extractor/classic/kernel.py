"""How the inner loops are compiled, and the arrays they pass around.

`planes` is always a C-contiguous uint8 array, channel x height x width. Some vectors depend on
the last bit of a float, so there is no fast-math, and the order of terms in a formula matters.
"""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Integers = NDArray[Any]  # of whichever width lets a loop vectorise
Reals = NDArray[np.float64]

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compiles on first use. The disk cache watches one file: kernels call no other module's."""
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy")
    return cast(Callable[P, R], compiler(function))
