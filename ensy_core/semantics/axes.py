"""Axes as directions in a space: semantic projection (Grand et al. 2022), and how far each can be trusted."""

import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ensy_core.base import memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.semantics.bank import Axis, Bank
from ensy_core.semantics.similarity import dots
from ensy_core.spaces.lookup import index_of, per_space, row_of
from ensy_core.spaces.space import Space

_WEAK_BELOW = 0.25
_SAMPLE = 20_000  # rows that the average word is taken from


@dataclass(frozen=True)
class FittedAxis:
    name: str
    high: str
    low: str
    pairs: list[tuple[str, str]]  # those that the space holds, as it spells them
    absent: list[str]  # anchors that it does not hold
    agreement: float | None  # mean cosine of a pair with the axis of the others; None for a lone pair
    weak: bool


@dataclass(frozen=True, eq=False)
class Axes:
    """A bank in one space."""

    fitted: list[FittedAxis]
    directions: Floats  # [A, d], unit rows
    middle: Floats  # [A], where the average word lies
    notes: list[str]

    def positions(self, vectors: Floats) -> Floats:
        """[n, A]: cosines with the axes, measured from the average word's."""
        return dots(vectors, self.directions) - self.middle


def axis_scores(space: Space, pairs: Iterable[Sequence[str]], words: Iterable[str]) -> Floats:
    """Each word's cosine with the mean difference of `pairs`. It is high for words like each pair's first."""
    pairs = list(pairs)
    if not pairs or any(isinstance(pair, str) or len(pair) != 2 for pair in pairs) or isinstance(words, str):
        raise EnsyError('Give pairs of words and a list of words: [("large", "small")], ["whale", "mouse"].')
    ends = np.array([[row_of(space, word) for word in pair] for pair in pairs])
    if (direction := _direction(_differences(space, ends))) is None:
        raise EnsyError("These pairs cancel out, which leaves no axis. Put the same end first in each pair.")
    return space.vectors[[row_of(space, word) for word in words]] @ direction


def fit_bank(space: Space, bank: Bank) -> Axes:
    """Every axis of which the space holds at least one pair."""
    return memo.get(("axes", weakref.ref(space), bank), lambda: _fit_bank(space, bank), most=64)


@per_space
def _average(space: Space) -> Floats:
    return space.vectors[:: -(-len(space) // _SAMPLE)].mean(axis=0)


def _fit_bank(space: Space, bank: Bank) -> Axes:
    fits = {axis.name: _fit(space, axis) for axis in bank.axes}
    held = [fit for fit in fits.values() if fit]
    directions = np.array([fit[1] for fit in held], np.float32).reshape(-1, space.vectors.shape[1])
    lost = [name for name, fit in fits.items() if not fit]
    notes = [f"Axes left out, as their pairs are absent or cancel out: {listed(lost)}."] if lost else []
    return Axes([fit[0] for fit in held], directions, directions @ _average(space), notes)


def _fit(space: Space, axis: Axis) -> tuple[FittedAxis, Floats] | None:
    rows = {word: index_of(space).find(word) for pair in axis.pairs for word in pair}
    found = dict.fromkeys((rows[high], rows[low]) for high, low in axis.pairs)
    ends = np.array([pair for pair in found if None not in pair and pair[0] != pair[1]], int).reshape(-1, 2)
    differences = _differences(space, ends)
    if (direction := _direction(differences)) is None:
        return None
    agreement = _agreement(ends, differences)
    # Three standard errors of the agreement among random pairs; it matters in spaces of few dimensions.
    chance = 3 * np.sqrt(2 / differences.shape[1] / min(len(set(end)) for end in ends.T))
    weak = agreement is None or bool(agreement < max(_WEAK_BELOW, chance))
    pairs = [(space.labels[high], space.labels[low]) for high, low in ends]
    absent = [word for word, row in rows.items() if row is None]
    return FittedAxis(axis.name, axis.high, axis.low, pairs, absent, agreement, weak), direction


def _differences(space: Space, ends: Ints) -> Floats:
    return space.vectors[ends[:, 0]] - space.vectors[ends[:, 1]]


def _direction(differences: Floats) -> Floats | None:
    total = differences.sum(axis=0)
    return total / length if (length := np.linalg.norm(total)) > 1e-5 else None


def _agreement(ends: Ints, differences: Floats) -> float | None:
    """Leave one out. Pairs that share a word with it go too, since they would agree for that reason alone."""
    apart = ~(ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    others = apart.astype(np.float32) @ differences
    scale = np.linalg.norm(others, axis=1) * np.linalg.norm(differences, axis=1)
    tested = scale > 0
    return (
        float(np.mean((others * differences).sum(axis=1)[tested] / scale[tested])) if tested.any() else None
    )
