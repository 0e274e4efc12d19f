"""A causal model: logits from any layer's states, and prefix trees, checked against its own plain pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ensy_core.base import devices
from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.anatomy import without_hooks
from ensy_core.models.network import Network
from ensy_core.models.tree import PackedTree, PlainTree

# Past any of these lengths a token no longer sees all of its past, or sees it at other angles.
_WINDOWS = ("sliding_window", "attention_chunk_size", "window_size", "original_max_position_embeddings")
# The error that a check allows, as a share of the logits' spread. A wrong ancestor gives 0.2 or more.
_TOLERANCES = {torch.bfloat16: 0.06, torch.float16: 0.02}
_FULL_TOLERANCE = 1e-3


class Decoder(Network):
    def __init__(self, module: Any, title: str, token_ids: Sequence[int]) -> None:
        super().__init__(module, title)
        ends = (module.generation_config.eos_token_id, getattr(self.config, "eos_token_id", None))
        self.end_ids = {int(id) for end in ends if end is not None for id in np.ravel(end)}
        self.window: float = min(getattr(self.config, name, None) or np.inf for name in _WINDOWS)
        self.rows = len(module.get_output_embeddings().weight)
        ids = np.array(token_ids)
        self.padding_ids = self.tensor(np.setdiff1d(np.arange(self.rows), ids, assume_unique=True))
        self.node_bytes = 0
        self._obstacle = self._check(ids[ids < self.rows])

    def obstacle(self, length: int) -> str | None:
        """Why prefixes of this length cannot be packed."""
        return self._obstacle or (f"its window is {self.window:,} tokens" if length > self.window else None)

    def tree(
        self, trunk: Ints, branches: int, depth: int, progress: Progress = silent, last: int | None = None
    ) -> PlainTree:
        """A tree with room for `branches` nodes, none more than `depth` beyond the trunk's end."""
        if self.obstacle(len(trunk) + depth):
            return PlainTree(self, trunk, branches, progress, last)
        nodes = len(trunk) + branches
        devices.need(
            self.node_bytes * nodes, str(self.device), f"Remembering {nodes:,} tokens", "Shorten the prompt"
        )
        return PackedTree(self, trunk, branches, progress, last)

    def _check(self, token_ids: Ints) -> str | None:
        """What stands in the way of packing. The probe has siblings, cousins and a branch from mid-trunk."""
        a, b, c, d, e, f, g = token_ids[np.linspace(0.02, 0.3, 7).dot(len(token_ids)).astype(int)]
        paths, ends = np.array([[a, b, c, d, f], [a, b, c, e, g], [a, b, g, f, d]]), ([0, 1, 2], [4, 4, 3])
        with self._changed([*map(without_hooks, self.module.modules())] if self.hooked else []):
            plain = self.run(paths, [self.layers], logits=True)
            assert plain.logits is not None
            expected = plain.logits[ends].to(self.device)
            if not self._agrees(plain.states[self.layers][ends], expected):
                raise EnsyError(
                    f"ENSy cannot reproduce {self.title}'s own predictions. Choose another model."
                )
        if self.hooked:
            return "it has hooks, which may count on each text being a row of its own"
        if any(isinstance(part, nn.Conv1d) for part in self.anatomy.stack.modules()):
            return "its layers also mix neighbouring tokens outside attention"
        tree = PackedTree(self, paths[0, :3], 6, silent)
        try:
            nodes, _ = tree.grow(np.array([2, 2, 1]), np.array([d, e, g]))
            states = tree.grow(nodes, np.array([f, g, f]))[1][self.layers]
        except Exception as error:  # an architecture with attention of its own may fail in any way
            return f"a trial of that raised {type(error).__name__}"
        self.node_bytes = tree.node_bytes
        return None if self._agrees(states, expected) else "a trial of that gave other probabilities"

    def _agrees(self, states: Tensor, expected: Tensor) -> bool:
        """A shift of a whole row changes no probability, so spreads are compared."""
        full = torch.backends.cuda.matmul.fp32_precision != "tf32" and not torch.is_autocast_enabled(
            self.device.type
        )
        tolerance = _TOLERANCES.get(self.module.dtype, _FULL_TOLERANCE if full else max(_TOLERANCES.values()))
        return bool(((self.unembed(states) - expected).std(dim=1) <= tolerance * expected.std(dim=1)).all())
