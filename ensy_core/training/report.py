"""A run, and what it says about itself: its counts, its curves and one of its training pairs."""

from dataclasses import dataclass, field

import numpy as np

from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces.judgements import RankCorrelation
from ensy_core.spaces.space import Space
from ensy_core.training.corpus import Corpus
from ensy_core.training.pairs import Batch, keep_chances, noise_shares
from ensy_core.training.settings import Settings

_ENOUGH_WORDS = 100_000
_PASSAGE = 30  # words shown on each side of the example's centre, at most


@dataclass(frozen=True)
class WordOdds:
    word: str
    count: int
    kept: float  # its chance of surviving subsampling
    share: float  # of the text
    noise: float  # its share of the negatives


@dataclass(frozen=True)
class TrainingPair:
    """A pair that the first epoch trained on."""

    passage: list[tuple[str, str]]  # each word, and whether it is the "centre", in the "window" or "thinned"
    centre: str
    targets: list[str]  # the context word, then the negatives drawn for it
    beliefs: list[list[float]] = field(default_factory=list)  # [epoch from 0][target]: σ(v · u)


@dataclass(frozen=True)
class TrainingReport(Result):
    corpus: str
    settings: Settings  # with the subsampling threshold that was used
    words_read: int
    distinct_read: int
    words: int  # after the minimum count
    vocabulary: int
    odds: list[WordOdds]  # from the commonest word to the rarest
    example: TrainingPair
    notes: list[str]
    wordsim: list[RankCorrelation] = field(default_factory=list)  # with WordSim-353, from epoch 0
    losses: list[float] = field(default_factory=list)  # the mean over a pair, from epoch 1
    survivors: list[int] = field(default_factory=list)  # words left by subsampling, from epoch 1
    pairs: list[int] = field(default_factory=list)  # from epoch 1

    def table(self) -> Table:
        by_epoch = zip(self.wordsim, [None, *self.losses], [0, *self.pairs], strict=True)
        return [
            {"epoch": epoch, "pairs": pairs, "loss": loss, "WordSim-353": agreement.spearman}
            for epoch, (agreement, loss, pairs) in enumerate(by_epoch)
        ]


@dataclass(frozen=True, eq=False)
class Run(Result):
    report: TrainingReport
    checkpoints: list[Space]  # by epoch; 0 is the random start

    @property
    def losses(self) -> list[float]:
        """The mean loss of a pair in epochs 1, 2 and so on."""
        return self.report.losses

    def table(self) -> Table:
        return self.report.table()

    def __repr__(self) -> str:
        report = self.report
        return f"<Run on {report.corpus}: {report.vocabulary:,} words, {len(report.losses)} epochs>"


def opening_report(title: str, corpus: Corpus, settings: Settings, example: TrainingPair) -> TrainingReport:
    """The report before any epoch."""
    words, counts = len(corpus.ids), corpus.counts
    threshold = settings.threshold(words)
    kept, noise = keep_chances(counts, threshold), noise_shares(counts)
    rows = sorted({0, len(counts) - 1, *(row for row in (10, 100, 1000) if row < len(counts))})
    odds = [
        WordOdds(corpus.vocabulary[row], int(counts[row]), kept[row], counts[row] / words, noise[row])
        for row in rows
    ]
    small = (
        f"With {words:,} words this text is too small to learn dependable meanings from: expect neighbours "
        f"that are partly chance. They settle from about {_ENOUGH_WORDS:,} words."
    )
    return TrainingReport(
        title,
        settings.model_copy(update={"subsample": threshold}),
        corpus.words_read,
        corpus.distinct_read,
        words,
        len(counts),
        odds,
        example,
        [small] if words < _ENOUGH_WORDS else [],
    )


def telling_pair(corpus: Corpus, batch: Batch) -> int:
    """The place in the batch of the pair that it repeats most, the very commonest words aside."""
    centres, contexts = batch.centres.astype(np.int64), batch.targets[:, 0]
    _, first, repeats = np.unique(centres << 32 | contexts, return_index=True, return_counts=True)
    plain = np.minimum(centres, contexts)[first] >= min(50, len(corpus.vocabulary) // 4)
    return int(first[np.argmax(repeats * (plain & (centres != contexts)[first]))])


def example_of(corpus: Corpus, batch: Batch, pair: int, window: int) -> TrainingPair:
    at = batch.at[pair]
    centre = batch.survivors[at]
    near = batch.survivors[max(0, at - window) : at + window + 1]
    near = near[corpus.lines[near] == corpus.lines[centre]]
    roles = dict.fromkeys(near.tolist(), "window") | {centre: "centre"}
    places = sorted({*roles, *range(max(near[0], centre - _PASSAGE), min(near[-1], centre + _PASSAGE))})
    return TrainingPair(
        [(corpus.vocabulary[corpus.ids[place]], roles.get(place, "thinned")) for place in places],
        corpus.vocabulary[batch.centres[pair]],
        [corpus.vocabulary[id] for id in batch.targets[pair]],
    )
