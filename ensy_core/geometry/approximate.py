"""Nearly exact cosine neighbours of very many points: each is compared with the cells nearest to it."""

import numpy as np
from numba import njit
from scipy import sparse

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import each, for_blocks, split
from ensy_core.geometry.kernels import smallest
from ensy_core.geometry.vectors import unit_rows

_PROBES = 16  # cells that each point is compared with
_TRAINING, _ROUNDS = 30, 5  # points for each cell, and rounds of k-means
_QUERIES = 2048  # in one product
_FRIENDS = 8  # neighbours whose own neighbours are tried at the end


def approximate_neighbours(unit: Floats, k: int, progress: Progress) -> tuple[Ints, Floats]:
    """[N, k] indices, nearest first, and their cosines, which are exact."""
    n, probes = len(unit), _nearest_cells(unit, progress)
    cells = int(probes.max()) + 1
    members, visitors = _grouped(probes[:, :1], cells), _grouped(probes, cells)
    # Until better ones are found, a point's neighbours are the next rows.
    indices = np.add.outer(np.arange(n, dtype=np.int32), np.arange(1, k + 1, dtype=np.int32)) % n
    cosines = np.full((n, k), -2, np.float32)

    def work(part: slice) -> None:
        """Each thread has its own rows, so that none writes where another does."""
        for own, all_asking in zip(members, visitors, strict=True):
            asking, targets = (
                all_asking[slice(*all_asking.searchsorted([part.start, part.stop]))],
                unit[own].T,
            )
            for start in range(0, len(asking), _QUERIES):
                rows = asking[start : start + _QUERIES]
                _merge(unit[rows] @ targets, rows, own, indices, cosines)

    for_blocks(n, 0, work, "Finding neighbours", progress, waves=1 + n // 200_000)
    progress("Checking neighbours", 0)
    known, order = indices[:, : 2 * _FRIENDS].copy(), np.concatenate(members)
    each(lambda part: _try_friends(unit, known, order[part], indices, cosines), split(n), rows=n)
    return indices, np.maximum(cosines, -1, out=cosines)


def _nearest_cells(unit: Floats, progress: Progress) -> Ints:
    """[N, probes], by k-means on the centred rows: uncentred, a few cells would take nearly all."""
    count, rng = int(1.5 * len(unit) ** 0.5), np.random.default_rng(0)
    mean = unit[:: 1 + len(unit) // 50_000].mean(axis=0)
    sample = unit[rng.permutation(len(unit))[: _TRAINING * count]]
    centres = unit_rows(sample[:count] - mean + 1e-9)
    for _ in range(_ROUNDS):
        cells = _closest(sample, mean, centres, 1, progress)[:, 0]
        owners = sparse.csr_array((np.ones(len(cells), np.float32), (cells, np.arange(len(cells)))))
        centres = unit_rows((owners @ sample - owners.sum(axis=1)[:, None] * mean)[np.unique(cells)] + 1e-9)
    return _closest(unit, mean, centres, min(_PROBES, len(centres)), progress)


def _closest(rows: Floats, mean: Floats, centres: Floats, count: int, progress: Progress) -> Ints:
    found = np.empty((len(rows), count), np.int32)

    def work(part: slice) -> None:
        found[part] = smallest((mean - rows[part]) @ centres.T, count)

    for_blocks(len(rows), len(centres), work, "Sorting the points into cells", progress)
    return found


def _grouped(cells: Ints, count: int) -> list[Ints]:
    """For each cell, the rows that name it, ascending."""
    ends = np.arange(len(cells) + 1, dtype=np.int32) * cells.shape[1]
    naming = sparse.csr_array((np.ones(cells.size, bool), cells.ravel(), ends), (len(cells), count)).tocsc()
    return np.split(naming.indices.astype(np.int32, copy=False), naming.indptr[1:-1])


@njit(nogil=True, cache=True, inline="always")
def _insert(indices: Ints, cosines: Floats, other: int, cosine: float) -> None:
    place = len(cosines) - 1
    while place > 0 and cosines[place - 1] < cosine:
        cosines[place], indices[place] = cosines[place - 1], indices[place - 1]
        place -= 1
    cosines[place], indices[place] = cosine, other


@njit(nogil=True, cache=True)
def _merge(block: Floats, rows: Ints, columns: Ints, indices: Ints, cosines: Floats) -> None:
    for slot in range(len(rows)):
        i, found = rows[slot], block[slot]
        worst = cosines[i, -1]
        for j in range(len(columns)):
            if found[j] > worst and columns[j] != i:
                _insert(indices[i], cosines[i], columns[j], found[j])
                worst = cosines[i, -1]


@njit(nogil=True, cache=True, fastmath=True)
def _try_friends(unit: Floats, known: Ints, rows: Ints, indices: Ints, cosines: Floats) -> None:
    seen = np.full(len(unit), -1, np.int32)  # the last point that each was compared with
    for i in rows:
        seen[i] = i
        for j in indices[i]:
            seen[j] = i
        for friend in known[i, :_FRIENDS]:
            for j in known[friend]:
                if seen[j] != i:
                    seen[j], cosine, mine, theirs = i, np.float32(0), unit[i], unit[j]
                    for axis in range(len(mine)):
                        cosine += mine[axis] * theirs[axis]
                    if cosine > cosines[i, -1]:
                        _insert(indices[i], cosines[i], j, cosine)
