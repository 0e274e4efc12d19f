"""The compiled loop of a search through a compact table."""

import numpy as np
from numba import njit

from ensy_core.base.arrays import Floats, Ints


@njit(nogil=True, cache=True)
def scaled_dots(rows: Ints, query: Ints, steps: Floats, step: float) -> Floats:
    """Dot products of int8 rows with an int16 query. One thread: it must not queue behind a heavy job."""
    out = np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        total = np.int32(0)
        for j in range(len(query)):
            total = np.int32(total + np.int32(rows[i, j]) * np.int32(query[j]))  # 32 bits, for wide SIMD
        out[i] = np.float32(total) * steps[i] * step
    return out
