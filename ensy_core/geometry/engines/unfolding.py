"""Faithful's first stage: a t-SNE whose affinities fall with rank, which settles where the groups lie."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import each, split
from ensy_core.geometry.repulsion import nearby_first, repulsion

_MOMENTUM, _LONGEST_STEP = 0.8, 5


def unfold(start: Floats, true: Ints, progress: Progress) -> Floats:
    """From [N, 3] and each point's neighbours, nearest first. An axis that is zero stays so."""
    n, coords, done = len(start), (start * (1e-2 / start[:, 0].std())).astype(np.float32), 0
    # Steps, and the exaggeration of the affinities. Below 1, it lets a large layout spread sooner.
    phases = ((60, 12.0), (40, 3.0), (100, 1.0), (250, float(np.clip((2000 / n) ** 0.09, 0.7, 1))))
    for steps, exaggeration in phases:
        rows = nearby_first(coords)  # neighbours then share the processor's cache
        links, part = _affinities(renumbered(true, rows)), coords[rows]
        update, gains = np.zeros_like(part), np.ones_like(part)
        for step in range(steps):
            progress("Unfolding the layout", (done + step) / sum(steps for steps, _ in phases))
            push, mass = repulsion(part)
            given = (
                part,
                links.indptr,
                links.indices,
                links.data,
                push,
                n / exaggeration / mass,
                update,
                gains,
            )
            each(lambda block, given=given: _descend(*given, block.start, block.stop), split(n), rows=n)
            part += update
        coords[rows], done = part, done + steps
    return coords


def renumbered(true: Ints, rows: Ints) -> Ints:
    """The neighbour lists, if the points are taken in the order `rows`."""
    return np.argsort(rows).astype(np.int32)[true[rows]]


def _affinities(true: Ints) -> csr_array:
    """Symmetric, with rows that sum to 1 on average."""
    n, k = true.shape
    weights = 1 / (2 + np.arange(k, dtype=np.float32))
    ends = np.arange(n + 1, dtype=np.int32) * k
    one_way = csr_array((np.tile(weights / weights.sum() / 2, n), true.ravel(), ends), (n, n))
    return one_way + one_way.T


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _descend(
    coords: Floats,
    ends: Ints,
    others: Ints,
    affinities: Floats,
    push: Floats,
    repelling: float,
    update: Floats,
    gains: Floats,
    start: int,
    stop: int,
) -> None:
    """The next update, by openTSNE's rule: momentum, and a gain for each coordinate."""
    one = np.float32(1)
    for i in range(start, stop):
        x, y, z = coords[i, 0], coords[i, 1], coords[i, 2]
        ax = ay = az = np.float32(0)
        for edge in range(np.uint32(ends[i]), np.uint32(ends[i + 1])):
            j = np.uint32(others[edge])  # unsigned, so that it is not checked for counting from the end
            dx, dy, dz = x - coords[j, 0], y - coords[j, 1], z - coords[j, 2]
            strength = affinities[edge] / (one + dx * dx + dy * dy + dz * dz)
            ax, ay, az = ax + strength * dx, ay + strength * dy, az + strength * dz
        length = 0.0
        for axis, pull in enumerate((ax, ay, az)):
            slope = pull - repelling * push[i, axis]
            gain = gains[i, axis]
            gains[i, axis] = gain = gain + 0.2 if update[i, axis] * slope < 0 else gain * 0.8 + 0.01
            update[i, axis] = _MOMENTUM * update[i, axis] - gain * slope
            length += update[i, axis] ** 2
        if length > _LONGEST_STEP**2:
            for axis in range(3):
                update[i, axis] *= _LONGEST_STEP / np.sqrt(length)
