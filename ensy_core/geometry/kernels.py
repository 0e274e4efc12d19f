"""Compiled inner loops over one block of distances. Ties always go to the lower index."""

import numpy as np
from numba import njit

from ensy_core.base.arrays import Floats, Ints


@njit(nogil=True, cache=True)
def squared_distances(points: Floats, columns: Floats) -> Floats:
    """[B, d] and [d, N] to [B, N], from differences: exact for points that nearly coincide."""
    out = np.zeros((len(points), columns.shape[1]), np.float32)
    for i in range(len(points)):
        row = out[i]
        for axis in range(len(columns)):
            column, here = columns[axis], points[i, axis]
            for j in range(len(row)):
                gap = column[j] - here
                row[j] += gap * gap
    return out


@njit(nogil=True, cache=True)
def smallest(distances: Floats, k: int) -> Ints:
    """The columns of each row's k smallest values, nearest first."""
    out = np.empty((len(distances), k), np.int32)
    best = np.empty(k, np.float32)
    for i in range(len(distances)):
        row = distances[i]
        best[:] = np.inf
        worst = best[k - 1]
        for j in range(len(row)):
            value = row[j]
            if value < worst:
                place = k - 1
                while place > 0 and best[place - 1] > value:
                    best[place], out[i, place] = best[place - 1], out[i, place - 1]
                    place -= 1
                best[place], out[i, place] = value, j
                worst = best[k - 1]
    return out


@njit(nogil=True, cache=True)
def ranks_of(distances: Floats, targets: Ints) -> Ints:
    """The rank (1 is nearest) of each target column in its row. Counting beats sorting for so few."""
    out = np.empty(targets.shape, np.int32)
    for i in range(len(distances)):
        for slot in range(targets.shape[1]):
            target = targets[i, slot]
            value = distances[i, target]
            before, after = distances[i, :target], distances[i, target + 1 :]
            rank = np.int32(1)  # the casts keep the sum in 32 bits, which doubles the SIMD width
            for j in range(len(before)):
                rank = np.int32(rank + np.int32(before[j] <= value))
            for j in range(len(after)):
                rank = np.int32(rank + np.int32(after[j] < value))
            out[i, slot] = rank
    return out
