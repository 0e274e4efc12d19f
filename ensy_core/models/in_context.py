"""Each word's state at every layer of a model, within its sentence."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.handle import Model
from ensy_core.models.states import frame

if TYPE_CHECKING:
    from ensy_core.models.network import Network

WORD = re.compile(r"\w+(?:['’]\w+)*")
_BATCH_TOKENS = 1024


@dataclass(frozen=True)
class WordStates:
    words: list[str]
    sentences: list[int]  # which sentence each word is from
    states: Floats  # [layers + 1, words, d]: the mean of the word's tokens; layer 0 is the table's row


def word_states(model: Model, sentences: list[str], progress: Progress = silent) -> WordStates:
    """A causal model's first position has a huge state whatever it holds, so BOS takes it and is left out."""
    network, (before, after) = model.network(progress), frame(model)
    texts = [f" {sentence}" for sentence in sentences]  # the first word then has its mid-sentence token
    encodings = model.vocabulary(progress).tokenizer.encode_batch(texts, add_special_tokens=False)
    rows = [[*before, *encoding.ids, *after] for encoding in encodings]
    longest, limit = (
        max(map(len, rows)),
        getattr(network.config, "max_position_embeddings", _BATCH_TOKENS) - 2,
    )
    if longest > limit:
        raise EnsyError(f"A sentence has {longest} tokens, and {model.title} reads {limit}. Split it in two.")
    words, owners, pooled = [], [], []
    step = max(1, devices.batch(_BATCH_TOKENS, network.device) // longest)
    for start in range(0, len(rows), step):
        progress(f"Reading the sentences with {model.title}", start / len(rows))
        for number, states in enumerate(_layers(network, rows[start : start + step]), start):
            spans = np.array(encodings[number].offsets).reshape(-1, 2)
            for word in WORD.finditer(texts[number]):
                inside = np.flatnonzero((spans[:, 0] < word.end()) & (spans[:, 1] > word.start()))
                if len(inside):
                    words.append(word[0])
                    owners.append(number)
                    pooled.append(states[:, inside + len(before)].mean(axis=1))
    if not words:
        raise EnsyError("These sentences hold no words.")
    return WordStates(words, owners, np.stack(pooled, axis=1))


def _layers(network: "Network", rows: list[list[int]]) -> Floats:
    """[rows, layers + 1, longest, d]. The last layer has had the final norm."""
    import torch

    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(rows)
    layers = [*range(1, network.layers), network.normed]
    states = network.run(ids, layers, attention_mask=network.tensor(mask.astype(np.int64))).states
    # The model's own layer 0 has the position added; without it, a word starts as one point.
    entering = network.module.get_input_embeddings().forward(network.tensor(ids)).detach()
    return torch.stack([state.cpu().float() for state in (entering, *states.values())], dim=1).numpy()
