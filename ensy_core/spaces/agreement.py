"""How far several spaces agree on each word's neighbours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import unit_rows
from ensy_core.models.handle import Model
from ensy_core.models.in_context import word_states
from ensy_core.spaces.context import standardised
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
        by_word.append(_shares(near[a], near[b]))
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


def layer_overlaps(
    models: Sequence[Model], sentences: list[str], k: int, progress: Progress
) -> tuple[int, list[dict[tuple[int, int], float]]]:
    """The count of words that all can spell; and for each pair of models, their overlap by pair of layers."""
    read = [word_states(model, sentences, progress) for model in models]
    rows = [_occurrences(each.sentences, each.words) for each in read]
    shared = [word for word in rows[0] if all(word in other for other in rows)]
    if k > len(shared) - 2:
        raise EnsyError(f"K = {k} needs {k + 2} or more shared words, and there are {len(shared)}.")
    near = [
        [
            Cloud(unit_rows(standardised(layer[[places[word] for word in shared]])))
            .nearest(k, progress)
            .indices
            for layer in each.states
        ]
        for each, places in zip(read, rows, strict=True)
    ]

    def overlaps(first: list[Ints], second: list[Ints]) -> dict[tuple[int, int], float]:
        depths = np.linspace(0, [len(first) - 1, len(second) - 1], min(len(first), len(second)))
        return {
            (a, b): float(_shares(first[a], second[b]).mean()) for a, b in depths.round().astype(int).tolist()
        }

    return len(shared), [overlaps(*pair) for pair in combinations(near, 2)]


def _occurrences(sentences: list[int], words: list[str]) -> dict[tuple[int, str, int], int]:
    """Each row, by its sentence, its word and how often that has come in it."""
    counts, rows = Counter[tuple[int, str]](), {}
    for row, pair in enumerate(zip(sentences, words, strict=True)):
        counts[pair] += 1
        rows[*pair, counts[pair]] = row
    return rows


def _shares(first: Ints, second: Ints) -> Floats:
    """Of each row's neighbours, the share that both lists hold."""
    return (np.diff(np.sort(np.hstack([first, second]), axis=1), axis=1) == 0).sum(axis=1) / first.shape[1]
