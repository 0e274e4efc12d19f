"""How well labelled classes stand apart (Rousseeuw 1987)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.geometry.blocks import for_blocks
from ensy_core.geometry.distances import Distances


def silhouette(
    coords: Floats, classes: Sequence[str], progress: Progress = silent, rows: Ints | None = None
) -> float | None:
    """By Euclidean distance, over all points or `rows`. None without two classes, one of several members."""
    if (groups := _groups(classes)) is None:
        return None
    order = np.argsort(groups, kind="stable")
    groups, metric = groups[order], Distances(coords[order], unit=False)
    starts = np.searchsorted(groups, np.arange(groups[-1] + 1))
    queries = np.arange(len(groups)) if rows is None else np.argsort(order)[rows]
    scores = np.empty(len(queries))

    def work(part: slice) -> None:
        points = queries[part]
        block = np.sqrt(metric.block(points))
        block[np.arange(len(points)), points] = 0
        scores[part] = _scores(np.add.reduceat(block, starts, axis=1), groups, points)

    for_blocks(len(queries), len(groups), work, "Measuring the silhouette", progress)
    return float(scores.mean())


def cosine_silhouette(unit: Floats, classes: Sequence[str]) -> float | None:
    """By cosine distance, where the distances to a class add up to its size less x . (its sum)."""
    if (groups := _groups(classes)) is None:
        return None
    n, sizes = len(groups), np.bincount(groups)
    sums = sparse.csr_array((np.ones(n, np.float32), (groups, np.arange(n)))) @ unit
    scores = np.empty(n)

    def work(rows: slice) -> None:
        scores[rows] = _scores(np.maximum(sizes - unit[rows] @ sums.T, 0), groups, rows)

    for_blocks(n, len(sizes), work, "", silent)
    return float(scores.mean())


def _groups(classes: Sequence[str]) -> Ints | None:
    numbers: dict[str, int] = {}
    groups = np.array([numbers.setdefault(name, len(numbers)) for name in classes])
    return groups if 1 < len(numbers) < len(groups) else None


def _scores(sums: Floats, groups: Ints, rows: slice | Ints) -> Floats:
    """`sums` [B, classes]: each point's total distance to each class."""
    sizes, own = np.bincount(groups), groups[rows]
    mine = (np.arange(len(own)), own)
    within = sums[mine] / np.maximum(sizes[own] - 1, 1)
    means = sums / sizes
    means[mine] = np.inf
    between = means.min(axis=1)
    spread = np.maximum(np.maximum(within, between), np.finfo(float).tiny)
    return np.where(sizes[own] > 1, (between - within) / spread, 0)
