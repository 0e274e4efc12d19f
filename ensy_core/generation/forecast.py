"""Next-token distributions in a form that gives their chances at any temperature and cut."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.generation.sampler import COLDEST, HOTTEST

if TYPE_CHECKING:
    from torch import Tensor

TEMPERATURES = np.arange(1, 41) * HOTTEST / 40  # the stops of the page's control, after 0
RUNG_UNIT = 8191  # the root of a gap is at most 8, so in these units it fits 16 bits
_SINGLE = (48, 288)  # rungs of one token: the fewest and the most
_GROWTH = 1.15  # how much further down each later rung ends

# Tokens are counted in bins that are even in the root of their gap, and so finest where they weigh most.
# With each bin's mean kept too, a token's weight is off by at most gap / (2 * 256^2 * T^2).
_PER_ROOT = 256
_WIDEST_GAP = 64  # a token this far behind weighs e^-32 even at the hottest
_CENTRES = (np.arange(_PER_ROOT * 8 + 1, dtype=np.float32) / _PER_ROOT) ** 2
_ROWS = 16  # binned at once, to stay in the processor's cache


@dataclass(frozen=True)
class Ladder:
    """All of each row's logits, from the highest down, in about a hundred rungs. The browser sums them."""

    gaps: Floats  # [n, k]: how far the named tokens' logits are below their row's highest
    rungs: Ints  # [n, rungs] uint16: the mean gap of each one's tokens is (value / RUNG_UNIT) ** 2
    sizes: Ints  # [rungs]: how many tokens each has


@dataclass(frozen=True)
class TopLogits(Ladder):
    ids: Ints  # [n, k], likeliest first
    named: int  # k
    penalised: Ladder | None = None  # under a repetition penalty


@dataclass(frozen=True)
class LogitHistogram:
    """Each row's likeliest tokens, and a histogram of all its logits."""

    ids: Ints  # [n, k]
    gaps: Floats  # [n, k]
    leading: Floats  # [n, single rungs]: the smallest gaps
    counts: Floats  # [n, bins]
    sums: Floats  # [n, bins]: of the gaps in each bin

    def norms(self, temperatures: Floats) -> Floats:
        """[n, temperatures]: the sum of exp(-gap / T) over the vocabulary, to first order within a bin."""
        from torch import from_numpy  # NumPy's own product would leave its threads spinning on the cores

        def product(left: Floats, right: Floats) -> Floats:
            return (from_numpy(left) @ from_numpy(right.astype(np.float32))).numpy()

        temperatures = np.maximum(temperatures, COLDEST)
        exponents = _CENTRES[:, None] / temperatures
        weights = np.where(exponents < 40, np.exp(-exponents), 0)  # subnormal numbers are slow to multiply
        offsets = self.sums - self.counts * _CENTRES
        return np.maximum(product(self.counts, weights) - product(offsets, weights / temperatures), 1)

    def probabilities(self, temperature: float) -> Floats:
        """[n, k], of the whole vocabulary. Temperature 0 is greedy."""
        if temperature == 0:
            return np.broadcast_to(np.arange(self.ids.shape[1]) == 0, self.ids.shape).astype(np.float32)
        weights = np.exp(-self.gaps.astype(float) / max(temperature, COLDEST))
        return (weights / self.norms(np.array([temperature]))).astype(np.float32)

    def forecast(self) -> TopLogits:
        counts, sums = (part.cumsum(axis=1, dtype=float) for part in (self.counts, self.sums))
        single, tokens = self.leading.shape[1], counts[0, -1]
        ends = np.unique(np.minimum(single * _GROWTH ** np.arange(100), tokens).round())
        totals = np.array([np.interp(ends, *row) for row in zip(counts, sums, strict=True)])
        gaps = np.hstack([self.leading, np.diff(totals) / np.diff(ends)]).clip(0, _WIDEST_GAP)
        sizes = np.append(np.ones(single), np.diff(ends)).astype(np.int32)
        return TopLogits(
            self.gaps,
            np.rint(np.sqrt(gaps) * RUNG_UNIT).astype(np.uint16),
            sizes,
            self.ids,
            self.ids.shape[1],
        )


def spectrum_of(blocks: Iterable[Tensor], k: int, padding_ids: Tensor) -> LogitHistogram:
    """From blocks of logits, which it uses up. `padding_ids` count, but have no token to return."""
    import torch

    single = int(np.clip(6 * k, *_SINGLE))  # so that a penalty seldom pushes a named token beyond them

    def count(logits: Tensor) -> tuple[Tensor, ...]:
        gaps = torch.sub(logits.amax(dim=1, keepdim=True), logits, out=logits)
        named = gaps.index_fill(1, padding_ids, torch.inf) if len(padding_ids) else gaps
        top = named.topk(min(max(k, single), gaps.shape[1] - len(padding_ids)), largest=False)
        bins = gaps.clamp_(max=_WIDEST_GAP).sqrt().mul_(_PER_ROOT).add_(0.5).long()
        counts, sums = gaps.new_zeros(2, len(gaps), len(_CENTRES))
        counts.scatter_add_(1, bins, gaps.new_ones(1).expand_as(gaps))
        return (
            top.indices[:, :k].int(),
            top.values[:, :k],
            top.values[:, :single],
            counts,
            sums.scatter_add_(1, bins, gaps),
        )

    size = devices.batch(_ROWS, padding_ids.device)
    # `map` lets go of each block before the next is made, so that they can all use the same memory.
    parts = chain.from_iterable(map(lambda block: [count(rows) for rows in block.split(size)], blocks))  # noqa: C417
    return LogitHistogram(*(torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True)))
