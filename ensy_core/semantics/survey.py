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
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress
from ensy_core.geometry.vectors import lengths
from ensy_core.models.handle import Model
from ensy_core.models.states import Stream
from ensy_core.semantics import sae_texts
from ensy_core.semantics.bundles import BUILT_IN, SaeReport
from ensy_core.semantics.published import Published
from ensy_core.semantics.sae import Sae
from ensy_core.spaces.whole_words import whole_words

_MOST_WORDS, _FEWEST_WORDS = 28_000, 20  # tokenizers give common words the low ids
_SPLIT, _RUNNING = 0.1, 0.75  # split words, and tokens of running text, for each whole word
_HELD_OUT = 10  # one word in this many
_MOST_ACTIVE = 1000  # features a word
_BLOCK_CELLS = 4_000_000
_PROMOTED = 8


@dataclass(frozen=True, eq=False)
class Survey:
    report: SaeReport
    words: list[str]
    ids: np.ndarray  # their tokens
    sparse: tuple[np.ndarray, np.ndarray, np.ndarray]  # [words, features] in CSR form
    unexplained: np.ndarray  # [words]
    mean: np.ndarray  # [d], of the prepared states
    promoted: np.ndarray | None  # [features, 8] token ids, if the model predicts a next token
    trained: Sae | None  # the built-in autoencoder; a published one stays in its own file

    def codes(self) -> csr_array:
        return csr_array(self.sparse, shape=(len(self.words), self.report.features))


@dataclass(frozen=True, eq=False)
class _States:
    layer: int
    words: Floats
    held_out: Floats  # of sentences' tokens
    more: list[Floats]  # to train on
    published: Sae | None


def survey(model: Model, layer: int | None, published: Published | None, progress: Progress) -> Survey:
    progress(f"Loading {model.title}", 0)
    words = dict(list(whole_words(model, progress).listed().items())[:_MOST_WORDS])
    if len(words) < _FEWEST_WORDS:
        raise EnsyError(f"{model.title} holds only {len(words)} whole words. Choose another model.")
    # As a job of its own, so that the model may make way for another while the autoencoder trains.
    ids, key = np.array([*words.values()]), (model.fingerprint, layer, published and published.name)
    read = shared(("states", *key), partial(_states, model, layer, ids, published), progress)
    judged = np.random.default_rng(0).permutation(len(words)) % (1 if published else _HELD_OUT) == 0
    sae = read.published or _trained(model, [read.words[~judged], *read.more], progress)
    states, running = sae.prepare(read.words), sae.prepare(read.held_out)
    mean = states.mean(axis=0)
    codes, missed = encode(sae, states, lambda done: progress("Finding each word's features", done))
    in_text, missed_in_text = encode(sae, running)
    variance = np.square(states - mean).sum(axis=1)
    report = SaeReport(
        model.title,
        published.name if published else BUILT_IN,
        read.layer,
        len(words),
        codes.shape[1],
        active=codes.nnz / len(words),
        unexplained=float(missed[judged].sum() / variance[judged].sum()),
        dead=1 - len(np.union1d(codes.indices, in_text.indices)) / codes.shape[1],
        unexplained_in_text=float(missed_in_text.sum() / np.square(running - running.mean(axis=0)).sum()),
        training=None if published else digest(sae.decoder)[:8],
    )
    promoted = shared(("promoted", *key), partial(_promoted, model, sae, read.held_out), progress)
    sparse = (codes.data, codes.indices, codes.indptr)
    return Survey(
        report, list(words), ids, sparse, missed / variance, mean, promoted, None if published else sae
    )


def _states(
    model: Model, layer: int | None, ids: Ints, published: Published | None, progress: Progress
) -> _States:
    stream, vocabulary = Stream(model, layer, progress), model.vocabulary()
    sae = published.load(stream.layer_norm, progress) if published else None
    if published and sae and len(sae.encoder) != stream.width:
        raise EnsyError(
            f"{published.name} reads states of {len(sae.encoder)} numbers, and {model.title}'s have "
            f"{stream.width}. Use the model that it was trained on."
        )
    trained_on, held_out = sae_texts.sentences(vocabulary, int(_RUNNING * len(ids)))
    more = []
    if not sae:
        split = sae_texts.split_words(vocabulary, int(_SPLIT * len(ids)))
        last_pieces = np.cumsum([*map(len, split)], dtype=int) - 1
        more = [stream.of_texts(split, progress)[last_pieces], stream.of_texts(trained_on, progress)]
    return _States(
        stream.layer,
        stream.of_tokens(ids, progress),
        stream.of_texts(held_out, progress),
        more,
        sae,
    )


def _trained(model: Model, parts: list[Floats], progress: Progress) -> Sae:
    from ensy_core.semantics.sae_training import train_sae

    size = 2 * sum(part.nbytes for part in parts)  # the copies that training and encoding make
    memory.need(size, f"An autoencoder of {model.title}", "Choose a smaller model")
    return train_sae(np.vstack(parts), progress)


def _promoted(model: Model, sae: Sae, states: Floats, progress: Progress) -> Ints | None:
    """The tokens whose logits rise most when a feature is added to the usual state, with no block between."""
    if model.architecture != "decoder-only":
        return None
    decoder, usual = model.decoder(progress), states.mean(axis=0, keepdims=True)
    directions = (
        sae.decoder
        / np.maximum(lengths(sae.decoder)[:, None], 1e-12)
        * np.median(lengths(states - usual))
        / 2
    )
    pushed = decoder.tensor(np.vstack([usual, usual + directions]).astype(np.float32)).to(
        decoder.module.dtype
    )
    before, found = decoder.unembed(pushed[:1]), list[Ints]()
    for logits in decoder.logits(pushed[1:]):
        progress("Finding what each feature promotes", sum(map(len, found)) / len(directions))
        rise = (logits - before).index_fill_(1, decoder.padding_ids, -np.inf)
        found.append(rise.topk(_PROMOTED).indices.int().cpu().numpy())
    return np.vstack(found)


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
