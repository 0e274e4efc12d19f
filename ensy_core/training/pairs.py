"""What the model is shown: subsampling, the window and the negatives, a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.training.corpus import Corpus
from ensy_core.training.settings import Settings

_BATCH_WORDS = 300_000  # ids in a batch, about 1 MB: no more of the pairs than this exist at once
_TICKETS_A_WORD = 50  # on average, in the urn that negatives are drawn from


@dataclass(frozen=True)
class Batch:
    epoch: int  # from 1
    done: float  # the share of this epoch that came before
    centres: Ints  # [P] word ids
    targets: Ints  # [P, 1 + negatives]: the true context word, then the random ones
    survivors: Ints  # places in the text of the words that this epoch's subsampling kept
    at: Ints  # [P] each centre's place among the survivors


def keep_chances(counts: Ints, threshold: float) -> Floats:
    """min(1, √(t / f)) for a word with the share f of the text (Mikolov et al. 2013, equation 5)."""
    return np.minimum(1, np.sqrt((threshold or 1) * counts.sum() / counts))


def noise_shares(counts: Ints) -> Floats:
    """How often each word is drawn as a negative: its count before subsampling, to the power 0.75."""
    return counts**0.75 / (counts**0.75).sum()


def batches(corpus: Corpus, settings: Settings, random: np.random.Generator) -> Iterator[Batch]:
    """Every pair of every epoch. Each epoch thins the text afresh and visits its words in a new order."""
    chances = keep_chances(corpus.counts, settings.threshold(len(corpus.ids))).astype(np.float32)
    urn = _urn(noise_shares(corpus.counts))
    offsets = np.array([step for step in range(-settings.window, settings.window + 1) if step])[:, None]
    size = _BATCH_WORDS // (len(offsets) * (1 + settings.negatives))
    for epoch in range(1, settings.epochs + 1):
        survivors = np.flatnonzero(random.random(len(corpus.ids), np.float32) < chances[corpus.ids])
        ids, lines = corpus.ids[survivors], corpus.lines[survivors]
        if np.count_nonzero(lines[1:] == lines[:-1]) < max(20, len(ids) / 10):
            raise EnsyError(
                "Too few words are left side by side to learn from. Give running text, not one word a line, "
                "or raise the subsampling threshold."
            )
        order = random.permutation(len(ids))
        for start in range(0, len(order), size):
            centres = order[start : start + size]
            beside = centres + offsets  # [2 x window, centres]
            paired = (beside >= 0) & (beside < len(ids)) & (lines.take(beside, mode="clip") == lines[centres])
            at = np.broadcast_to(centres, beside.shape)[paired]
            targets = urn.take(random.integers(len(urn), size=(len(at), 1 + settings.negatives)))
            targets[:, 0] = ids[beside[paired]]
            yield Batch(epoch, start / len(order), ids[at], targets, survivors, at)


def _urn(shares: Floats) -> Ints:
    """Word ids, each repeated in proportion to its share, so that drawing one is a single look-up."""
    tickets = np.maximum(1, np.round(shares * max(2**18, _TICKETS_A_WORD * len(shares))))
    return np.repeat(np.arange(len(shares), dtype=np.uint32), tickets.astype(int))
