"""How unevenly a cloud of directions fills its space, as it is and once centred."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.vectors import as_matrix, has_direction, unit_rows

_SPECTRUM = 50


@dataclass(frozen=True)
class Spread:
    mean_cosine: float  # over all pairs of different rows, which is what random pairs estimate
    effective_dimension: float  # (sum of eigenvalues)² / sum of their squares
    spectrum: Floats  # the leading directions' shares of the sum of squares


@dataclass(frozen=True)
class Anisotropy(Result):
    points: int
    dimensions: int
    raw: Spread
    centred: Spread  # the mean direction is subtracted, and the rows are scaled to length 1 again

    def table(self) -> Table:
        row: dict[str, float] = {"points": self.points}
        for name in ("mean_cosine", "effective_dimension"):
            row |= {name: getattr(self.raw, name), f"{name}_centred": getattr(self.centred, name)}
        return [row]


def anisotropy(vectors: ArrayLike) -> Anisotropy:
    unit = _directions(as_matrix(vectors, "vectors"))
    return Anisotropy(len(unit), unit.shape[1], _spread(unit), _spread(_directions(unit - unit.mean(axis=0))))


def _directions(vectors: Floats) -> Floats:
    if (usable := has_direction(vectors)).sum() < 2:
        raise EnsyError("Anisotropy needs two or more different directions.")
    return unit_rows(vectors if usable.all() else vectors[usable])


def _spread(unit: Floats) -> Spread:
    n, total = len(unit), unit.sum(axis=0, dtype=np.float64)
    gram = unit @ unit.T if n < unit.shape[1] else unit.T @ unit  # both have the same eigenvalues
    shares = np.maximum(np.linalg.eigvalsh(gram.astype(np.float64))[::-1], 0) / n
    mean_cosine = (total @ total - n) / (n * (n - 1))
    return Spread(float(mean_cosine), float(1 / (shares @ shares)), shares[:_SPECTRUM].astype(np.float32))
