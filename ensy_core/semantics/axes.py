"""Axes as directions in a space: semantic projection (Grand et al. 2022), and how far each can be trusted."""

import warnings
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ensy_core.base import memo
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.semantics.bank import Axis, Bank, built_in_bank
from ensy_core.semantics.similarity import dots
from ensy_core.spaces.lookup import held, look_up, per_space, require
from ensy_core.spaces.space import Space
from ensy_core.spaces.word import Word, notes_on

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
    words = list(words)
    found = require(space, *(anchor for pair in pairs for anchor in pair), *words)
    if (direction := _direction(_differences([(found[high], found[low]) for high, low in pairs]))) is None:
        raise EnsyError("These pairs cancel out, which leaves no axis. Put the same end first in each pair.")
    for note in notes_on(found):  # an array has no other place for them
        warnings.warn(note, stacklevel=2)
    return np.array([found[word].vector @ direction for word in words], np.float32)


def fit_bank(space: Space, bank: Bank) -> Axes:
    """Every axis of which the space holds at least one pair."""
    return memo.get(("axes", weakref.ref(space), bank), lambda: _fit_bank(space, bank), most=64)


@per_space
def _average(space: Space) -> Floats:
    return space.vectors[:: -(-len(space) // _SAMPLE)].mean(axis=0)


def anchors_of(space: Space, bank: Bank, progress: Progress = silent) -> dict[str, Word]:
    """A built-in axis has anchors enough among the rows. Others' are estimated where need be."""
    built_in = set(built_in_bank().axes)
    own = [word for axis in bank.axes if axis not in built_in for pair in axis.pairs for word in pair]
    return look_up(space, own, progress)[0]


def _fit_bank(space: Space, bank: Bank) -> Axes:
    own = anchors_of(space, bank)
    fits = {axis.name: _fit(space, axis, own) for axis in bank.axes}
    kept = [fit for fit in fits.values() if fit]
    directions = np.array([fit[1] for fit in kept], np.float32).reshape(-1, space.vectors.shape[1])
    lost = [name for name, fit in fits.items() if not fit]
    notes = [f"Axes left out, as their pairs are absent or cancel out: {listed(lost)}."] if lost else []
    return Axes([fit[0] for fit in kept], directions, directions @ _average(space), notes + notes_on(own))


def _fit(space: Space, axis: Axis, own: dict[str, Word]) -> tuple[FittedAxis, Floats] | None:
    words = {word: own.get(word) or held(space, word) for pair in axis.pairs for word in pair}
    whole = ((high, low) for first, second in axis.pairs if (high := words[first]) and (low := words[second]))
    pairs = {(high.label, low.label): (high, low) for high, low in whole if high.label != low.label}
    if not pairs or (direction := _direction(differences := _differences(list(pairs.values())))) is None:
        return None
    ends = np.array(list(pairs))
    agreement = _agreement(ends, differences)
    # Three standard errors of the agreement among random pairs; it matters in spaces of few dimensions.
    chance = 3 * np.sqrt(2 / differences.shape[1] / min(len(set(end)) for end in ends.T))
    weak = agreement is None or bool(agreement < max(_WEAK_BELOW, chance))
    absent = [typed for typed, word in words.items() if word is None]
    return FittedAxis(axis.name, axis.high, axis.low, list(pairs), absent, agreement, weak), direction


def _differences(pairs: list[tuple[Word, Word]]) -> Floats:
    return np.stack([high.vector - low.vector for high, low in pairs])


def _direction(differences: Floats) -> Floats | None:
    total = differences.sum(axis=0)
    return total / length if (length := np.linalg.norm(total)) > 1e-5 else None


def _agreement(ends: np.ndarray, differences: Floats) -> float | None:
    """Leave one out. Pairs that share a word with it go too, since they would agree for that reason alone."""
    apart = ~(ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    others = apart.astype(np.float32) @ differences
    scale = np.linalg.norm(others, axis=1) * np.linalg.norm(differences, axis=1)
    tested = scale > 0
    return (
        float(np.mean((others * differences).sum(axis=1)[tested] / scale[tested])) if tested.any() else None
    )
