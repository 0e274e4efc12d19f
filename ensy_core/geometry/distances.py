"""Blocks of distances from some points to all others. A point is infinitely far from itself."""

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.geometry.kernels import squared_distances

_DIRECT_UP_TO = 16  # dimensions; beyond this a matrix product is faster than differences


class Euclidean:
    """Squared Euclidean distances."""

    def __init__(self, points: Floats) -> None:
        self.points = np.ascontiguousarray(points, np.float32)
        self._columns = np.ascontiguousarray(self.points.T)

    def block(self, rows: Ints) -> Floats:
        return _without_self(squared_distances(self.points[rows], self._columns), rows)


class Cosine:
    """Squared Euclidean distances between unit rows, which are 2 - 2 cos and so rank as cosines do."""

    def __init__(self, unit: Floats) -> None:
        self.points = unit
        self._direct = Euclidean(unit) if unit.shape[1] <= _DIRECT_UP_TO else None

    def block(self, rows: Ints) -> Floats:
        if self._direct:
            return self._direct.block(rows)
        block = (-2 * self.points[rows]) @ self.points.T
        block += 2
        return _without_self(block, rows)

    @staticmethod
    def cosines(block: Floats, columns: Ints) -> Floats:
        return np.clip(1 - np.take_along_axis(block, columns, axis=1) / 2, -1, 1)


def _without_self(block: Floats, rows: Ints) -> Floats:
    block[np.arange(len(rows)), rows] = np.inf
    return block
