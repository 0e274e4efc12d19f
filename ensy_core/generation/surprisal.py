"""A model's reading of a text: how many bits each token and each word cost it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import overload

import numpy as np
from tokenizers import Encoding

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result, ResultList
from ensy_core.base.spreadsheet import Table
from ensy_core.files.texts import read_texts
from ensy_core.generation.passage import context_of, mask_of, tidy_text, with_masks
from ensy_core.generation.steering import Steer, steered
from ensy_core.models.handle import AnyModel, Model
from ensy_core.models.in_context import tokens_of_words
from ensy_core.models.states import frame

MOST_TEXTS = 100_000
_BOTH_WAYS = (
    "{} reads both ways, so each token is hidden in turn and guessed from all the others. This is a "
    "pseudo-log-likelihood, which cannot be compared with a causal model's. Write ___ for a blank to fill."
)


@dataclass(frozen=True)
class WordBits:
    word: str
    bits: float  # the sum of its tokens'
    places: list[int]  # of those tokens


@dataclass(frozen=True)
class Surprisal(Result):
    model: str
    text: str
    token_ids: Ints  # [L]
    bits: Floats  # [L]: -log2 of each token's probability; 0 for a blank
    ranks: Ints  # [L]; 1 is the likeliest, and 0 a blank
    entropy: Floats  # [L], in bits
    alternative_ids: Ints  # [L, 5]: the likeliest tokens at each place
    alternatives: Floats  # [L, 5]: their probabilities
    words: list[WordBits]
    total_bits: float
    perplexity: float
    labels: dict[int, str]
    notes: list[str]

    def table(self) -> Table:
        columns = (self.token_ids, self.bits, self.ranks, self.entropy, self.alternative_ids[:, 0])
        return [
            {"token_id": id, "token": self.labels[id], "bits": bits, "rank": rank}
            | {"entropy": entropy, "likeliest": self.labels[best]}
            for id, bits, rank, entropy, best in zip(*(each.tolist() for each in columns), strict=True)
        ]

    def word_table(self) -> Table:
        return [{"word": word.word, "bits": word.bits} for word in self.words]

    def summary(self) -> dict[str, str | float]:
        return {
            "text": self.text,
            "tokens": len(self.bits),
            "bits": self.total_bits,
            "perplexity": self.perplexity,
        }


class Surprisals(ResultList[Surprisal]):
    def table(self) -> Table:
        return [read.summary() for read in self]


@overload
def surprisal(model: AnyModel, text: str, *, steer: Steer = (), progress: Progress = silent) -> Surprisal: ...  # type: ignore[overload-overlap]
@overload
def surprisal(
    model: AnyModel, text: Iterable[str] | Path, *, steer: Steer = (), progress: Progress = silent
) -> Surprisals: ...
def surprisal(
    model: AnyModel, text: str | Iterable[str] | Path, *, steer: Steer = (), progress: Progress = silent
) -> Surprisal | Surprisals:
    """Of a text; or of each of a list, or of a `Path` to a file of texts, with common prefixes run once.

    A causal model reads its start token first. An encoder guesses each token from all the others.
    """
    if isinstance(text, str):
        return surprisal(model, [text], steer=steer, progress=progress)[0]
    handle = steered(model, steer, progress)
    texts = read_texts(text, progress=progress).labels if isinstance(text, Path) else list(text)
    texts, encodings = encoded(handle, texts)
    network = handle.network(progress)  # first, since it imports PyTorch its own way
    from ensy_core.generation import scoring

    vocabulary, (before, after), mask = handle.vocabulary(), frame(handle), mask_of(handle)
    if mask is None:
        paths = [tuple(encoding.ids) for encoding in encodings]
        by_path = scoring.left_to_right(handle.decoder(progress), before[0], paths, progress)
        found = [by_path[path] for path in paths]
        note = f"The first token is predicted after “{vocabulary.label(before[0])}”, which starts a text."
    elif network.module.get_output_embeddings() is None:
        raise EnsyError(f"{handle.title} has no head to guess tokens with. Choose a language model.")
    else:
        rows = (
            (np.array([*before, *each.ids, *after]), len(before) + np.arange(len(each))) for each in encodings
        )
        found = [scoring.one_masked(network, ids, places, mask, progress) for ids, places in rows]
        note = _BOTH_WAYS.format(handle.title)

    def described(text: str, encoding: Encoding, scores: scoring.Scores) -> Surprisal:
        given = (ids := np.array(encoding.ids, np.int32)) != mask
        bits = scores.bits * given
        return Surprisal(
            handle.name,
            text,
            ids,
            **vars(scores) | {"bits": bits, "ranks": scores.ranks * given},
            words=[
                WordBits(word, float(bits[at].sum()), at.tolist())
                for word, at in tokens_of_words(text, encoding)
                if given[at].all()
            ],
            total_bits=float(bits.sum()),
            perplexity=2 ** (float(bits.sum()) / max(1, int(given.sum()))),
            labels=vocabulary.labels([*encoding.ids, *scores.alternative_ids.ravel().tolist()]),
            notes=[note, *handle.notes],
        )

    return Surprisals(map(described, texts, encodings, found, strict=True))


def encoded(model: Model, texts: list[str]) -> tuple[list[str], list[Encoding]]:
    """The texts as they are read, and their tokens. A fault is refused before any weights load."""
    if not 1 <= len(texts) <= MOST_TEXTS:
        raise EnsyError(f"Give from 1 to {MOST_TEXTS:,} texts; got {len(texts):,}.")
    texts, tokenizer = [*map(tidy_text, texts)], model.vocabulary().tokenizer
    (before, after), mask = frame(model), mask_of(model)
    if mask is not None:
        texts = [with_masks(model, text) for text in texts]
    elif model.architecture != "decoder-only" or not before:
        raise EnsyError(f"{model.title} has neither a start token nor a mask token. Choose another model.")
    encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
    # Some encoders keep two positions for padding. A causal model need not read the last token.
    most = context_of(model) - (0 if mask is None else len(before + after) + 2)
    for number, encoding in enumerate(encodings, 1):
        which = f"Text {number:,}" if len(texts) > 1 else "The text"
        if not 1 <= len(encoding) <= most:
            raise EnsyError(
                f"{which} has {len(encoding):,} tokens, and {model.title} reads from 1 to {most:,}."
            )
        if max(encoding.ids) >= model.config.get("vocab_size", np.inf):
            raise EnsyError(f"{which} holds a special token that {model.title} has no embedding for.")
    return texts, encodings
