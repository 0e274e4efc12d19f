"""Each word's state at every layer of a model, within its sentence."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.architecture import architecture
from ensy_core.models.hub import Repo
from ensy_core.models.network import device, load_network
from ensy_core.models.vocabulary import load_vocabulary

WORD = re.compile(r"\w+(?:['’]\w+)*")
_BATCH_TOKENS = 1024


@dataclass(frozen=True)
class WordStates:
    words: list[str]
    sentences: list[int]  # which sentence each word is from
    states: Floats  # [layers + 1, words, d]: the mean of the word's tokens; layer 0 is the table's row


def word_states(repo: Repo, sentences: list[str], progress: Progress = silent) -> WordStates:
    """A causal model's first position has a huge state whatever it holds, so BOS takes it and is left out."""
    from ensy_core.models.states import frame

    if (kind := architecture(repo)) == "encoder-decoder":
        raise EnsyError(f"{repo.title} is an encoder-decoder. Choose a model with one stack of layers.")
    network = load_network(repo, progress).base_model
    config = network.config.get_text_config()
    before, after = frame(repo, config, kind == "decoder-only")
    texts = [f" {sentence}" for sentence in sentences]  # the first word then has its mid-sentence token
    encodings = load_vocabulary(repo, progress).tokenizer.encode_batch(texts, add_special_tokens=False)
    rows = [[*before, *encoding.ids, *after] for encoding in encodings]
    longest, limit = max(map(len, rows)), getattr(config, "max_position_embeddings", _BATCH_TOKENS) - 2
    if longest > limit:
        raise EnsyError(f"A sentence has {longest} tokens, and {repo.title} reads {limit}. Split it in two.")
    words, owners, pooled = [], [], []
    step = max(1, _BATCH_TOKENS // longest)
    for start in range(0, len(rows), step):
        progress(f"Reading the sentences with {repo.title}", start / len(rows))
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


def _layers(network: Any, rows: list[list[int]]) -> Floats:
    """[rows, layers + 1, longest, d]."""
    import torch

    lengths = torch.tensor([len(row) for row in rows])
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True).to(device())
    mask = (torch.arange(ids.shape[1]) < lengths[:, None]).long().to(device())
    with torch.inference_mode():
        hidden = network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        # The model's own layer 0 has the position added; without it, a word starts as one point.
        return torch.stack([network.get_input_embeddings()(ids), *hidden[1:]], dim=1).cpu().numpy()
