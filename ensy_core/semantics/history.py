"""Similarity, neighbours and analogies followed through a series of spaces, such as a run's checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensy_core.semantics.similarity import Ranking, analogy, neighbors, similarity, variants
from ensy_core.spaces.lookup import index_of, word_of
from ensy_core.spaces.space import Space


@dataclass(frozen=True)
class Closeness:
    cosines: list[float]  # one a space
    typical: list[float]  # the mean cosine of two different words: early in training it is close to 1


@dataclass(frozen=True)
class Standings:
    rankings: list[Ranking]  # one a space
    ranks: dict[str, list[int | None]]  # each listed word's rank in every space that holds it


def similarity_history(spaces: Sequence[Space], first: str, second: str) -> Closeness:
    def typical(space: Space) -> float:
        total, n = space.vectors.sum(axis=0, dtype=np.float64), len(space)
        return float((total @ total - n) / max(1, n * (n - 1)))

    return Closeness([similarity(space, first, second) for space in spaces], list(map(typical, spaces)))


def neighbor_history(spaces: Sequence[Space], word: str, k: int) -> Standings:
    rankings: list[Ranking] = [neighbors(space, word, k) for space in spaces]
    ranks: dict[str, list[int | None]] = {label: [] for ranking in rankings for label, _ in ranking}
    for space in spaces:
        query = word_of(space, word)
        farness = -(space.vectors @ query.vector)
        farness[variants(space, query)] = np.inf
        rank_of = np.empty(len(space), int)
        rank_of[np.argsort(farness, kind="stable")] = np.arange(1, len(space) + 1)
        for label, history in ranks.items():
            other = index_of(space).find(label)
            history.append(None if other is None else int(rank_of[other]))
    return Standings(rankings, ranks)


def analogy_history(spaces: Sequence[Space], word: str, minus: str, plus: str, k: int) -> Standings:
    return Standings([analogy(space, word, minus, plus, k) for space in spaces], {})
