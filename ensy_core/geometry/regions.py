"""The groups that a layout shows, and how well each holds together in the original space."""

import warnings
from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.geometry.blocks import CORES
from ensy_core.geometry.vectors import unit_rows

_FITTED_ON = 12_000  # points
_MOST_CELLS, _CELL = 360, 6  # and the fewest points that one has on average
_LINKS = 16  # neighbours in the layout, which tell how densely two cells touch; enough to leave a tight knot
_NEAR = 8  # those that count as beside a point
_MOST = 0.5  # of the points in one region; a few words could not name more
_SAMPLE = 400  # of a region's rows
_AKIN = 0.1  # the cosine of two groups, seen from the collection's mean
_PIECE = 0.25  # of a region's largest group; a smaller one that stands apart is only a few strays


@dataclass(frozen=True)
class Cohesion:
    scored: int  # of the region's rows
    held: float | None  # the share of their true neighbours that lie in the region
    torn_to: int | None  # the region that holds most of the others, of those that it does not touch
    torn: float  # its share
    pieces: int  # groups in it, of which none has a near neighbour in another, or leans its way


def find_regions(coords: Floats) -> list[Ints]:
    """Each point's region at two or three levels, coarse to fine, the largest first.

    Small cells are joined where the picture is densest between them, so that borders follow its gaps.
    """
    from scipy.cluster.vq import kmeans2
    from scipy.spatial import cKDTree

    rng = np.random.default_rng(0)
    sample = coords[rng.permutation(len(coords))[:_FITTED_ON]].astype(np.float64)
    distinct = np.unique(sample, axis=0)
    count = min(max(len(sample) // _CELL, 4), _MOST_CELLS, len(distinct))
    with warnings.catch_warnings(action="ignore"):  # an empty cell is simply dropped
        middles, cells = kmeans2(sample, rng.permutation(distinct)[:count], 6, minit="matrix")
    middles = middles[np.unique(cells)]
    cells = cKDTree(middles).query(sample)[1]
    links = _counts(cells, cells[_near(sample, sample, _LINKS)], len(middles))
    steps = _joined(links + links.T, middles, np.maximum(np.bincount(cells, minlength=len(middles)), 1))
    around, levels = cells.astype(np.uint16)[_near(coords, sample)], list[Ints]()
    for fewest, most in _ranges(len(coords)):
        options = [count for count in steps if fewest <= count <= most] or [max(steps)]
        even = [count for count in options if np.bincount(steps[count][0][cells]).max() <= _MOST * len(cells)]
        votes = steps[max(even or options, key=lambda count: steps[count][1])][0].astype(np.uint16)[around]
        backing = sum((votes == vote[:, None]).view(np.uint8) for vote in votes.T)  # a cell may span a gap
        codes = votes[np.arange(len(votes)), np.argmax(backing, axis=1)]
        _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        levels.append(np.argsort(np.argsort(-sizes, kind="stable")).astype(np.uint8)[codes])
    return levels


def cohesion(unit: Floats, coords: Floats, codes: Ints, rows: Ints, true: Ints) -> list[Cohesion]:
    """For each region. `true` holds the exact neighbours of `rows`."""
    count, spread = int(codes.max()) + 1, slice(None, None, 1 + len(codes) // _FITTED_ON)
    real = _counts(codes[rows], codes[true], count)
    seen = _counts(codes[spread], codes[spread][_near(coords[spread], coords[spread])], count)
    shares = real / np.maximum(real.sum(axis=1, keepdims=True), 1)
    afar, found = np.where(seen + seen.T > 0, 0, shares), []
    np.fill_diagonal(afar, 0)
    mean = unit[spread].mean(axis=0)
    for code, scored in enumerate(np.bincount(codes[rows], minlength=count).tolist()):
        other = int(afar[code].argmax())
        held, torn = float(shares[code, code]) if scored else None, float(afar[code, other])
        pieces = _pieces(unit[rows_in(codes, code, _SAMPLE)], mean)
        found.append(Cohesion(scored, held, other if torn else None, torn, pieces))
    return found


def rows_in(codes: Ints, code: int, most: int) -> Ints:
    """An even sample of a region's rows."""
    rows = np.flatnonzero(codes == code)
    return rows[:: -(-len(rows) // most)]


def _ranges(points: int) -> list[tuple[int, int]]:
    """For each level, how many regions it may have."""
    if points >= 1500:
        return [(8, 14), (30, 45), *[(100, 130)] * (points >= 4000)]
    coarse = int(np.clip(points // 12, 2, 10))
    return [(2, coarse), (coarse + 1, max(coarse + 1, min(30, points // 10)))]


def _near(points: Floats, among: Floats, count: int = _NEAR) -> Ints:
    from scipy.spatial import cKDTree

    return cKDTree(among).query(points, [*range(1, min(count + 1, len(among)) + 1)], workers=CORES)[1]


def _counts(sources: Ints, targets: Ints, count: int) -> Floats:
    """[count, count], from a code for each row and several codes that it leads to."""
    pairs = sources[:, None].astype(np.int64) * count + targets
    return np.bincount(pairs.ravel(), minlength=count**2).reshape(count, count).astype(float)


def _joined(links: Floats, middles: Floats, sizes: Ints) -> dict[int, tuple[Ints, float]]:
    """By the count of regions: each cell's region, and how much weaker the next join is than the last.

    The pair with most links for their sizes is joined (Bonald et al. 2018). Between islands, nearness counts.
    """
    apart = np.square(middles[:, None] - middles).sum(axis=2)
    weights = (
        links + np.outer(sizes, sizes) / sizes.mean() ** 2 / (1 + apart / (apart.mean() + 1e-30) * 1e3) ** 2
    )
    masses, codes, last = sizes.astype(float), np.arange(len(sizes)), np.inf
    steps: dict[int, tuple[Ints, float]] = {}
    np.fill_diagonal(weights, 0)
    for count in range(len(sizes), 0, -1):
        scores = weights / np.outer(masses, masses) ** 1.3  # above 1, so that the sizes stay alike
        kept, gone = np.unravel_index(scores.argmax(), scores.shape)
        steps[count] = codes.copy(), last / (scores[kept, gone] or last) if np.isfinite(last) else 1
        weights[kept] += weights[gone]
        weights[:, kept] = weights[kept]
        weights[gone] = weights[:, gone] = weights[kept, kept] = 0
        masses[kept] += masses[gone]
        codes[codes == gone], last = kept, scores[kept, gone]
    return steps


def _pieces(unit: Floats, mean: Floats) -> int:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if (n := len(unit)) < 20:
        return 1
    near = np.argpartition(-unit @ unit.T, k := 6, axis=1)[:, :k]
    groups = connected_components(csr_array((np.ones(n * k), near.ravel(), np.arange(n + 1) * k), (n, n)))[1]
    sizes = np.bincount(groups)
    large = np.flatnonzero(sizes >= _PIECE * sizes.max())
    leanings = unit_rows(np.array([unit[groups == group].mean(axis=0) for group in large]) - mean + 1e-9)
    return int(connected_components(leanings @ leanings.T > _AKIN)[0])
