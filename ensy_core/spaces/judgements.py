"""How well a space's cosines agree with people's ratings of word pairs."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.settings import BORROWED
from ensy_core.spaces.lookup import index_of
from ensy_core.spaces.space import Space

# Hill et al. 2015 and Finkelstein et al. 2002.
RATINGS = {"SimLex-999": "simlex999.txt", "WordSim-353": "wordsim353.tsv"}
_FEWEST_PAIRS = 10


@dataclass(frozen=True)
class RankCorrelation:
    spearman: float | None  # None where too few pairs are held for it to mean anything
    pairs: int  # those with both words in the space
    total: int


def similarity_scores(space: Space) -> dict[str, RankCorrelation]:
    """Spearman's correlation of cosines with the ratings of SimLex-999 and WordSim-353."""
    return {name: agreement(space, name) for name in RATINGS}


@cache
def rated_pairs(name: str) -> list[tuple[str, str, float]]:
    rows = (
        line.split("\t")
        for line in (BORROWED / RATINGS[name]).read_text("utf-8").splitlines()
        if not line.startswith("#")
    )
    return [(first, second, float(rating)) for first, second, rating in rows]


def agreement(space: Space, name: str) -> RankCorrelation:
    """The score on one of `RATINGS`."""
    find, rated = index_of(space).find, rated_pairs(name)
    held = [pair for pair in ((find(a), find(b), rating) for a, b, rating in rated) if None not in pair]
    if len(held) < _FEWEST_PAIRS:
        return RankCorrelation(None, len(held), len(rated))
    first, second, ratings = map(np.array, zip(*held, strict=True))
    cosines = np.einsum("ij,ij->i", space.vectors[first], space.vectors[second])
    spearman = float(np.corrcoef(_ranks(cosines), _ranks(ratings))[0, 1]) if np.ptp(cosines) else None
    return RankCorrelation(spearman, len(held), len(rated))


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. (Importing scipy.stats for this would take longer than the scoring.)"""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
