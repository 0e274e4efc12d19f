"""Neighbours, similarity and analogies by cosine, on any space."""

from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.result import ResultList
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.compact import CompactRows
from ensy_core.spaces import english
from ensy_core.spaces.lookup import index_of, per_space, require, word_of
from ensy_core.spaces.space import Space
from ensy_core.spaces.spellings import fold
from ensy_core.spaces.word import Word, notes_on, tidy

Ranking = list[tuple[str, float]]
_THREADED = 25_000_000  # multiplications


class Neighbors(ResultList[tuple[str, float]]):
    """Words with their cosines, nearest first."""

    def __init__(
        self, found: Iterable[tuple[str, float]] = (), query: str = "", notes: Iterable[str] = ()
    ) -> None:
        super().__init__(found)
        self.query, self.notes = query, list(notes)

    def __repr__(self) -> str:
        return super().__repr__().replace(":", f" of {self.query}:", 1)

    def table(self) -> Table:
        return [{"word": word, "cosine": cosine} for word, cosine in self]

    def _brief(self, item: tuple[str, float]) -> str:
        return f"{item[0]} {item[1]:.3f}"


def neighbors(space: Space, word: str, k: int = 10) -> Neighbors:
    """The `k` words nearest to `word`, each with its cosine."""
    query = word_of(space, word)
    found = ranking(space, *nearest(space, query.vector, k, variants(space, query)))
    return Neighbors(found, f"“{query.label}”", notes_on({word: query}))


def similarity(space: Space, first: str, second: str) -> float:
    """The cosine of two words."""
    words = require(space, first, second)
    return float(np.clip(words[first].vector @ words[second].vector, -1, 1))


def analogy(
    space: Space, word: str, minus: str, plus: str, k: int = 10, *, keep_inputs: bool = False
) -> Neighbors:
    """The words nearest to `word - minus + plus`.

    The three inputs, in any letter case, are left out unless `keep_inputs` is set. That flatters the method:
    the nearest word of all is usually `word` or `plus` itself.
    """
    words = require(space, word, minus, plus)
    start, down, up = words[word], words[minus], words[plus]
    if (length := np.linalg.norm(target := start.vector - down.vector + up.vector)) < 1e-6:
        raise EnsyError("These three words cancel out, which leaves no direction. Change one of them.")
    spellings = index_of(space).spellings
    without = [] if keep_inputs else [row for given in words.values() for row in spellings(tidy(given.label))]
    found = ranking(space, *nearest(space, target / length, k, without))
    return Neighbors(found, f"“{start.label}” − “{down.label}” + “{up.label}”", notes_on(words))


def variants(space: Space, word: Word) -> list[int]:
    """The rows that would tell nothing as its neighbours: its own, and in a model's words its variants'."""
    own = [] if word.row is None else [word.row]
    if space.families is None:
        return own
    forms = (
        (text := fold(tidy(word.label)), *english.singulars(text), *english.plurals(text))
        if word.row is None
        else (word.label,)
    )
    families = space.families[[row for form in forms for row in index_of(space).spellings(form)]]
    return [*own, *np.flatnonzero(np.isin(space.families, families[families >= 0])).tolist()]


def nearest(space: Space, direction: Floats, k: int, without: Collection[int] = ()) -> tuple[Ints, Floats]:
    """The rows nearest to a unit vector, and their cosines. Ties go to the earlier row.

    Of a model's words, fragments are passed over, and only the nearest of a word's variants is listed.
    """
    if not isinstance(k, Integral) or k < 1:
        raise EnsyError(f"k must be a whole number of 1 or more; got {k!r}.")
    table: Any = space.vectors
    packed, families = isinstance(table, CompactRows), space.families
    scores, error = table.rough_dots(direction) if packed else (dots(table, direction[None])[:, 0], 0)
    scores[list(without)] = -np.inf
    if families is not None:
        scores[families < 0] = -np.inf
    rows = _contenders(scores, k * _largest_family(space), 2 * error)
    cosines = np.clip(table[rows] @ direction if packed else scores[rows], -1, 1)
    order = np.argsort(-cosines, kind="stable")
    if families is not None:
        order = order[np.sort(np.unique(families[rows[order]], return_index=True)[1])]
    return rows[order[:k]], cosines[order[:k]]


@per_space
def _largest_family(space: Space) -> int:
    return (
        1 if space.families is None else int(np.bincount(space.families[space.families >= 0]).max(initial=1))
    )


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
