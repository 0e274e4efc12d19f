"""Rigid moves that make layouts comparable. They change no rank, and so no score."""

import numpy as np

from ensy_core.base.arrays import Floats


def fitted(coords: Floats, radius: float) -> Floats:
    """Centre a layout and scale it so that 95% of its points lie within `radius`."""
    centred = coords - coords.mean(axis=0)
    reach = np.quantile(np.linalg.norm(centred, axis=1), 0.95)
    return (centred * (radius / (reach or 1))).astype(np.float32)


def rotation(moving: Floats, target: Floats) -> Floats:
    """The rotation or reflection R that brings `moving @ R` closest to `target` (Procrustes)."""
    left, _, right = np.linalg.svd((moving - moving.mean(axis=0)).T @ (target - target.mean(axis=0)))
    return left @ right


def widest_first(coords: Floats) -> Floats:
    """The rotation that lays a layout's longest direction along x and its shortest along z."""
    centred = coords - coords.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return axes * np.where(
        ((centred @ axes) ** 3).sum(axis=0) < 0, -1, 1
    )  # long tails point the positive way
