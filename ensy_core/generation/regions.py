"""Names for the regions of a vocabulary's map or sphere, so that a direction there means something."""

from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.models.vocabulary import Vocabulary

_NAMES, _FEWEST = 3, 40  # tokens that name a region, and that make one
_CORE = 0.25  # of its tokens, the nearest to its middle
_ACROSS, _DOWN, _ON_SPHERE = 4, 3, 16


@dataclass(frozen=True)
class TokenRegion:
    place: list[float]
    examples: list[str]  # the commonest tokens around there


@dataclass(frozen=True)
class TokenRegions(Result):
    regions: list[TokenRegion]

    def table(self) -> Table:
        return [
            dict(zip("xyz", region.place, strict=False)) | {"examples": " ".join(region.examples)}
            for region in self.regions
        ]


def token_regions(places: Floats, vocabulary: Vocabulary) -> TokenRegions:
    """`places` are by token id: [V, 2] on the unit square, or [V, 3] on the unit sphere."""
    sites = _on_square() if places.shape[1] == 2 else _on_sphere()
    nearest = np.linalg.norm(places[:, None] - sites, axis=2).argmin(axis=1)
    regions = []
    for ids in (np.flatnonzero(nearest == site) for site in range(len(sites))):
        if len(ids) >= _FEWEST:
            away = np.linalg.norm(places[ids] - (middle := np.median(places[ids], axis=0)), axis=1)
            core = ids[away <= np.quantile(away, _CORE)].tolist()  # tokenizers number the commonest first
            legible = [id for id in core[:200] if _is_legible(vocabulary, id)] or core
            regions.append(TokenRegion(middle.tolist(), [*map(vocabulary.label, legible[:_NAMES])]))
    return TokenRegions(regions)


def _is_legible(vocabulary: Vocabulary, id: int) -> bool:
    text = vocabulary.text(id).strip()
    return id not in vocabulary.special and 2 < len(text) < 12 and "\\" not in text and text.isprintable()


def _on_square() -> Floats:
    return (np.array([*np.ndindex(_ACROSS, _DOWN)]) + 0.5) / (_ACROSS, _DOWN)


def _on_sphere() -> Floats:
    """A Fibonacci lattice."""
    number = np.arange(_ON_SPHERE) + 0.5
    height, angle = 1 - 2 * number / _ON_SPHERE, np.pi * (1 + 5**0.5) * number
    return np.column_stack(
        [np.sqrt(1 - height**2) * np.cos(angle), height, np.sqrt(1 - height**2) * np.sin(angle)]
    )
