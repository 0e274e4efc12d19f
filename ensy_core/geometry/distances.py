"""Blocks of distances from some points to all others. A point is infinitely far from itself."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.geometry import kernels
from ensy_core.geometry.blocks import BLOCK_CELLS, for_blocks, split

_DIRECT_UP_TO = 16  # dimensions; beyond this a matrix product is faster than differences
_FEWEST_ROWS = 32  # of a block: each reads all the points, which for fewer takes longer than the product
_GPU_FROM = 20_000  # points; fewer take less time than starting PyTorch


class Distances:
    """Squared Euclidean distances. Between `unit` rows they are 2 - 2 cos, and so rank as cosines do."""

    def __init__(self, points: Floats, *, unit: bool) -> None:
        self.count, self._by_product = len(points), unit and points.shape[1] > _DIRECT_UP_TO
        self._points: Any = np.ascontiguousarray(points, np.float32)
        self._columns: Any = self._points.T if self._by_product else np.ascontiguousarray(self._points.T)

    def for_blocks(self, rows: int, work: Callable[[slice], None], stage: str, progress: Progress) -> None:
        for_blocks(rows, min(self.count, BLOCK_CELLS // _FEWEST_ROWS), work, stage, progress)

    def block(self, rows: Ints) -> Any:
        """[len(rows), N]"""
        if self._by_product:
            block = (-2 * self._points[rows]) @ self._columns
            block += 2
        else:
            block = self._by_differences(self._points[rows])
        block[np.arange(len(rows)), rows] = np.inf
        return block

    def smallest(self, block: Any, k: int) -> Ints:
        """The columns of each row's k smallest, nearest first. Ties go to the lower column."""
        return kernels.smallest(block, k)

    def ranks_of(self, block: Any, columns: Ints) -> Ints:
        """Each one's rank in its row; 1 is nearest."""
        return kernels.ranks_of(block, columns)

    def cosines(self, block: Any, columns: Ints) -> Floats:
        return np.clip(1 - self._values(block, columns) / 2, -1, 1)

    def _values(self, block: Any, columns: Ints) -> Floats:
        return np.take_along_axis(block, columns, axis=1)

    def _by_differences(self, points: Any) -> Any:
        return kernels.squared_distances(points, self._columns)


class DeviceDistances(Distances):
    """The same through PyTorch. Blocks stay on the device, and only k numbers a row come back."""

    def __init__(self, points: Floats, *, unit: bool) -> None:
        import torch

        super().__init__(points, unit=unit)
        device = devices.resolve()
        self._cells = devices.batch(8 * BLOCK_CELLS, device)
        devices.need(
            self._points.nbytes + 12 * self._cells, device, f"Ranking {self.count:,} points", "Use fewer"
        )
        self._points = torch.tensor(self._points, device=device)
        self._columns = self._points.T

    def for_blocks(self, rows: int, work: Callable[[slice], None], stage: str, progress: Progress) -> None:
        for part in split(rows, min(rows, -(-rows * self.count // self._cells))):
            progress(stage, part.start / rows)
            work(part)

    def smallest(self, block: Any, k: int) -> Ints:
        candidates = _in_lowest_groups(block, k + 1)
        values, places = block.gather(1, candidates).topk(k + 1, largest=False)
        columns, order = candidates.gather(1, places).sort()
        columns = columns.gather(1, values.gather(1, order).argsort(stable=True))
        tied = values[:, k] == values[:, k - 1]  # where `topk` chose among equals as it liked
        columns[tied] = block[tied].argsort(stable=True)[:, : k + 1]
        return columns[:, :k].cpu().numpy()

    def ranks_of(self, block: Any, columns: Ints) -> Ints:
        import torch

        every, ranks = torch.arange(self.count, device=block.device), []
        for column in torch.from_numpy(columns).to(block.device).long().split(1, dim=1):
            value = block.gather(1, column)
            ranks.append(1 + torch.where(every < column, block <= value, block < value).count_nonzero(dim=1))
        return torch.stack(ranks, dim=1).cpu().numpy()

    def _values(self, block: Any, columns: Ints) -> Floats:
        return block[np.arange(len(columns))[:, None], columns].cpu().numpy()

    def _by_differences(self, points: Any) -> Any:
        block = points.new_zeros(len(points), self.count)
        for axis, column in enumerate(self._columns):
            block += (column - points[:, axis, None]).square_()
        return block


def _in_lowest_groups(block: Any, count: int) -> Any:
    """Columns among which each row's `count` smallest lie, in one pass, where `topk` takes many."""
    import torch

    size = max(1, int((block.shape[1] / count) ** 0.5))
    grouped, every = block.shape[1] // size * size, torch.arange(block.shape[1], device=block.device)
    lowest = block[:, :grouped].unflatten(1, (-1, size)).amin(dim=2).topk(count, largest=False).indices
    return torch.cat(
        [every[:grouped].view(-1, size)[lowest].flatten(1), every[grouped:].expand(len(block), -1)], 1
    )


def distances_among(points: Floats, *, unit: bool) -> Distances:
    on_gpu = len(points) >= _GPU_FROM and devices.is_cuda()
    return (DeviceDistances if on_gpu else Distances)(points, unit=unit)
