"""How far several spaces agree on each word's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces.space import Space

_LISTED = 30


@dataclass(frozen=True)
class Dispute:
    word: str
    overlap: float  # the mean over pairs of spaces
    neighbours: list[list[str]]  # in each space


@dataclass(frozen=True)
class Agreement(Result):
    names: list[str]
    words: int
    prose: bool = field(default=False, kw_only=True)  # they are texts
    k: int
    overlap: Floats  # [spaces, spaces]: the mean share of a word's K neighbours that two have in common
    disputes: list[Dispute]  # the words with the least overlap

    @property
    def noun(self) -> str:
        return "text" if self.prose else "word"

    def sentences(self) -> list[str]:
        return [
            f"{first} and {second} share {self.overlap[a, b]:.1%} of a {self.noun}'s {self.k} neighbours."
            for a, first in enumerate(self.names)
            for b, second in enumerate(self.names[:a])
        ]

    def table(self) -> Table:
        return [
            {self.noun: dispute.word, "overlap": dispute.overlap}
            | {
                name: (" | " if self.prose else ", ").join(near)
                for name, near in zip(self.names, dispute.neighbours, strict=True)
            }
            for dispute in self.disputes
        ]


def agreement(spaces: Sequence[Space], k: int = 10, *, progress: Progress = silent) -> Agreement:
    """Neighbours are found among the words that all the spaces have."""
    rows = [{label: row for row, label in enumerate(space.labels)} for space in spaces]
    if len(spaces) < 2:
        raise EnsyError("Agreement is between models: choose two or more.")
    words = [word for word in rows[0] if all(word in other for other in rows)]
    if not 1 <= k <= len(words) - 2:
        raise EnsyError(f"K = {k} needs {k + 2} or more shared words, and there are {len(words)}.")
    near = [
        space.take([places[word] for word in words]).cloud.nearest(k, progress).indices
        for space, places in zip(spaces, rows, strict=True)
    ]
    overlap, by_word = np.eye(len(spaces)), []
    for a, b in combinations(range(len(spaces)), 2):
        both = np.sort(np.hstack([near[a], near[b]]), axis=1)
        by_word.append((np.diff(both, axis=1) == 0).sum(axis=1) / k)
        overlap[a, b] = overlap[b, a] = by_word[-1].mean()
    shares = np.mean(by_word, axis=0)
    disputes = [
        Dispute(words[row], float(shares[row]), [[words[other] for other in found[row]] for found in near])
        for row in np.argsort(shares, kind="stable")[:_LISTED]
    ]
    return Agreement(
        [space.origin.name for space in spaces],
        len(words),
        k,
        overlap,
        disputes,
        prose=spaces[0].row_table.holds_prose,
    )
