"""Cosine neighbours, found once and shared by every engine."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.geometry.vectors import first_copies

_AT_LEAST = 30  # covers the frozen parameters of every engine, so that they share one search
EXACT_UP_TO = 20_000  # points, for a layout on a CPU


@dataclass(frozen=True)
class Neighbours:
    indices: Ints  # [N, k], nearest first, never the point itself
    distances: Floats  # [N, k], 1 - cosine


class Cloud:
    """Unit vectors, with what has been learned about their neighbourhoods."""

    def __init__(self, unit: Floats) -> None:
        self.vectors = unit
        self._found: Neighbours | None = None

    def __len__(self) -> int:
        return len(self.vectors)

    def nearest(self, k: int, progress: Progress = silent) -> Neighbours:
        if self._found is None or self._found.indices.shape[1] < k:
            self._found = _search(self.vectors, min(max(k, _AT_LEAST), len(self) - 1), progress)
        return Neighbours(self._found.indices[:, :k].copy(), self._found.distances[:, :k].copy())

    def roughly_nearest(self, k: int, progress: Progress, notes: list[str]) -> Neighbours:
        """For a layout, which loses little by a few misses."""
        if len(self) <= EXACT_UP_TO or devices.is_cuda():
            return self.nearest(k, progress)
        from ensy_core.geometry.approximate import approximate_neighbours

        notes.append("The layout used an approximate search for neighbours. Its scores use the exact ones.")
        indices, cosines = approximate_neighbours(self.vectors, k, progress)
        return Neighbours(indices, np.subtract(1, cosines, out=cosines))

    @cached_property
    def copies(self) -> tuple[Cloud, Ints] | None:
        """If some rows are equal: the cloud of distinct rows, and each row's place in it."""
        kept, place = np.unique(first_copies(self.vectors), return_inverse=True)
        return None if len(kept) == len(self) else (Cloud(self.vectors[kept]), place)


def _search(unit: Floats, k: int, progress: Progress) -> Neighbours:
    from ensy_core.geometry.distances import distances_among

    n, metric = len(unit), distances_among(unit, unit=True)
    found = Neighbours(np.empty((n, k), np.int32), np.empty((n, k), np.float32))

    def work(rows: slice) -> None:
        block = metric.block(np.arange(rows.start, rows.stop))
        found.indices[rows] = metric.smallest(block, k)
        found.distances[rows] = 1 - metric.cosines(block, found.indices[rows])

    metric.for_blocks(n, work, "Finding neighbours", progress)
    return found
