"""The layout that optimises neighbour preservation directly.

It is first unfolded, and then sharpened. Each point has a radius for each K. A pair gets
p = sigmoid(sharpness x (log radius² - log distance²)), which should be 1 if the pair are true neighbours at K
and 0 if not. The sigmoid sharpens, and the loss moves from logistic to a plain count of errors, so that the
end gives up on hopeless pairs to save the others. Only the true neighbours, the present neighbours in the
layout and a few random points are looked at, which makes a step linear in N.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.spatial import cKDTree

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import CORES, each, split
from ensy_core.geometry.engines.pca import principal_scores
from ensy_core.geometry.engines.unfolding import renumbered, unfold
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.repulsion import nearby_first

_WEIGHTS = {5: 0.3, 10: 1.0, 20: 0.3}  # by K
_LINKS = 30  # true neighbours that unfolding reads
_NEAR, _REFRESH = 30, 10  # neighbours in the layout that may intrude, and steps between searches for them
_NEAR_WEIGHT = 0.35
_PARTS = 4  # fixed, so that the sums and the layout do not depend on the number of cores
_MELTED_UP_TO = 600  # points


@dataclass(frozen=True)
class _Schedule:
    """Each pair is a first and a last value."""

    steps: int
    sharpness: tuple[float, float]
    hardness: tuple[float, float]  # how much of the loss is a count
    rate: tuple[float, float]
    jitter: float = 0
    strangers: int = 0  # random points that each meets in a step


def _schedule(points: int) -> _Schedule:
    """A small layout is melted and frozen anew. In a large one that would bring far-off points together."""
    if points <= _MELTED_UP_TO:
        return _Schedule(800, (1, 6), (0, 0.88), (0.5, 0.01), jitter=0.1, strangers=4)
    return _Schedule(40, (4, 6), (0.7, 0.88), (0.15, 0.02))


def fit(cloud: Cloud, progress: Progress, notes: list[str], *, seed: int, dimensions: int = 3) -> Floats:
    n, rng, live = len(cloud), np.random.default_rng(seed), (np.arange(3) < dimensions).astype(np.float32)
    true = cloud.roughly_nearest(min(_LINKS, n - 1), progress, notes).indices
    start = principal_scores(cloud.vectors, 3)
    start += 0.01 * start[:, 0].std() * rng.standard_normal((n, 3), np.float32)
    coords = unfold(start * live, true, progress)
    rows = nearby_first(coords)  # neighbours then share the processor's cache
    true = renumbered(true[:, : max(_WEIGHTS)], rows)
    coords[rows] = _sharpen(coords[rows], true, live, rng, progress)
    return coords


def _sharpen(
    coords: Floats, true: Ints, live: Floats, rng: np.random.Generator, progress: Progress
) -> Floats:
    """Adam, with steps measured in each point's own radius, since the loss has no scale of its own."""
    n, plan = len(coords), _schedule(len(coords))
    weights = {k: weight for k, weight in _WEIGHTS.items() if k <= n - 2} or {n - 2: 1.0}
    ks, strengths = np.array(list(weights)), np.array(list(weights.values()), np.float32)
    main, near = strengths.argmax(), _nearest(coords)
    radii = np.log(np.square(coords[near[:, ks]] - coords[:, None]).sum(axis=2) + np.float32(1e-6))
    velocity, energy = np.zeros_like(coords), np.zeros((n, 1), np.float32)
    sharpness, rate = (np.geomspace(*ends, plan.steps).tolist() for ends in (plan.sharpness, plan.rate))
    for step, hardness in enumerate(np.linspace(*plan.hardness, plan.steps)):
        progress("Sharpening neighbourhoods", step / plan.steps)
        if step and step % _REFRESH == 0:
            near = _nearest(coords)
        strangers = rng.integers(0, n, (n, plan.strangers), np.int32)  # which stand for 60% of all pairs
        settings = np.array(
            [sharpness[step], hardness, _NEAR_WEIGHT, 0.6 * n / (plan.strangers or 1)], np.float32
        )
        slope, growth = _gradient(coords, radii, true, near, strangers, ks, strengths, settings)
        velocity += 0.1 * (slope - velocity)
        energy += 0.02 * (np.einsum("ij,ij->i", slope, slope)[:, None] / 3 - energy)
        heading = velocity / np.sqrt(energy / (1 - 0.98 ** (step + 1)) + 1e-12)
        if plan.jitter:
            heading += plan.jitter * (1 - step / plan.steps) * live * rng.standard_normal((n, 3), np.float32)
        coords -= rate[step] * np.exp(np.minimum(radii[:, main, None], 1) / 2) * heading  # or strays fly off
        radii -= np.clip(growth / np.float32(ks * strengths * sharpness[step]), -0.1, 0.1)
        typical = radii[:, main].mean()
        coords *= np.exp(-typical / 2)
        np.clip(radii - typical, -8, 8, out=radii)
    return coords


