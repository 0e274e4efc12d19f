"""A causal model made ready for prefix trees, and checked against its own plain forward pass."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from ensy_core.base import memory
from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.generation import attention
from ensy_core.generation.tree import PackedTree, PlainTree, tap_layers
from ensy_core.models.anatomy import Anatomy
from ensy_core.models.hub import Repo
from ensy_core.models.twin import twin_of
from ensy_core.models.vocabulary import load_vocabulary

_LOGITS = 8_200_000  # at once: under 32 MiB, which the allocator reuses instead of asking the system again
_TOLERANCE = 2e-3  # in a logit. Rounding gives about 1e-4, and a wrong ancestor or position about 1

_runners: "WeakKeyDictionary[Any, Runner]" = WeakKeyDictionary()


class Runner:
    def __init__(self, model: Any, token_ids: Ints, title: str) -> None:
        self.anatomy, self._packed = _prepared(model), _prepared(model, attention.NAME)
        rows = len(self.anatomy.unembedding.weight)
        self.spare = torch.from_numpy(np.setdiff1d(np.arange(rows), token_ids)).to(model.device)
        self.node_bytes = 0
        self.packs = self._check(model, token_ids[token_ids < rows], title)

    def tree(self, trunk: Ints, branches: int, depth: int, progress: Progress = silent) -> PlainTree:
        """A tree with room for `branches` nodes, none more than `depth` beyond the trunk's end."""
        if self.packs and len(trunk) + depth <= self.anatomy.window:
            size = self.node_bytes * (len(trunk) + branches)
            memory.need(size, f"Remembering {len(trunk) + branches:,} tokens", "Shorten the prompt")
            return PackedTree(self._packed, trunk, branches, progress)
        return PlainTree(self.anatomy, trunk, branches, progress)

    def logits(self, states: Tensor, layer: int | None = None) -> Iterator[Tensor]:
        """The logits of these states, some rows at a time. An inner layer's are those of the logit lens."""
        count = -(-len(states) * len(self.anatomy.unembedding.weight) // _LOGITS)
        for part in states.tensor_split(min(count, len(states))):
            inner = layer not in (None, self.anatomy.layers)
            yield self.anatomy.logits(self.anatomy.final_norm(part) if inner else part)

    def _check(self, model: Any, token_ids: Ints, title: str) -> bool:
        """Whether packing works here. The probe has siblings, cousins and a branch from mid-trunk."""
        a, b, c, d, e, f, g = token_ids[np.linspace(0.02, 0.3, 7).dot(len(token_ids)).astype(int)]
        paths = np.array([[a, b, c, d, f], [a, b, c, e, g], [a, b, g, f, d]])
        with torch.inference_mode():
            plain = model(input_ids=torch.from_numpy(paths).to(model.device), use_cache=False).logits
        expected = plain[[0, 1, 2], [4, 4, 3]]

        def agrees(tree: PlainTree) -> bool:
            nodes, _ = tree.grow(np.array([2, 2, 1]), np.array([d, e, g]))
            states = tree.grow(nodes, np.array([f, g, f]))[1][self.anatomy.layers]
            return torch.allclose(self.anatomy.logits(states), expected, atol=_TOLERANCE, rtol=0)

        packed = PackedTree(self._packed, paths[0, :3], 6, silent)
        try:
            if agrees(packed):
                self.node_bytes = packed.node_bytes
                return True
        except Exception:  # an architecture with attention of its own may fail in any way
            pass
        if not agrees(PlainTree(self.anatomy, paths[0, :3], 6, silent)):
            raise EnsyError(f"ENSy cannot reproduce {title}'s own predictions. Choose another model.")
        return False


def runner_for(model: Any, repo: Repo) -> Runner:
    if model not in _runners:
        _runners[model] = Runner(model, np.array(load_vocabulary(repo).ids), repo.title)
    return _runners[model]


def _prepared(model: Any, attention_name: str | None = None) -> Anatomy:
    twin = twin_of(model)
    if attention_name:
        twin.config._attn_implementation = attention_name
    tap_layers(anatomy := Anatomy(twin))
    return anatomy
