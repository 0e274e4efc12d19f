"""Taking out of a table of words what they all have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.geometry.vectors import lengths, unit_rows
from ensy_core.semantics.compact import compact

_LARGE = 25_000_000  # numbers, 100 MB as float32: a larger table is held compactly
_BLOCK = 2048  # rows


@dataclass(frozen=True, eq=False)
class Cleaning:
    mean: np.ndarray | None  # [d]
    leading: np.ndarray | None  # [d, n]: principal components

    def __call__(self, rows: Floats) -> Floats:
        """Unit rows."""
        rows = rows - (np.float32(0) if self.mean is None else self.mean)
        if self.leading is not None:
            rows -= rows @ self.leading @ self.leading.T
        if not (lengths(rows) > 1e-5).all():
            raise EnsyError(
                "Some words have no direction left. Centre a larger space, or remove fewer components."
            )
        return unit_rows(rows, in_place=True)

    def of_table(self, table: Floats) -> Any:
        """The same, in blocks. A large table comes back as `CompactRows`."""
        blocks: Iterator[Floats] = (self(table[at : at + _BLOCK]) for at in range(0, len(table), _BLOCK))
        if table.size > _LARGE:
            return compact(blocks, table.shape)
        return np.fromiter(chain.from_iterable(blocks), (np.float32, table.shape[1]), len(table))

    def notes(self) -> list[str]:
        count = 0 if self.leading is None else self.leading.shape[1]
        removed = f", with {count} leading component{'s' * (count > 1)} removed" if count else ""
        return [] if self.mean is None else [f"Centred on the mean word{removed}."]


def cleaning_for(table: Floats, centre: bool, remove: int) -> Cleaning:
    if not centre:
        return Cleaning(None, None)
    mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    if not remove:
        return Cleaning(mean, None)
    from ensy_core.geometry.engines.pca import principal_axes

    return Cleaning(mean, principal_axes(table, mean, remove))
