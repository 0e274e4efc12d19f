"""What the Semantic Axes page shows of a space: a word, two words, an analogy, or a list on the axes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, left_out
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.axes import FittedAxis, fit_bank
from ensy_core.semantics.bank import Bank
from ensy_core.semantics.discovery import Direction, bearings, discover
from ensy_core.semantics.similarity import Ranking, analogy, nearest, variants
from ensy_core.spaces.judgements import RankCorrelation, similarity_scores
from ensy_core.spaces.lookup import look_up, per_space, require, word_of
from ensy_core.spaces.space import Space
from ensy_core.spaces.word import Word, distinct, notes_on

_SALIENT = 10


@dataclass(frozen=True)
class About:
    """The space that a result was found in."""

    name: str
    words: int
    dimensions: int
    scores: dict[str, RankCorrelation]
    notes: list[str]

    def sentences(self) -> list[str]:
        scores = ", ".join(
            f"{score.spearman:.2f} on {name} ({score.pairs} pairs)"
            for name, score in self.scores.items()
            if score.spearman is not None
        )
        rated = [f"Agreement with people's ratings: {scores}."] if scores else []
        return [f"{self.name}: {self.words:,} words, d = {self.dimensions}.", *self.notes, *rated]


@dataclass(frozen=True, eq=False)
class Placed(Result):
    space: About
    labels: list[str]
    axes: list[FittedAxis]
    positions: Floats  # [labels, axes], from the average word
    notes: list[str]

    def table(self) -> Table:
        return _axis_rows(self, list(range(len(self.axes))), len(self.labels))


@dataclass(frozen=True, eq=False)
class Wander(Placed):
    """`labels` are the word and then its neighbours, nearest first."""

    salient: list[int]  # the axes that the word loads on most
    cosines: Floats  # [labels]
    angles: Floats  # [labels], on the map
    groups: Ints  # [labels]; -1 for the word
    directions: list[Direction]
    along: Floats  # [labels, directions], from the neighbourhood's mean

    def table(self) -> Table:
        return _axis_rows(self, self.salient, 1)


@dataclass(frozen=True, eq=False)
class Pair(Placed):
    """`labels` are the two words and then the neighbours of either."""

    cosine: float
    salient: list[int]  # the axes on which they differ most
    cosines: Floats  # [labels, 2]
    near: np.ndarray  # [labels, 2] bool: among that word's k nearest

    def table(self) -> Table:
        return _axis_rows(self, self.salient, 2)


@dataclass(frozen=True, eq=False)
class Analogy(Result):
    space: About
    inputs: list[str]  # word, minus, plus
    answers: Ranking
    hidden: Ranking  # the inputs that are nearer than the first answer
    plane: Floats  # [3 + answers + 1, 2]: inputs, answers and the sum, in the plane through the inputs
    notes: list[str]

    def caveat(self) -> str:
        if not self.hidden:
            return "The inputs are left out of the answers; here none of them would have come first."
        word, cosine = self.hidden[0]
        return (
            f"The inputs are left out, which hides that the nearest word is “{word}” itself ({cosine:.2f})."
        )

    def table(self) -> Table:
        return [{"word": word, "cosine": cosine} for word, cosine in self.answers]


@per_space
def about(space: Space) -> About:
    return About(space.origin.name, len(space), space.vectors.shape[1], similarity_scores(space), space.notes)


def place(space: Space, bank: Bank, words: Sequence[str]) -> Placed:
    found, absent = look_up(space, words)
    placed, _ = _placed(space, bank, distinct(found.values()), [], notes_on(found))
    if absent:
        placed.notes.append(left_out(f", as not in {space.origin.name}", absent))
    return placed


def wander(space: Space, bank: Bank, word: str, k: int) -> Wander:
    query = word_of(space, word)
    near, cosines = nearest(space, query.vector, k, variants(space, query))
    if not len(near):
        raise EnsyError(f"{space.origin.name} has only one word. Choose a larger space.")
    placed, vectors = _placed(space, bank, [query], near.tolist(), notes_on({word: query}))
    angles, groups = bearings(vectors[0], vectors[1:])
    directions, units, centre = discover(placed.labels[1:], vectors[1:], fit_bank(space, bank))
    return Wander(
        **vars(placed),
        salient=_largest(placed.positions[0]),
        cosines=np.insert(cosines, 0, 1),
        angles=np.insert(angles, 0, 0),
        groups=np.insert(groups, 0, -1),
        directions=directions,
        along=(vectors - centre) @ units.T,
    )


def pair(space: Space, bank: Bank, first: str, second: str, k: int) -> Pair:
    found = require(space, first, second)
    both = [found[first], found[second]]
    without = [row for word in both for row in variants(space, word)]
    near = [nearest(space, word.vector, k, without)[0].tolist() for word in both]
    rows = list(dict.fromkeys(near[0] + near[1]))
    placed, vectors = _placed(space, bank, both, rows, notes_on(found))
    return Pair(
        **vars(placed),
        cosine=float(np.clip(vectors[0] @ vectors[1], -1, 1)),
        salient=_largest(placed.positions[0] - placed.positions[1]),
        cosines=vectors @ vectors[:2].T,
        near=np.array([np.isin([-1, -1, *rows], own) for own in near]).T,
    )


def worked_analogy(space: Space, word: str, minus: str, plus: str, k: int) -> Analogy:
    answers, found = analogy(space, word, minus, plus, k), require(space, word, minus, plus)
    given = [found[word], found[minus], found[plus]]
    inputs, points = [each.label for each in given], np.stack([each.vector for each in given])
    total = points[0] - points[1] + points[2]
    own = dict(zip(inputs, (points @ total / np.linalg.norm(total)).tolist(), strict=True))
    best = answers[0][1] if answers else -1
    hidden = sorted((pair for pair in own.items() if pair[1] > best), key=lambda pair: -pair[1])
    points = np.vstack([points, *(word_of(space, label).vector for label, _ in answers), total]) - points[1]
    basis, spans = np.linalg.qr(points[[2, 0]].T)
    plane = points @ (basis * np.where(spans.diagonal() < 0, -1, 1))
    return Analogy(
        about(space),
        inputs,
        answers,
        hidden,
        np.pad(plane, ((0, 0), (0, 2 - plane.shape[1]))).astype(np.float32),
        answers.notes,
    )


def _placed(
    space: Space, bank: Bank, words: list[Word], rows: list[int], notes: list[str]
) -> tuple[Placed, Floats]:
    """These words and then these rows, with their vectors."""
    axes = fit_bank(space, bank)
    labels = [*(word.label for word in words), *(space.labels[row] for row in rows)]
    vectors = np.vstack([*(word.vector for word in words), space.vectors[rows]])
    return Placed(about(space), labels, axes.fitted, axes.positions(vectors), notes + axes.notes), vectors


def _largest(values: Floats) -> list[int]:
    return np.argsort(-np.abs(values), kind="stable")[:_SALIENT].tolist()


def _axis_rows(placed: Placed, axes: list[int], words: int) -> Table:
    """One row an axis, with the positions of the first few words."""
    labels = [f"at {label}" for label in placed.labels[:words]]
    return [
        {
            "axis": axis.name,
            "low": axis.low,
            "high": axis.high,
            "agreement": axis.agreement,
            "weak": axis.weak,
        }
        | dict(zip(labels, placed.positions[:words, column].tolist(), strict=True))
        for column, axis in ((column, placed.axes[column]) for column in axes)
    ]