def _nearest(coords: Floats) -> Ints:
    """In the layout, each point itself first."""
    tree, near = cKDTree(coords), np.empty((len(coords), min(_NEAR + 1, len(coords))), np.int32)
    for rows in split(len(coords), 1 + len(coords) // 100_000):
        near[rows] = tree.query(coords[rows], near.shape[1], workers=CORES)[1]
    return near


def _gradient(coords: Floats, radii: Floats, *given: np.ndarray) -> tuple[Floats, Floats]:
    """Of the loss, in the positions and in the log squared radii."""
    n = len(coords)
    moves, growth = np.zeros((_PARTS, n, 3), np.float32), np.zeros_like(radii)

    def work(part: int, rows: slice) -> None:
        _slopes(coords, radii, *given, rows.start, rows.stop, moves[part], growth)

    each(work, range(_PARTS), split(n, _PARTS), rows=n)
    return moves.sum(axis=0), growth


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _slopes(
    coords: Floats,
    radii: Floats,
    true: Ints,
    near: Ints,
    strangers: Ints,
    ks: Ints,
    strengths: Floats,
    settings: Floats,
    start: int,
    stop: int,
    moves: Floats,
    growth: Floats,
) -> None:
    sharpness, hardness, near_weight, far_weight = settings[0], settings[1], settings[2], settings[3]
    one, two = np.float32(1), np.float32(2)
    powers = np.empty(len(ks), np.float32)
    seen = np.full(len(coords), -1, np.int32)  # the last point that each was paired with
    first_near, first_far = ks[-1], ks[-1] + near.shape[1]
    for i in range(start, stop):
        seen[i] = i
        for k in range(len(ks)):
            powers[k] = np.exp(sharpness * radii[i, k])
        for slot in range(first_far + strangers.shape[1]):
            if slot < first_near:
                j, weight = true[i, slot], near_weight
            elif slot < first_far:
                j, weight = near[i, slot - first_near], near_weight
            else:
                j, weight = strangers[i, slot - first_far], far_weight
            if seen[j] == i:
                continue
            seen[j] = i
            dx, dy, dz = coords[i, 0] - coords[j, 0], coords[i, 1] - coords[j, 1], coords[i, 2] - coords[j, 2]
            squared = dx * dx + dy * dy + dz * dz + np.float32(1e-6)
            power = np.exp(min(sharpness * np.log(squared), np.float32(60)))
            if slot >= first_far and power < two * powers[-1]:
                continue  # a rare close draw would carry the weight of thousands of far points
            force = np.float32(0)
            for k in range(len(ks)):
                p = powers[k] / (powers[k] + power)
                error = one - p if slot < ks[k] else p
                slope = strengths[k] * error * (one - hardness + hardness * two * (one - error))
                slope = slope if slot < ks[k] else -weight * slope
                force += slope
                growth[i, k] -= slope
            force /= squared
            for axis, gap in enumerate((dx, dy, dz)):
                moves[i, axis] += force * gap
                moves[j, axis] -= force * gap
