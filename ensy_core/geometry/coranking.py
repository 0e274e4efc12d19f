"""Compare ranks by cosine in the original space with ranks by distance in a layout."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.geometry.blocks import for_blocks
from ensy_core.geometry.distances import Distances, distances_among
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.quality import PROTOCOL_KS, NeighbourRanks, Quality, RankMatrix
from ensy_core.geometry.vectors import as_matrix, has_direction, unit_rows


def coranking(
    vectors: ArrayLike | Cloud,
    coords: ArrayLike,
    ks: Iterable[int] | None = None,
    *,
    rows: ArrayLike | None = None,
    progress: Progress = silent,
) -> Quality:
    """Score the layout `coords` of `vectors` exactly, at each K of `ks` (5, 10, 15 and 20 by default).

    With `rows`, only those points' neighbourhoods are scored, though still among all the points.
    """
    unit, places = _checked(vectors, coords)
    high, low, n = distances_among(unit, unit=True), distances_among(places, unit=False), len(unit)
    sizes = _sizes(ks, n)
    queries = np.arange(n) if rows is None else np.unique(rows).astype(np.int32)
    if not len(queries) or queries[0] < 0 or queries[-1] >= n:
        raise EnsyError(f"rows must name one or more of the points 0 to {n - 1:,}.")
    shape = (len(queries), max(sizes))
    whole = np.int16 if n < 2**15 else np.int32
    original, layout = (
        NeighbourRanks(np.empty(shape, whole), np.empty(shape, whole), np.empty(shape, np.float32))
        for _ in "ol"
    )

    def work(part: slice) -> None:
        cosine, euclidean = high.block(queries[part]), low.block(queries[part])
        for side, own, other in ((original, cosine, euclidean), (layout, euclidean, cosine)):
            side.indices[part] = near = high.smallest(own, shape[1])
            side.other_ranks[part] = high.ranks_of(other, near)
            side.cosines[part] = high.cosines(cosine, near)

    high.for_blocks(len(queries), work, "Comparing ranks", progress)
    return Quality(sizes, n, original, layout, None if rows is None else queries)


def rank_matrix(
    vectors: ArrayLike | Cloud, coords: ArrayLike, *, bins: int = 60, most: int = 500
) -> RankMatrix:
    """The whole co-ranking matrix in bins of rank, from every point or an even sample of `most`."""
    unit, places = _checked(vectors, coords)
    high, low, n = Distances(unit, unit=True), Distances(places, unit=False), len(unit)
    points = np.unique(np.linspace(0, n - 1, min(n, most)).round().astype(np.int64))
    bins = min(bins, n - 1)
    bin_of_rank = np.arange(n - 1) * bins // (n - 1)
    parts: list[Ints] = []

    def work(rows: slice) -> None:
        found = np.empty((2, rows.stop - rows.start, n), np.int64)
        for distances, out in zip((high.block, low.block), found, strict=True):
            order = np.argsort(distances(points[rows]), axis=1, kind="stable")
            np.put_along_axis(out, order, np.append(bin_of_rank, bins)[None], axis=1)  # itself: a spare bin
        parts.append(np.bincount((found[0] * (bins + 1) + found[1]).ravel(), minlength=(bins + 1) ** 2))

    for_blocks(len(points), 8 * n, work, "", silent)
    counts = np.sum(parts, axis=0).reshape(bins + 1, bins + 1)[:bins, :bins].astype(np.int32)
    return RankMatrix(counts, np.searchsorted(bin_of_rank, np.arange(bins + 1)) + 1, len(points))


def _checked(vectors: ArrayLike | Cloud, coords: ArrayLike) -> tuple[Floats, Floats]:
    high = np.asarray(vectors.vectors) if isinstance(vectors, Cloud) else _unit(vectors)
    low = as_matrix(coords, "coordinates")
    if len(high) != len(low):
        raise EnsyError(f"There are {len(high):,} vectors but {len(low):,} positions. Give one for each.")
    if not (finite := np.isfinite(low).all(axis=1)).all():
        raise EnsyError(f"Position {finite.argmin()} is not finite. Leave that point out.")
    if low.dtype != np.float32 and not np.array_equal(low, low.astype(np.float32)):
        low = low - np.median(low, axis=0)  # a layout far from the origin would lose its detail in float32
    # Scaling by a power of two changes no rank, and keeps the squares within float32.
    return high, np.ldexp(low, -np.frexp(np.abs(low).max())[1])


def _unit(vectors: ArrayLike) -> Floats:
    if not (usable := has_direction(matrix := as_matrix(vectors, "vectors"))).all():
        raise EnsyError(f"Vector {usable.argmin()} is zero or not finite, so it has no cosine. Leave it out.")
    return unit_rows(matrix)


def _sizes(ks: Iterable[int] | None, n: int) -> tuple[int, ...]:
    if n < 3:
        raise EnsyError(f"Ranks can be compared only among 3 or more points; there are {n}.")
    asked = ([k for k in PROTOCOL_KS if k <= n - 2] or [n - 2]) if ks is None else list(ks)
    if not asked or any(k != int(k) or not 1 <= k <= n - 2 for k in asked):
        raise EnsyError(f"With {n:,} points each K must be a whole number from 1 to {n - 2:,}; got {asked}.")
    return tuple(sorted({int(k) for k in asked}))
