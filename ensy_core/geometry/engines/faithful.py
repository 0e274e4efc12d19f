"""The layout that optimises neighbour preservation directly.

Each point has a radius for each K. A pair gets p = sigmoid(sharpness x (log radius² - log distance²)),
which should be 1 if the pair are true neighbours at K and 0 if not. The sigmoid sharpens, and the loss moves
from logistic to a plain count of errors, so that the end gives up on hopeless pairs to save the others.
Only the true neighbours, the present neighbours in the layout and a few random points are looked at, which
makes a step linear in N.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.spatial import cKDTree

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry.blocks import CORES, each, split
from ensy_core.geometry.engines.pca import principal_scores
from ensy_core.geometry.neighbours import Cloud

_WEIGHTS = {5: 0.3, 10: 1.0, 20: 0.3}  # by K
_NEAR, _REFRESH = 30, 10  # neighbours in the layout that may intrude, and steps between searches for them
_UNFOLD_STEPS = 250
_PARTS = 4  # fixed, so that the sums and the layout do not depend on the number of cores


@dataclass
class _State:
    coords: Floats  # [N, 3]
    live: Floats  # [3]: 1 for the axes in use
    true: Ints  # [N, max K]
    rng: np.random.Generator

    def slopes(
        self, radii: Floats, weights: dict[int, float], near: Ints, far: tuple[int, float], *shape: float
    ) -> tuple[Floats, Floats]:
        """The loss's gradient in the positions, and in the log squared radii.

        `far` is how many random points each point meets, and the share of all pairs that they stand for.
        `shape` is the sigmoid's sharpness, how much of the loss is a count, and a near intruder's weight.
        """
        n, (draws, share) = len(self.coords), far
        strangers = self.rng.integers(0, n, (n, draws), np.int32)
        ks, strengths = np.array(list(weights)), np.array(list(weights.values()), np.float32)
        moves, growth = np.zeros((_PARTS, n, 3), np.float32), np.zeros_like(radii)
        settings = np.array([*shape, share * n / draws], np.float32)
        given = (self.coords, radii, self.true, near, strangers, ks, strengths, settings)

        def work(part: int, rows: slice) -> None:
            _slopes(*given, rows.start, rows.stop, moves[part], growth)

        each(work, range(_PARTS), split(n, _PARTS), rows=n)
        return moves.sum(axis=0), growth / (ks * strengths).astype(np.float32)


def fit(cloud: Cloud, progress: Progress, notes: list[str], *, seed: int, dimensions: int = 3) -> Floats:
    n = len(cloud)
    weights = {k: weight for k, weight in _WEIGHTS.items() if k <= n - 2} or {n - 2: 1.0}
    live = (np.arange(3) < dimensions).astype(np.float32)
    start = principal_scores(cloud.vectors, 3) * live
    start *= 0.3 * n ** (1 / dimensions) / start.std()
    state = _State(start, live, cloud.nearest(max(weights), progress).indices, np.random.default_rng(seed))
    main = max(weights, key=weights.__getitem__)
    _unfold(state, main, progress)
    _sharpen(state, weights, list(weights).index(main), progress)
    return state.coords


def _unfold(state: _State, k: int, progress: Progress) -> None:
    """With one radius for all and only random points repelling, groups can still pass through each other."""
    n = len(state.coords)
    radii, nobody = np.zeros((n, 1), np.float32), np.zeros((n, 0), np.int32)
    velocity = np.zeros_like(state.coords)
    for step in range(_UNFOLD_STEPS):
        progress("Unfolding the layout", step / _UNFOLD_STEPS)
        slope, _ = state.slopes(radii, {k: 1.0}, nobody, (8, 0.5), 1, 0, 1)
        velocity = 0.8 * velocity + 0.2 * slope / np.maximum(np.linalg.norm(slope, axis=1, keepdims=True), 1)
        state.coords -= 4 * (1 - step / _UNFOLD_STEPS) * velocity


def _sharpen(state: _State, weights: dict[int, float], main: int, progress: Progress) -> None:
    """Adam, with steps measured in each point's own radius, since the loss has no scale of its own."""
    coords, n = state.coords, len(state.coords)
    steps = int(np.clip(2_000_000 / n, 400, 1000))
    reach = cKDTree(coords).query(coords, [k + 1 for k in weights])[0]
    radii = np.log(reach**2 + 1e-6).astype(np.float32)
    velocity, energy = np.zeros_like(coords), np.zeros((n, 1), np.float32)
    for step in range(steps):
        t = step / steps
        if step % _REFRESH == 0:
            progress("Sharpening neighbourhoods", t)
            near = cKDTree(coords).query(coords, min(_NEAR + 1, n), workers=CORES)[1].astype(np.int32)
        sharpness, rate = 6**t, 0.5 * 0.02**t
        slope, growth = state.slopes(radii, weights, near, (4, 0.6), sharpness, 0.88 * t, 0.35)
        velocity += 0.1 * (slope - velocity)
        energy += 0.02 * ((slope**2).mean(axis=1, keepdims=True) - energy)
        heading = velocity / np.sqrt(energy / (1 - 0.98 ** (step + 1)) + 1e-12)
        jitter = 0.1 * (1 - t) * state.live * state.rng.standard_normal((n, 3), np.float32)
        coords -= rate * np.exp(radii[:, main, None] / 2) * (heading + jitter)
        radii -= np.clip(growth / sharpness, -0.1, 0.1)
        typical = radii[:, main].mean()
        coords *= np.exp(-typical / 2)
        np.clip(radii - typical, -8, 8, out=radii)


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
