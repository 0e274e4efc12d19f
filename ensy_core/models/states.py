"""A model's residual stream at one depth, for a text or for thousands of single tokens."""

from collections.abc import Sequence

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.handle import Model

_BATCH = 1024  # tokens between two reports


class Stream:
    """The residual stream after `layer` blocks (by default half of them), with BOS before each text."""

    def __init__(self, model: Model, layer: int | None = None, progress: Progress = silent) -> None:
        self._network = network = model.network(progress)
        self.layer = network.layers // 2 if layer is None else layer
        if not 0 <= self.layer <= network.layers:
            raise EnsyError(f"{model.title} has layers 0 to {network.layers}; got {self.layer}.")
        self.width = network.config.hidden_size
        self._before, self._after = frame(model)

    @property
    def layer_norm(self) -> bool:
        """Whether its norms subtract the mean, which RMS norms do not."""
        from torch.nn import LayerNorm

        return any(isinstance(part, LayerNorm) for part in self._network.anatomy.stack.modules())

    def of_texts(self, texts: Sequence[Sequence[int]], progress: Progress = silent) -> Floats:
        """[tokens, d], text after text, without BOS and any closing token. Like lengths share a pass."""
        lengths, size = np.array([len(text) for text in texts]), devices.batch(_BATCH, self._network.device)
        states = np.empty((lengths.sum(), self.width), np.float32)
        starts, done = lengths.cumsum() - lengths, 0
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, -(-len(alike) * (length + 1) // size)):
                progress(f"Reading with {self._network.title}", done / len(states))
                read = self._framed(np.array([texts[at] for at in batch.tolist()]))
                states[starts[batch, None] + np.arange(length)] = read
                done += length * len(batch)
        return states

    def of_tokens(self, ids: Ints, progress: Progress = silent) -> Floats:
        """[len(ids), d]: each token as a text of its own."""
        parts, size = [], devices.batch(_BATCH, self._network.device)
        for start in range(0, len(ids), size):
            progress(f"Running {len(ids):,} words through {self._network.title}", start / len(ids))
            parts.append(self._apart(ids[start : start + size]))
        return np.concatenate(parts)

    def _apart(self, ids: Ints) -> Floats:
        """In a causal model they all branch from one BOS, which is half the work."""
        from ensy_core.models.decoder import Decoder

        if not (isinstance(self._network, Decoder) and self._before):
            return self._framed(ids[:, None])[:, 0]
        tree = self._network.tree(np.array(self._before), len(ids), 1, last=self.layer)
        return tree.grow(np.zeros(len(ids), int), ids)[1][self.layer].float().cpu().numpy()

    def _framed(self, texts: Ints) -> Floats:
        before, after = (np.tile(ends, (len(texts), 1)) for ends in (self._before, self._after))
        states = self._network.run(np.hstack([before, texts, after]), [self.layer]).states[self.layer]
        return states[:, before.shape[1] :][:, : texts.shape[1]].float().cpu().numpy()


def frame(model: Model) -> tuple[list[int], list[int]]:
    """The ids before and after a text."""
    tokenizer = model.vocabulary().tokenizer
    ends = tokenizer.encode("").ids
    if model.architecture != "decoder-only":
        return ends[:1], ends[1:]
    # A chat model may call its turn marker BOS. After that, words themselves become attention sinks, with
    # states a hundred times the usual length; so the token that parted its training texts comes first.
    named = map(model.config.get, ("bos_token_id", "eos_token_id"))
    starts = (*ends[:1], tokenizer.token_to_id("<|endoftext|>"), *named)
    return [int(np.ravel(start)[0]) for start in starts if start is not None][:1], []
