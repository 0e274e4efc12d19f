"""Principal components, with and without centring."""

import numpy as np
from scipy.linalg import eigh

from ensy_core.base.arrays import Floats
from ensy_core.base.progress import Progress
from ensy_core.geometry.neighbours import Cloud

_ROWS = 4096


def fit(cloud: Cloud, progress: Progress, notes: list[str], *, dimensions: int = 3) -> Floats:
    return principal_scores(cloud.vectors, dimensions)


def fit_uncentred(cloud: Cloud, progress: Progress, notes: list[str], *, dimensions: int = 3) -> Floats:
    return cloud.vectors @ principal_axes(cloud.vectors, np.zeros(cloud.vectors.shape[1]), dimensions)


def principal_scores(vectors: Floats, count: int) -> Floats:
    """[N, count]: the centred rows along their principal axes."""
    mean = vectors.mean(axis=0, dtype=np.float64)
    axes = principal_axes(vectors, mean, count)
    return vectors @ axes - (mean @ axes).astype(np.float32)


def principal_axes(vectors: Floats, origin: Floats, count: int) -> Floats:
    """[d, count] float32, strongest first, each with its largest entry positive; zero where none is left."""
    n, d = vectors.shape
    found = min(count, n, d)
    if n <= d:
        axes = np.linalg.svd(vectors - origin, full_matrices=False)[2][:found].T
    else:
        scatter = np.zeros((d, d))
        for start in range(0, n, _ROWS):
            block = vectors[start : start + _ROWS] - origin.astype(np.float32)
            scatter += block.T @ block
        axes = eigh(scatter, subset_by_index=(d - found, d - 1))[1][:, ::-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(found)])
    return np.pad(axes, ((0, 0), (0, count - found))).astype(np.float32)
