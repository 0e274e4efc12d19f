"""The shape of a neighbourhood: the directions that it varies along, and a flat map of it."""

from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.semantics.axes import Axes
from ensy_core.semantics.similarity import dots

_DIRECTIONS = 3
_EXTREMES = 3
_RESEMBLES = 0.35  # cosine; raised in spaces of few dimensions, where chance alone would reach it
_GROUPS = 5


@dataclass(frozen=True)
class Direction:
    high: list[str]  # the most extreme words first
    low: list[str]
    share: float  # of the neighbourhood's variance
    resembles: str | None  # a bank axis, which then points the same way
    cosine: float | None  # with that axis


def discover(labels: list[str], vectors: Floats, axes: Axes) -> tuple[list[Direction], Floats, Floats]:
    """Local PCA: the leading directions, their unit vectors [D, d], and the point that they pass through."""
    from scipy.linalg import eigh  # NumPy's starts threads, which wait while a heavy job holds the cores

    centre = vectors.mean(axis=0)
    centred = vectors - centre
    gram, count = dots(centred, centred).astype(np.float64), len(vectors)
    variances, mixtures = eigh(gram, subset_by_index=(max(0, count - _DIRECTIONS), count - 1))
    directions, units = [], []
    for variance, scores in zip(variances[::-1], mixtures.T[::-1], strict=True):
        if variance < 1e-5:
            break
        unit = scores @ centred / np.sqrt(variance)
        name, cosine = _resemblance(unit, axes)
        sign = np.sign(cosine or scores[np.abs(scores).argmax()])
        order = [labels[row] for row in np.argsort(-sign * scores, kind="stable")]
        ends, share = min(_EXTREMES, len(order) // 2), float(variance / gram.trace())
        directions.append(Direction(order[:ends], order[::-1][:ends], share, name, cosine and abs(cosine)))
        units.append(sign * unit)
    return directions, np.array(units, np.float32).reshape(-1, len(centre)), centre


def bearings(word: Floats, neighbours: Floats) -> tuple[Floats, Ints]:
    """An angle and a group for each neighbour. Those that differ from the word alike lie side by side."""
    from scipy.cluster.hierarchy import fcluster, leaves_list, linkage

    count = len(neighbours)
    if count < 3:
        return np.arange(count, dtype=np.float32) * np.pi, np.zeros(count, np.int32)
    offsets = neighbours - np.outer(neighbours @ word, word)
    offsets /= np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-6)
    tree = linkage(offsets, "ward", optimal_ordering=True)
    order = leaves_list(tree)
    groups = np.cumsum(np.diff(fcluster(tree, _GROUPS, "maxclust")[order], prepend=-1) != 0) - 1
    slots = np.arange(count) + 1.5 * groups + 1.25  # a gap between groups, and one at the top
    places = np.argsort(order)
    return (2 * np.pi * slots / (slots[-1] + 1.25))[places].astype(np.float32), groups[places].astype(
        np.int32
    )


def _resemblance(unit: Floats, axes: Axes) -> tuple[str | None, float | None]:
    cosines = axes.directions @ unit * [not axis.weak for axis in axes.fitted]
    if not len(cosines) or np.abs(cosines).max() < max(_RESEMBLES, 4 / np.sqrt(len(unit))):
        return None, None
    best = np.abs(cosines).argmax()
    return axes.fitted[best].name, float(cosines[best])
