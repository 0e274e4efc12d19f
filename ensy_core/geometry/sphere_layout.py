"""A neighbour-preserving layout optimised directly on the sphere: t-SNE's objective, over chord lengths."""

import numpy as np
from numba import njit
from scipy import sparse

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.geometry.blocks import pool, split
from ensy_core.geometry.engines.pca import principal_scores
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import unit_rows

_NEIGHBOURS = 30
_HALF_RANK = 8  # a neighbour of this rank pulls half as hard as the nearest
_POINTS_PER_AREA = 1.0  # more than t-SNE would pack of its own accord, so that the points cover the sphere
# Steps and pull: a strong pull first gathers the clusters (van der Maaten and Hinton 2008).
_PHASES = ((150, 4.0), (450, 1.0))


def sphere_layout(cloud: Cloud, progress: Progress = silent) -> Floats:
    """[N, 3] unit vectors. The same rows always give the same layout."""
    n = len(cloud)
    pulls = _affinities(cloud.nearest(min(_NEIGHBOURS, n - 1), progress).indices)
    radius = float(np.sqrt(n / (4 * np.pi * _POINTS_PER_AREA)))
    start = principal_scores(cloud.vectors, 3)
    jitter = np.random.default_rng(0).normal(0, 1e-3, (n, 3))  # equal rows would never part
    points = radius * unit_rows(start / (start.std(axis=0) + 1e-9) + jitter)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    schedule = [pull for steps, pull in _PHASES for _ in range(steps)]
    for step, pull in enumerate(schedule):
        progress("Laying the tokens out on the sphere", step / len(schedule))
        force = _forces(points, pulls, pull)
        force -= points * (force * points).sum(axis=1, keepdims=True) / radius**2
        gains = np.maximum(np.where(force * velocity > 0, gains + 0.2, gains * 0.8), 0.01)
        velocity = 0.8 * velocity + n / pull / 2 * gains * force
        points = radius * unit_rows(points + velocity)
    return unit_rows(points)


def median_angle(directions: Floats) -> float:
    """Degrees between two of these, over all pairs. Points spread at random give 90."""
    cosines = (directions @ directions.T)[np.triu_indices(len(directions), 1)]
    return float(np.degrees(np.arccos(np.clip(np.median(cosines), -1, 1))))


def _affinities(near: Ints) -> sparse.csr_array:
    """By rank, not by distance, so that one setting suits models whose cosines differ in scale."""
    n, k = near.shape
    weights = np.tile(1 / (1 + (np.arange(k) / _HALF_RANK) ** 3), n).astype(np.float32)
    one_way = sparse.csr_array((weights, near.ravel(), np.arange(n + 1) * k), (n, n))
    return (one_way + one_way.T) / (2 * weights.sum())


def _forces(points: Floats, pulls: sparse.csr_array, pull: float) -> Floats:
    columns, (inward, outward) = np.ascontiguousarray(points.T), np.zeros((2, *points.shape), np.float32)

    def work(rows: slice) -> float:
        return _sum_forces(
            columns, pulls.indptr, pulls.indices, pulls.data, rows.start, rows.stop, inward, outward
        )

    total = sum(pool().map(work, split(len(points), 4))) - len(
        points
    )  # less each point's pairing with itself
    return pull * inward + outward / total


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _sum_forces(
    columns: Floats,
    starts: Ints,
    others: Ints,
    pulls: Floats,
    first: int,
    last: int,
    inward: Floats,
    outward: Floats,
) -> float:
    """Fills in these rows' attraction and unscaled repulsion, and returns their part of the normaliser."""
    x, y, z = columns[0], columns[1], columns[2]
    one, total = np.float32(1), 0.0
    for i in range(first, last):
        fx = fy = fz = near = np.float32(0)
        for j in range(len(x)):
            dx, dy, dz = x[i] - x[j], y[i] - y[j], z[i] - z[j]
            q = one / (one + dx * dx + dy * dy + dz * dz)
            near += q
            fx, fy, fz = fx + q * q * dx, fy + q * q * dy, fz + q * q * dz
        outward[i, 0], outward[i, 1], outward[i, 2] = fx, fy, fz
        total += float(near)
        for edge in range(starts[i], starts[i + 1]):
            dx, dy, dz = x[others[edge]] - x[i], y[others[edge]] - y[i], z[others[edge]] - z[i]
            q = pulls[edge] / (one + dx * dx + dy * dy + dz * dz)
            inward[i, 0] += q * dx
            inward[i, 1] += q * dy
            inward[i, 2] += q * dz
    return total
