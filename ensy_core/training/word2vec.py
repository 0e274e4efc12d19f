"""A training run: text in, a checkpoint at the start and after every epoch out."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ensy_core.base import memory
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.stages import last
from ensy_core.geometry.blocks import pool
from ensy_core.spaces.judgements import agreement, rated_pairs
from ensy_core.spaces.space import Origin, make_space
from ensy_core.training.corpus import prepare
from ensy_core.training.pairs import Batch, batches
from ensy_core.training.report import Run, example_of, opening_report, telling_pair
from ensy_core.training.settings import Settings
from ensy_core.training.skipgram import SkipGram
from ensy_core.training.texts import KEPT, open_text, title_of

_RATINGS = "WordSim-353"


def train_word2vec(
    corpus: str | Path | Iterable[str | Iterable[str]] = "wikipedia",
    *,
    progress: Progress = silent,
    **settings: Any,
) -> Run:
    """Train on `"wikipedia"`, `"wikitext-2"`, a text file, or a list of lines or of word lists.

    The settings are `dimensions`, `window`, `negatives`, `epochs`, `min_count`, `subsample`, `learning_rate`
    and `seed`.
    """
    try:
        chosen = Settings(**settings)
    except ValidationError as error:
        raise EnsyError(" ".join(f"{e['loc'][0]}: {e['msg']}." for e in error.errors())) from error
    if isinstance(corpus, str | Path):
        title, text = title_of(str(corpus)), open_text(str(corpus), progress)
    else:
        title = title_of(KEPT)
        text = "\n".join(line if isinstance(line, str) else " ".join(line) for line in corpus)
    return last(train(title, text, chosen, progress))


def train(title: str, text: str, settings: Settings, progress: Progress = silent) -> Iterator[Run]:
    """The run, at the start and again as each epoch is added to it."""
    corpus = prepare(text, settings.min_count, progress)
    memory.make_room(settings.checked_size(len(corpus.vocabulary)))
    random = np.random.default_rng(settings.seed)
    model = SkipGram(len(corpus.vocabulary), settings.dimensions, random)
    stream = _drawn_ahead(batches(corpus, settings, random))
    first = next(stream)
    pair = telling_pair(corpus, first)
    example = example_of(corpus, first, pair, settings.window)
    run = Run(opening_report(title, corpus, settings, example), [])
    wanted = {word.lower() for *words, _ in rated_pairs(_RATINGS) for word in words}
    rated = [id for id, word in enumerate(corpus.vocabulary) if word in wanted]  # quicker to look through

    def checkpoint(epoch: int) -> Run:
        if not np.abs(model.vectors).max() < 1e6:
            raise EnsyError(f"Training blew up in epoch {epoch}. Lower the learning rate.")
        origin = Origin(f"Word2Vec on {title}, epoch {epoch}", architecture="skip-gram", epoch=epoch)
        space = make_space(
            corpus.vocabulary, model.vectors.copy(), origin, notes=run.report.notes, in_place=True
        )
        run.checkpoints.append(space)
        run.report.wordsim.append(agreement(space.take(rated), _RATINGS))
        example.beliefs.append(model.beliefs(first.centres[pair], first.targets[pair]).tolist())
        return run

    yield checkpoint(0)
    for epoch, its_batches in groupby(chain([first], stream), lambda batch: batch.epoch):
        loss, pairs = 0.0, 0
        for batch in its_batches:
            done = (epoch - 1 + batch.done) / settings.epochs
            progress(f"Training, epoch {epoch} of {settings.epochs}", done)
            loss += model.learn(batch.centres, batch.targets, settings.learning_rate * (1 - done))
            pairs += len(batch.centres)
        run.report.losses.append(loss / pairs)
        run.report.pairs.append(pairs)
        run.report.survivors.append(len(batch.survivors))
        yield checkpoint(epoch)


def _drawn_ahead(stream: Iterator[Batch]) -> Iterator[Batch]:
    """The same batches, each drawn on another core while the one before is learned from."""
    coming = pool().submit(lambda: next(stream, None))
    while batch := coming.result():
        coming = pool().submit(lambda: next(stream, None))
        yield batch
