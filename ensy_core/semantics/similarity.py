"""Neighbours, similarity and analogies by cosine, on any space."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.result import ResultList
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.compact import CompactRows
from ensy_core.spaces.lookup import index_of, row_of
from ensy_core.spaces.space import Space

Ranking = list[tuple[str, float]]
_THREADED = 25_000_000  # multiplications


class Neighbors(ResultList[tuple[str, float]]):
    """Words with their cosines, nearest first. Its source says what they are near to."""

    def table(self) -> Table:
        return [{"word": word, "cosine": cosine} for word, cosine in self]

    def _brief(self, item: tuple[str, float]) -> str:
        return f"{item[0]} {item[1]:.3f}"


def neighbors(space: Space, word: str, k: int = 10) -> Neighbors:
    """The `k` words nearest to `word`, each with its cosine."""
    row = row_of(space, word)
    found = ranking(space, *nearest(space, space.vectors[row], k, without=[row]))
    return Neighbors(found).made_from(f"“{space.labels[row]}” in {space.origin.name}")


def similarity(space: Space, first: str, second: str) -> float:
    """The cosine of two words."""
    return float(np.clip(space.vectors[row_of(space, first)] @ space.vectors[row_of(space, second)], -1, 1))


def analogy(
    space: Space, word: str, minus: str, plus: str, k: int = 10, *, keep_inputs: bool = False
) -> Neighbors:
    """The words nearest to `word - minus + plus`.

    The three inputs, in any letter case, are left out unless `keep_inputs` is set. That flatters the method:
    the nearest word of all is usually `word` or `plus` itself.
    """
    inputs = (word, minus, plus)
    start, down, up = space.vectors[[row_of(space, given) for given in inputs]]
    if (length := np.linalg.norm(target := start - down + up)) < 1e-6:
        raise EnsyError("These three words cancel out, which leaves no direction. Change one of them.")
    without = [] if keep_inputs else [row for given in inputs for row in index_of(space).spellings(given)]
    found = ranking(space, *nearest(space, target / length, k, without))
    return Neighbors(found).made_from(f"“{word}” − “{minus}” + “{plus}” in {space.origin.name}")


def nearest(space: Space, direction: Floats, k: int, without: Collection[int] = ()) -> tuple[Ints, Floats]:
    """The rows nearest to a unit vector, and their cosines. Ties go to the earlier row."""
    if not isinstance(k, Integral) or k < 1:
        raise EnsyError(f"k must be a whole number of 1 or more; got {k!r}.")
    table: Any = space.vectors
    packed = isinstance(table, CompactRows)
    scores, error = table.rough_dots(direction) if packed else (dots(table, direction[None])[:, 0], 0)
    scores[list(without)] = -np.inf
    rows = _contenders(scores, k, 2 * error)
    cosines = np.clip(table[rows] @ direction if packed else scores[rows], -1, 1)
    order = np.argsort(-cosines, kind="stable")[:k]
    return rows[order], cosines[order]


def dots(rows: Floats, others: Floats) -> Floats:
    """`rows @ others.T`, on one thread unless it is large: BLAS's threads would wait for a busy core."""
    return rows @ others.T if rows.size * len(others) > _THREADED else np.vecdot(rows[:, None], others)


def ranking(space: Space, rows: Ints, cosines: Floats) -> Ranking:
    return [(space.labels[row], cosine) for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True)]


def _contenders(scores: Floats, k: int, margin: float) -> Ints:
    """The rows within `margin` of the k-th best score."""

    def floor(values: Floats) -> float:
        return max(-2, np.partition(values, -k)[-k] - margin) if len(values) > k else -2

    rows = np.flatnonzero(scores >= floor(scores[::32]))  # a sample's k-th best is never above the true one
    return rows[scores[rows] >= floor(scores[rows])]
