"""t-SNE on the shared neighbours, with an exact gradient and the optimiser's settings that openTSNE has.

In 3D, summing over all pairs with SIMD is faster than a Barnes-Hut tree at every size that the engine takes.
The kernel is Student's t with two degrees of freedom, as in scikit-learn for three dimensions.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import each, split
from ensy_core.geometry.engines import at_most
from ensy_core.geometry.engines.pca import principal_scores
from ensy_core.geometry.neighbours import Cloud

Phase = tuple[int, float]  # steps, and the exaggeration of the affinities

_PHASES = ((250, 12.0), (500, 1.0))
_START = 1e-4  # the standard deviation of the first layout
_MOMENTUM, _LONGEST_STEP = 0.8, 5


def fit(
    cloud: Cloud, progress: Progress, notes: list[str], *, perplexity: float, seed: int, dimensions: int = 3
) -> Floats:
    perplexity = at_most("perplexity", perplexity, (len(cloud) - 1) / 3, notes)
    affinities, start = affinities_of(cloud, perplexity, progress), start_of(cloud, dimensions)
    jitter = np.random.RandomState(seed).normal(0, _START / 100, start.shape)
    return descend(start + jitter, affinities, _PHASES, progress)


def start_of(cloud: Cloud, dimensions: int) -> Floats:
    scores = principal_scores(cloud.vectors, dimensions).astype(np.float64)
    return scores * (_START / (scores[:, 0].std() or 1))


def affinities_of(cloud: Cloud, perplexity: float, progress: Progress) -> csr_array:
    """P (van der Maaten and Hinton 2008): a Gaussian over each point's neighbours, made symmetric."""
    near = cloud.nearest(min(len(cloud) - 1, round(3 * perplexity)), progress)
    (n, k), squares = near.indices.shape, near.distances.astype(np.float64) ** 2
    weights = _gaussians(squares - squares[:, :1], np.log(perplexity))
    one_way = csr_array((weights.ravel(), near.indices.ravel(), np.arange(n + 1) * k), (n, n))
    return (one_way + one_way.T) / (2 * n)


def descend(start: Floats, affinities: csr_array, phases: Sequence[Phase], progress: Progress) -> Floats:
    """Momentum with a gain for each coordinate, at a rate of N / exaggeration (Belkina et al. 2019)."""
    layout = start.astype(np.float64)
    update, gains = np.zeros_like(layout), np.ones_like(layout)
    schedule = [exaggeration for steps, exaggeration in phases for _ in range(steps)]
    for step, exaggeration in enumerate(schedule):
        progress("Running t-SNE", step / len(schedule))
        slope = exact_gradient(layout, affinities, exaggeration)
        gains = np.where(np.sign(update) != np.sign(slope), gains + 0.2, gains * 0.8 + 0.01)
        update = _MOMENTUM * update - len(layout) / exaggeration * gains * slope
        update /= np.maximum(np.linalg.norm(update, axis=1, keepdims=True) / _LONGEST_STEP, 1)
        layout += update
        layout -= layout.mean(axis=0)
    return layout


@njit(nogil=True, cache=True)
def _gaussians(squares: Floats, entropy: float) -> Floats:
    """Rows of exp(-precision x square) that sum to 1, each precision found by bisection for this entropy."""
    weights = np.empty_like(squares)
    for i in range(len(squares)):
        low, high = -20.0, 60.0  # of the precision's logarithm
        for _ in range(32):
            middle = (low + high) / 2
            exponents = np.exp(middle) * squares[i]
            row = np.exp(-exponents)
            weights[i] = row / row.sum()
            too_wide = np.log(row.sum()) + (weights[i] * exponents).sum() > entropy
            low, high = (middle, high) if too_wide else (low, middle)
    return weights


def exact_gradient(embedding: Floats, P: csr_array, exaggeration: float = 1) -> Floats:
    """A quarter of the divergence's gradient, as the learning rate expects."""
    n, dimensions = embedding.shape
    columns = np.zeros((3, n), np.float32)
    columns[:dimensions] = embedding.T
    pull, push, mass = np.empty((n, 3)), np.empty((n, 3)), np.empty(n)

    def work(rows: slice) -> None:
        _forces(columns, P.indptr, P.indices, P.data, rows.start, rows.stop, pull, push, mass)

    each(work, split(n), rows=n)
    return 1.5 * (exaggeration * pull - push / mass.sum())[:, :dimensions]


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
