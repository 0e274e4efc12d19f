"""Skip-gram with negative sampling (Mikolov et al. 2013), by stochastic gradient descent.

A word has a vector v in one table for when it is the centre, and a vector u in another for when it is
context. The loss of a pair is  −log σ(v · u_context) − Σ log σ(−v · u_negative).
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit

from ensy_core.base.arrays import Floats, Ints
from ensy_core.training.rows import add, dot, on_cache_lines, prefetch, zero_row


class SkipGram:
    def __init__(self, words: int, dimensions: int, random: np.random.Generator) -> None:
        start = 0.01 * random.standard_normal((2, words, dimensions), np.float32)
        self._v, self._u = on_cache_lines(start[0]), on_cache_lines(start[1])
        self.vectors, self.contexts = self._v[:, :dimensions], self._u[:, :dimensions]

    def learn(self, centres: Ints, targets: Ints, rate: float) -> float:
        """A step for each pair in turn, on one thread so that a seed fixes the result. Returns the loss."""
        descend = _compiled(self._v.shape[1], targets.shape[1])
        return descend(self._v, self._u, centres, targets, np.float32(rate))

    def beliefs(self, centre: int, targets: Ints) -> Floats:
        """σ(v · u): the model's probability that each target is a true context of the centre."""
        return 0.5 + 0.5 * np.tanh(self.contexts[targets] @ self.vectors[centre] / 2)


@cache
def _compiled(width: int, count: int) -> Callable[..., float]:
    """The loop for rows of `width` numbers and `count` targets a pair. It is compiled for each such size."""

    @njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
    def descend(v: Floats, u: Floats, centres: Ints, targets: Ints, rate: float) -> float:
        one, bound = np.float32(1), np.float32(20)  # keeps the likelihood above 0
        scores, pulls = np.empty(count, np.float32), np.empty(count, np.float32)
        loss, likelihood = 0.0, 1.0
        for pair in range(len(centres)):
            centre, soon = centres[pair], min(pair + 2, len(centres) - 1)
            prefetch(v, centres[soon], width)
            for t in range(count):
                prefetch(u, targets[soon, t], width)
                scores[t] = dot(v, centre, u, targets[pair, t], width)

            # Only the first target is true. Pull it and the centre together and push the others away, each
            # by how wrong the model was about it.
            for t in range(count):
                sign = one if t == 0 else -one
                right = one / (one + np.exp(min(-sign * scores[t], bound)))
                likelihood *= right
                pulls[t] = rate * sign * (one - right)
            step = zero_row(width)
            for t in range(count):
                add(step, 0, pulls[t], u, targets[pair, t], width)
                add(u, targets[pair, t], pulls[t], v, centre, width)
            add(v, centre, one, step, 0, width)

            if likelihood < 1e-30:  # one logarithm for many pairs
                loss, likelihood = loss - np.log(likelihood), 1.0
        return loss - np.log(likelihood)

    return descend
