"""Skip-gram with negative sampling (Mikolov et al. 2013), by stochastic gradient descent.

A word has a vector v in one table for when it is the centre, and a vector u in another for when it is
context. The loss of a pair is  −log σ(v · u_context) − Σ log σ(−v · u_negative).
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit

from ensy_core.base.arrays import Floats, Ints
from ensy_core.training.memory import LINE, on_cache_lines, prefetch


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
    """The loop for rows of `width` numbers and `count` targets a pair. Fixed sizes let it be unrolled."""

    @njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
    def descend(v: Floats, u: Floats, centres: Ints, targets: Ints, rate: float) -> float:
        one, bound = np.float32(1), np.float32(20)  # σ(20) is 1 in float32
        errors, step = np.empty(count, np.float32), np.zeros(width, np.float32)
        loss = 0.0
        for pair in range(len(centres)):
            soon = min(pair + 2, len(centres) - 1)
            for i in range(0, width, LINE):
                prefetch(v, centres[soon], i)
                for t in range(count):
                    prefetch(u, targets[soon, t], i)

            # Guess, for each target, whether it is the true context. Only the first one is.
            centre, likelihood = centres[pair], 1.0
            for t in range(count):
                target, score = targets[pair, t], np.float32(0)
                for i in range(width):
                    score += v[centre, i] * u[target, i]
                sign = one if t == 0 else -one
                right = one / (one + np.exp(min(max(-sign * score, -bound), bound)))
                likelihood *= right
                errors[t] = sign * (one - right)
            loss -= np.log(likelihood)

            # Pull the centre and its context together, and push the negatives away, each by its error.
            for t in range(count):
                target, pull = targets[pair, t], rate * errors[t]
                for i in range(width):
                    step[i] += pull * u[target, i]
                    u[target, i] += pull * v[centre, i]
            for i in range(width):
                v[centre, i] += step[i]
                step[i] = 0
        return loss

    return descend
