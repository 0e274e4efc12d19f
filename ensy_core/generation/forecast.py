"""Next-token distributions in a form that gives their probabilities at any temperature without the model."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints

if TYPE_CHECKING:
    from torch import Tensor

HOTTEST = 2.0
TEMPERATURES = np.arange(1, 41) * HOTTEST / 40  # the stops of the page's control, after 0
NORM_UNIT = 4096  # a log normaliser is below 16, so in these units it fits 16 bits

# Tokens are counted in bins that are even in the root of their gap, and so finest where they weigh most.
# With each bin's mean kept too, a token's weight is off by at most gap / (2 * 256^2 * T^2).
_PER_ROOT = 256
_WIDEST_GAP = 64  # a token this far behind weighs e^-32 even at the hottest
_CENTRES = (np.arange(_PER_ROOT * 8 + 1, dtype=np.float32) / _PER_ROOT) ** 2
_COLDEST = 1e-30  # keeps a division within float32
_ROWS = 16  # binned at once, to stay in the processor's cache


@dataclass(frozen=True)
class Forecast:
    """For the browser: at the t-th stop, p = exp(-gaps / T - log_norms[:, t] / NORM_UNIT)."""

    ids: Ints  # [n, k], likeliest first
    gaps: Floats  # [n, k]: how far each logit is below its row's highest
    log_norms: Ints  # [n, stops] uint16, over the whole vocabulary


@dataclass(frozen=True)
class Spectrum:
    """Each row's likeliest tokens, and a histogram of all its logits."""

    ids: Ints  # [n, k]
    gaps: Floats  # [n, k]
    counts: Floats  # [n, bins]
    sums: Floats  # [n, bins]: of the gaps in each bin

    def norms(self, temperatures: Floats) -> Floats:
        """[n, temperatures]: the sum of exp(-gap / T) over the vocabulary, to first order within a bin."""
        from torch import from_numpy  # NumPy's own product would leave its threads spinning on the cores

        def product(left: Floats, right: Floats) -> Floats:
            return (from_numpy(left) @ from_numpy(right.astype(np.float32))).numpy()

        temperatures = np.maximum(temperatures, _COLDEST)
        exponents = _CENTRES[:, None] / temperatures
        weights = np.where(exponents < 40, np.exp(-exponents), 0)  # subnormal numbers are slow to multiply
        offsets = self.sums - self.counts * _CENTRES
        return np.maximum(product(self.counts, weights) - product(offsets, weights / temperatures), 1)

    def probabilities(self, temperature: float) -> Floats:
        """[n, k], of the whole vocabulary. Temperature 0 is greedy."""
        if temperature == 0:
            return np.broadcast_to(np.arange(self.ids.shape[1]) == 0, self.ids.shape).astype(np.float32)
        weights = np.exp(-self.gaps.astype(float) / max(temperature, _COLDEST))
        return (weights / self.norms(np.array([temperature]))).astype(np.float32)

    def forecast(self) -> Forecast:
        log_norms = np.rint(np.log(self.norms(TEMPERATURES)) * NORM_UNIT).astype(np.uint16)
        return Forecast(self.ids, self.gaps, log_norms)


def spectrum_of(blocks: Iterable[Tensor], k: int, padding_ids: Tensor) -> Spectrum:
    """From blocks of logits, which it uses up. `padding_ids` count, but have no token to return."""
    import torch

    def count(logits: Tensor) -> tuple[Tensor, ...]:
        gaps = torch.sub(logits.amax(dim=1, keepdim=True), logits, out=logits)
        named = gaps.index_fill(1, padding_ids, torch.inf) if len(padding_ids) else gaps
        top = named.topk(min(k, gaps.shape[1] - len(padding_ids)), largest=False)
        bins = gaps.clamp_(max=_WIDEST_GAP).sqrt().mul_(_PER_ROOT).add_(0.5).long()
        counts, sums = gaps.new_zeros(2, len(gaps), len(_CENTRES))
        counts.scatter_add_(1, bins, gaps.new_ones(1).expand_as(gaps))
        return top.indices.int(), top.values, counts, sums.scatter_add_(1, bins, gaps)

    size = devices.batch(_ROWS, padding_ids.device)
    # `map` lets go of each block before the next is made, so that they can all use the same memory.
    parts = chain.from_iterable(map(lambda block: [count(rows) for rows in block.split(size)], blocks))  # noqa: C417
    return Spectrum(*(torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True)))


def softmax(logits: Tensor, temperature: float, padding_ids: Tensor) -> Tensor:
    """Whole distributions. `padding_ids` keep their share of the normaliser, and are then zeroed."""
    import torch

    if temperature == 0:
        best = logits.index_fill(1, padding_ids, -torch.inf).argmax(dim=1, keepdim=True)
        return torch.zeros_like(logits).scatter_(1, best, 1)
    if temperature != 1:  # the subtraction keeps the smallest temperatures from overflowing
        logits = (logits - logits.amax(dim=1, keepdim=True)).div_(max(temperature, _COLDEST))
    return logits.softmax(dim=1).index_fill_(1, padding_ids, 0)
