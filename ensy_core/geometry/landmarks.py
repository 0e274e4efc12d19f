"""Extend a layout of a few thousand landmarks to every row, each placed among its nearest landmarks."""

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import for_blocks
from ensy_core.geometry.kernels import smallest
from ensy_core.geometry.vectors import unit_rows

_NEIGHBOURS = 8
_SHARPNESS = 20  # a landmark that is 0.05 lower in cosine has 1/e of the say
_NEARBY = 0.05  # of the layout's spread


def place_by_neighbours(unit: Floats, landmarks: Floats, progress: Progress) -> Floats:
    """[N, dimensions], where `landmarks` are the places of the first rows of `unit`.

    Neighbours that the layout put far from the very nearest one have little say, so that a row with two
    meanings joins one of them instead of landing in the empty space between.
    """
    count = len(landmarks)
    places = np.empty((len(unit), landmarks.shape[1]), np.float32)
    places[:count] = landmarks
    nearby = _NEARBY**2 * landmarks.var(axis=0).sum()

    # Rare tokens share a direction. Uncentred, nearly all would find the same few landmarks nearest.
    rest, centred = unit[count:], unit_rows(unit[:count] - unit[:count].mean(axis=0))
    middle = rest.sum(axis=0) / (len(rest) + 1)

    def work(rows: slice) -> None:
        unlike = unit_rows(middle - rest[rows]) @ centred.T
        near = smallest(unlike, min(_NEIGHBOURS, count))
        apart = np.square(landmarks[near] - landmarks[near[:, :1]]).sum(axis=2)
        weights = np.exp(-_SHARPNESS * np.take_along_axis(unlike, near, axis=1)) / (1 + apart / nearby)
        places[count:][rows] = np.einsum(
            "nk,nkd->nd", weights / weights.sum(axis=1)[:, None], landmarks[near]
        )

    for_blocks(len(rest), count, work, "Placing the rarer tokens", progress)
    return places
