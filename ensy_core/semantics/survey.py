"""Run a model's words through an autoencoder, once, training the built-in one on the way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from ensy_core.base import memory
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.job import shared
from ensy_core.base.progress import Progress
from ensy_core.models.handle import Model
from ensy_core.models.states import Stream
from ensy_core.semantics.bundles import BUILT_IN, Report
from ensy_core.semantics.published import Published
from ensy_core.semantics.sae import Sae
from ensy_core.spaces.from_model import whole_words

_MOST_WORDS, _FEWEST_WORDS = 22_000, 20  # tokenizers give common words the low ids
_HELD_OUT = 10  # one word in this many
_MOST_ACTIVE = 1000  # features a word
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Survey:
    report: Report
    words: list[str]
    sparse: tuple[np.ndarray, np.ndarray, np.ndarray]  # [words, features] in CSR form
    unexplained: np.ndarray  # [words]
    mean: np.ndarray  # [d], of the prepared states
    trained: Sae | None  # the built-in autoencoder; a published one stays in its own file

    def codes(self) -> csr_array:
        return csr_array(self.sparse, shape=(len(self.words), self.report.features))


def survey(model: Model, layer: int | None, published: Published | None, progress: Progress) -> Survey:
    progress(f"Loading {model.title}", 0)
    words = dict(list(whole_words(model, progress).items())[:_MOST_WORDS])
    if len(words) < _FEWEST_WORDS:
        raise EnsyError(f"{model.title} holds only {len(words)} whole words. Choose another model.")
    ids = np.array(list(words.values()))
    # As a job of its own, so that the model may make way for another while the autoencoder trains.
    read = partial(_states, model, layer, ids, published)
    key = ("states", model.fingerprint, layer, published and published.name)
    layer, states, sae = shared(key, read, progress)
    from ensy_core.semantics.sae_training import train_sae

    size = 4 * states.nbytes  # the copies that training and encoding make
    memory.need(size, f"An autoencoder of {model.title}", "Choose a smaller model")
    judged = np.random.default_rng(0).permutation(len(ids)) % (1 if published else _HELD_OUT) == 0
    sae = sae or train_sae(states[~judged], progress)
    states = sae.prepare(states)
    mean = states.mean(axis=0)
    codes, missed = encode(sae, states, lambda done: progress("Finding each word's features", done))
    variance = np.square(states - mean).sum(axis=1)
    report = Report(
        model.title,
        published.name if published else BUILT_IN,
        layer,
        len(words),
        codes.shape[1],
        active=codes.nnz / len(ids),
        unexplained=float(missed[judged].sum() / variance[judged].sum()),
        dead=1 - len(np.unique(codes.indices)) / codes.shape[1],
    )
    sparse = (codes.data, codes.indices, codes.indptr)
    return Survey(report, list(words), sparse, missed / variance, mean, None if published else sae)


def _states(
    model: Model, layer: int | None, ids: Ints, published: Published | None, progress: Progress
) -> tuple[int, Floats, Sae | None]:
    """The layer that was read, each word's state there, and the published autoencoder if it fits them."""
    stream = Stream(model, layer, progress)
    sae = published.load(stream.layer_norm, progress) if published else None
    if published and sae and len(sae.encoder) != stream.width:
        raise EnsyError(
            f"{published.name} reads states of {len(sae.encoder)} numbers, and {model.title}'s have "
            f"{stream.width}. Use the model that it was trained on."
        )
    return stream.layer, stream.of_tokens(ids, progress), sae


def encode(
    sae: Sae, prepared: Floats, report: Callable[[float], None] = lambda _: None
) -> tuple[csr_array, Floats]:
    """The sparse activations of these states, and each one's squared error when rebuilt from them."""
    blocks, missed, step = [], [], max(1, _BLOCK_CELLS // len(sae.decoder))
    for start in range(0, len(prepared), step):
        report(start / len(prepared))
        states = prepared[start : start + step]
        blocks.append(codes := csr_array(sae.encode(states)))
        if codes.nnz > _MOST_ACTIVE * len(states):
            raise EnsyError(
                f"{codes.nnz // len(states):,} features fire on a token: this autoencoder does not fit. "
                "Use the model and layer that it was trained on."
            )
        missed.append(np.square(codes @ sae.decoder + sae.decoder_bias - states).sum(axis=1))
    return vstack(blocks, format="csr"), np.concatenate(missed)
