"""t-SNE by openTSNE, on the shared neighbours and with an exact gradient.

In 3D, summing over all pairs with SIMD is faster than a Barnes-Hut tree at every size that the engine takes.
The kernel is Student's t with two degrees of freedom, as in scikit-learn for three dimensions.
"""

from typing import Any

import numpy as np
from numba import njit
from openTSNE import TSNE, affinity, initialization
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import each, split
from ensy_core.geometry.engines import at_most
from ensy_core.geometry.engines.pca import principal_scores
from ensy_core.geometry.neighbours import Cloud

_EARLY, _LATE, _REPORT_EVERY = 250, 500, 5


def fit(
    cloud: Cloud, progress: Progress, notes: list[str], *, perplexity: float, seed: int, dimensions: int = 3
) -> Floats:
    n = len(cloud)
    perplexity = at_most("perplexity", perplexity, (n - 1) / 3, notes)
    affinities = affinities_of(cloud, perplexity, progress)
    start = initialization.rescale(principal_scores(cloud.vectors, dimensions).astype(np.float64))
    reports = iter(range(0, 2 * (_EARLY + _LATE), _REPORT_EVERY))
    optimiser = TSNE(
        n_components=dimensions,
        early_exaggeration_iter=_EARLY,
        n_iter=_LATE,
        negative_gradient_method=exact_gradient,
        random_state=seed,
        callbacks=lambda *_: progress("Running t-SNE", next(reports) / (_EARLY + _LATE)),
        callbacks_every_iters=_REPORT_EVERY,
    )
    jittered = initialization.jitter(start, random_state=seed)
    return np.array(optimiser.fit(affinities=affinities, initialization=jittered))


def affinities_of(cloud: Cloud, perplexity: float, progress: Progress) -> Any:
    near = cloud.nearest(min(len(cloud) - 1, round(3 * perplexity)), progress)
    index = PrecomputedNeighbors(near.indices.astype(np.int64), near.distances.astype(np.float64))
    return affinity.PerplexityBasedNN(perplexity=perplexity, k_neighbors=index.k, knn_index=index)


def exact_gradient(embedding: Floats, P: Any, **_: Any) -> tuple[float, Floats]:
    """openTSNE's objective hook. The divergence itself is only ever logged, so it is not computed."""
    n, dimensions = embedding.shape
    columns = np.zeros((3, n), np.float32)
    columns[:dimensions] = embedding.T
    pull, push, mass = np.empty((n, 3)), np.empty((n, 3)), np.empty(n)

    def work(rows: slice) -> None:
        _forces(columns, P.indptr, P.indices, P.data, rows.start, rows.stop, pull, push, mass)

    each(work, split(n), rows=n)
    return 0.0, 1.5 * (pull - push / mass.sum())[:, :dimensions]  # openTSNE expects a quarter of the gradient


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _forces(
    columns: Floats,
    indptr: Ints,
    indices: Ints,
    affinities: Floats,
    start: int,
    stop: int,
    pull: Floats,
    push: Floats,
    mass: Floats,
) -> None:
    """With w = 1 / (2 + d²) and q = w^1.5: the sums of p w (yi - yj), of q w (yi - yj) and of q."""
    xs, ys, zs = columns[0], columns[1], columns[2]
    one, two = np.float32(1), np.float32(2)
    for i in range(start, stop):
        x, y, z = xs[i], ys[i], zs[i]
        fx = fy = fz = total = np.float32(0)
        for j in range(len(xs)):
            dx, dy, dz = x - xs[j], y - ys[j], z - zs[j]
            root = one / np.sqrt(two + dx * dx + dy * dy + dz * dz)
            w = root * root
            total += w * root
            force = w * w * root
            fx, fy, fz = fx + force * dx, fy + force * dy, fz + force * dz
        push[i, 0], push[i, 1], push[i, 2], mass[i] = fx, fy, fz, total - 2**-1.5  # less the point itself
        ax = ay = az = 0.0
        for edge in range(indptr[i], indptr[i + 1]):
            j = indices[edge]
            dx, dy, dz = x - xs[j], y - ys[j], z - zs[j]
            strength = affinities[edge] / (two + dx * dx + dy * dy + dz * dz)
            ax, ay, az = ax + strength * dx, ay + strength * dy, az + strength * dz
        pull[i, 0], pull[i, 1], pull[i, 2] = ax, ay, az
