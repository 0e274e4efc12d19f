"""Unit vectors in 12 bits a number: three eighths of their float32 size, with cosines right to 1e-4."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ensy_core.base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class CompactRows(NDArrayOperatorsMixin):
    """Stands in for a space's `vectors`. Indexing unpacks just those rows; other uses unpack them all."""

    coarse: Ints  # [N, d] int8, all that a search has to read
    fine: Ints  # [N, ceil(d / 2)] uint8: what rounding left over, in sixteenths, two numbers a byte
    steps: Floats  # [N], the worth of one coarse unit
    slack: float  # no coarse row is farther than this from its whole row

    @property
    def shape(self) -> tuple[int, ...]:
        return self.coarse.shape

    @property
    def nbytes(self) -> int:
        return self.coarse.nbytes + self.fine.nbytes + self.steps.nbytes

    def __len__(self) -> int:
        return len(self.coarse)

    def __getitem__(self, rows: Any) -> Floats:
        if isinstance(rows, tuple):
            return self[:][rows]
        fine = self.fine[rows]
        sixteenths = np.concatenate([fine >> 4, fine & 15], axis=-1)[..., : self.shape[1]]
        return (self.coarse[rows] + (sixteenths - np.float32(7.5)) / 16) * self.steps[rows, None]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        return np.asarray(self[:], dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self[:], name)

    def rough_dots(self, query: Floats) -> tuple[Floats, float]:
        """Each row's dot product with a unit `query`, and a bound on their error."""
        from ensy_core.semantics.kernels import scaled_dots

        levels = min(2**15 - 1, 2**31 // (128 * len(query)))  # so that no sum overflows
        step = np.abs(query).max() / levels
        whole = np.rint(query / step).astype(np.int16)
        error = self.slack + (1 + self.slack) * float(np.linalg.norm(whole * step - query))
        return scaled_dots(self.coarse, whole, self.steps, step), error


def compact(blocks: Iterable[Floats], shape: tuple[int, ...]) -> CompactRows:
    """Pack consecutive blocks of unit rows, so that the float32 table need never exist whole."""
    (count, width), half = shape, (shape[1] + 1) // 2
    coarse, fine = np.empty(shape, np.int8), np.empty((count, half), np.uint8)
    steps, slack, start = np.empty(count, np.float32), 0.0, 0
    for block in blocks:
        rows = slice(start, start := start + len(block))
        steps[rows] = np.abs(block).max(axis=1) / 127
        levels = np.floor(block * (16 / steps[rows, None]) + 8).astype(np.int16)
        coarse[rows] = levels >> 4
        rest = (levels & 15).astype(np.uint8)
        fine[rows] = rest[:, :half] << 4
        fine[rows, : width - half] |= rest[:, half:]
        off = rest - np.float32(7.5)
        slack = max(slack, float((np.sqrt(np.einsum("ij,ij->i", off, off)) * steps[rows]).max()) / 16)
    return CompactRows(coarse, fine, steps, slack)  # type: ignore[abstract]
