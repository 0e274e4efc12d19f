"""A new point in a finished layout: where it goes, and its neighbours there. No other point moves."""

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.geometry.quality import TABLE_K, NeighbourRanks, Quality

_NEARBY = 0.05  # of the layout's spread


def anchors_for(cosines: Floats, coords: Floats) -> tuple[Ints, Floats]:
    """Its nearest points by `cosines`, and the weights whose mean of their places is its own.

    Those may lie in several clusters. A place is tried beside each, and the one that keeps most is taken.
    """
    near = np.argsort(-cosines, kind="stable")[:TABLE_K]
    apart = np.square(coords[near, None] - coords[near]).sum(axis=2)
    weights = 1 / (2 + np.arange(len(near))) / (1 + apart / (_NEARBY * coords.var(axis=0).sum() + 1e-30)) ** 2
    weights /= weights.sum(axis=1, keepdims=True)

    def kept(place: Floats) -> int:
        distances = np.square(coords - place).sum(axis=1)
        return int((distances[near] <= np.partition(distances, len(near) - 1)[len(near) - 1]).sum())

    return near, weights[np.argmax([*map(kept, weights @ coords[near])])]


def quality_at(place: Floats, cosines: Floats, coords: Floats, ks: tuple[int, ...], row: int) -> Quality:
    """Its neighbourhood among the layout's own points, under the number `row`."""
    orders = [np.argsort(far, kind="stable") for far in (-cosines, np.square(coords - place).sum(axis=1))]
    ranks = [np.argsort(order) + 1 for order in orders]
    original, layout = (
        NeighbourRanks(near.astype(np.int32), other[near].astype(np.int32), cosines[near].round(4))
        for order, other in zip(orders, ranks[::-1], strict=True)
        for near in [order[None, : max(ks)]]
    )
    return Quality(ks, len(coords) + 1, original, layout, np.array([row]))
