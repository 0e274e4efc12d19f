"""Regions of a large layout, each with the points that best stand for it."""

import warnings
from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats, Ints

_COUNTS = (12, 90)  # regions seen from afar, and from half way
_FITTED_ON = 10_000  # points


@dataclass(frozen=True)
class Regions:
    codes: Ints  # [N]: each point's region
    centres: Ints  # [R]: the point nearest each region's middle
    typical: list[list[int]]  # for each region, its most typical points, best first


def find_regions(unit: Floats, coords: Floats) -> list[Regions]:
    """Coarse, then fine. A typical point lies in the direction that sets its region apart from the rest."""
    from scipy.cluster.vq import kmeans2, vq

    rng = np.random.default_rng(0)
    sample = coords[rng.permutation(len(coords))[:_FITTED_ON]]
    found = []
    for count in _COUNTS:
        with warnings.catch_warnings(action="ignore"):  # an empty region is simply dropped
            middles = kmeans2(sample, count, minit="points", rng=rng)[0]
        codes, distances = vq(coords, np.nan_to_num(middles))
        codes = np.unique(codes, return_inverse=True)[1].astype(np.uint8)
        found.append(_describe(unit, codes, distances))
    return found


def _describe(unit: Floats, codes: Ints, distances: Floats) -> Regions:
    mean = unit.mean(axis=0)
    centres, typical = [], []
    for rows in (np.flatnonzero(codes == code) for code in range(codes.max() + 1)):
        centres.append(rows[distances[rows].argmin()])
        offsets = unit[rows[:: 1 + len(rows) // 2000]] - mean
        early = rows[: min(600, max(20, len(rows) // 4))]  # vocabularies list common words first
        fit = (unit[early] - mean) @ offsets.mean(axis=0)
        typical.append(early[np.argsort(-fit)[:12]].tolist())
    return Regions(codes, np.array(centres, np.int32), typical)
