"""Which points lie inside a shape that was drawn on a picture of them."""

import numpy as np

from ensy_core.base.arrays import Floats


def inside(coords: Floats, outline: Floats, camera: Floats | None = None) -> np.ndarray:
    """By the even-odd rule. `camera` [3, 4] takes (x, y, z, 1) to (u w, v w, w)."""
    onto = np.asarray(np.eye(4)[[0, 1, 3]] if camera is None else camera, np.float32)
    across, up, depth = onto[:, :3] @ coords.T + onto[:, 3:]
    depth[depth <= 0] = np.nan  # behind the camera
    across, up, (low, high) = across / depth, up / depth, (outline.min(axis=0), outline.max(axis=0))
    found = (across >= low[0]) & (across <= high[0]) & (up >= low[1]) & (up <= high[1])
    across, up, within = across[found], up[found], np.zeros(found.sum(), bool)
    for (x0, y0), (x1, y1) in zip(outline.tolist(), np.roll(outline, 1, axis=0).tolist(), strict=True):
        level = np.flatnonzero((up < y0) != (up < y1))
        within[level] ^= across[level] < x0 + (up[level] - y0) * ((x1 - x0) / (y1 - y0 or 1))
    found[found] = within
    return found
