"""Each word's state at every layer of a model, within its sentence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Encoding

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import word_spans
from ensy_core.models.handle import Model
from ensy_core.models.states import frame

if TYPE_CHECKING:
    from ensy_core.models.network import Network

_BATCH_TOKENS = 1024


@dataclass(frozen=True)
class WordStates:
    words: list[str]
    sentences: list[int]  # which sentence each word is from
    states: Floats  # [layers + 1, words, d]: the mean of the word's tokens; layer 0 is the table's row
    unknown: list[str]  # words that the tokenizer cannot spell


def word_states(model: Model, sentences: list[str], progress: Progress = silent) -> WordStates:
    """A causal model's first position has a huge state whatever it holds, so BOS takes it and is left out."""
    network, (before, after) = model.network(progress), frame(model)
    texts = [f" {sentence}" for sentence in sentences]  # the first word then has its mid-sentence token
    vocabulary = model.vocabulary(progress)
    encodings = vocabulary.tokenizer.encode_batch(texts, add_special_tokens=False)
    rows = [[*before, *encoding.ids, *after] for encoding in encodings]
    longest, limit = (
        max(map(len, rows)),
        getattr(network.config, "max_position_embeddings", _BATCH_TOKENS) - 2,
    )
    if longest > limit:
        raise EnsyError(f"A sentence has {longest} tokens, and {model.title} reads {limit}. Split it in two.")
    words, owners, pooled, unknown = [], [], [], []
    step = max(1, devices.batch(_BATCH_TOKENS, network.device) // longest)
    for start in range(0, len(rows), step):
        progress(f"Reading the sentences with {model.title}", start / len(rows))
        for number, states in enumerate(_layers(network, rows[start : start + step]), start):
            for word, inside in tokens_of_words(texts[number], encodings[number]):
                if vocabulary.special & {encodings[number].ids[token] for token in inside}:
                    unknown.append(word)
                else:
                    words.append(word)
                    owners.append(number)
                    pooled.append(states[:, inside + len(before)].mean(axis=1))
    if not words:
        raise EnsyError(
            f"These sentences hold no words that {model.title} can spell. Choose a multilingual model."
        )
    return WordStates(words, owners, np.stack(pooled, axis=1), list(dict.fromkeys(unknown)))


def tokens_of_words(text: str, encoding: Encoding) -> list[tuple[str, Ints]]:
    """Each word of the text, with the places of its tokens."""
    starts, ends = np.array(encoding.offsets).reshape(-1, 2).T
    found = (
        (text[start:end], np.flatnonzero((starts < end) & (ends > start))) for start, end in word_spans(text)
    )
    return [(word, inside) for word, inside in found if len(inside)]


def _layers(network: Network, rows: list[list[int]]) -> Floats:
    """[rows, layers + 1, longest, d]. The last layer has had the final norm."""
    import torch

    states, _ = network.run_padded(rows, [*range(1, network.layers), network.normed])
    ids = torch.nn.utils.rnn.pad_sequence([*map(torch.tensor, rows)], batch_first=True).to(network.device)
    # The model's own layer 0 has the position added; without it, a word starts as one point.
    entering = network.module.get_input_embeddings().forward(ids).detach()
    return torch.stack([state.cpu().float() for state in (entering, *states.values())], dim=1).numpy()
