"""Prefix trees: the model's state at each node, with every distinct prefix computed once."""

from collections.abc import Collection, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.generation.attention import Sight, Store, sight
from ensy_core.models.anatomy import Anatomy

_TOKENS = 512  # in one pass: enough to keep the cores busy, few enough to report twice a second
_PAIRS = 400_000  # of a node and a key in one pass, which bounds the attention scores' memory

States = dict[int, Tensor]  # by layer, [nodes, width]; the last layer's has had the final norm
_tapped: ContextVar[dict[int, Any]] = ContextVar("tapped")


def tap_layers(anatomy: Anatomy) -> None:
    """Let trees read the state after each block of this model."""

    def keep(layer: int, block: Any, inputs: Any, output: Any) -> None:
        if layer in (wanted := _tapped.get({})):
            wanted[layer] = output if isinstance(output, Tensor) else output[0]

    for layer, block in enumerate(anatomy.blocks, 1):
        block.register_forward_hook(partial(keep, layer))


class PlainTree:
    """Nodes 0 to L - 1 are the trunk's tokens in order, and `grow` numbers the others as it adds them.

    This kind runs each node's whole prefix again, in batches, and so suits any architecture.
    """

    def __init__(self, anatomy: Anatomy, trunk: Ints, branches: int, progress: Progress) -> None:
        self._anatomy, self._progress, self._device = anatomy, progress, anatomy.stack.device
        self._room = len(trunk) + branches
        self._length = self.size = len(trunk)
        self._tokens = np.resize(trunk, self._room).astype(np.int64)
        self._parents = np.arange(self._room) - 1
        self._positions = np.arange(self._room)
        self._trunk_states: list[Tensor] = []

    def trunk(self) -> Tensor:
        """[L, width]: the last layer's state at each of the trunk's tokens."""
        if not self._trunk_states:
            self._run_trunk()
        return torch.cat(self._trunk_states)

    def grow(self, parents: Ints, tokens: Ints, layers: Collection[int] = ()) -> tuple[Ints, States]:
        """Add a node under each parent. Gives their numbers, and their states at `layers` and the last."""
        if set(layers) - {self._anatomy.layers} and not self._anatomy.final_norm:
            raise EnsyError("ENSy cannot read this architecture's inner layers. Use its last layer.")
        nodes = np.arange(self.size, self.size + len(tokens))
        self._tokens[nodes], self._parents[nodes] = tokens, parents
        self._positions[nodes] = self._positions[parents] + 1
        self.size += len(nodes)
        parts = list(self._run(nodes, layers))
        return nodes, {layer: torch.cat([part[layer] for part in parts]) for layer in parts[0]}

    def prune(self, size: int) -> None:
        """Forget the nodes from this number on, so that their room can be used again."""
        self.size = size

    def _run_trunk(self) -> None:
        states = self._forward(self._tokens[None, : self._length], ())
        self._trunk_states = [states[self._anatomy.layers][0]]

    def _run(self, nodes: Ints, layers: Collection[int]) -> Iterator[States]:
        longest = self._positions[nodes].max() + 1
        for batch in self._batches(nodes, max(1, _TOKENS // longest)):
            # Padding comes after a prefix, where a causal model cannot see it.
            tokens = np.zeros((len(batch), longest), np.int64)
            rows, at = np.arange(len(batch)), batch
            while len(at):
                tokens[rows, self._positions[at]] = self._tokens[at]
                rows, at = rows[self._parents[at] >= 0], self._parents[at][self._parents[at] >= 0]
            ends = (np.arange(len(batch)), self._positions[batch])
            yield {layer: state[ends] for layer, state in self._forward(tokens, layers).items()}

    def _batches(self, nodes: Ints, most: int) -> Iterator[Ints]:
        batches = np.array_split(nodes, -(-len(nodes) // most))
        for done, batch in enumerate(batches):
            self._progress("Running the model", done / len(batches))
            yield batch

    @torch.inference_mode()
    def _forward(self, tokens: Ints, layers: Collection[int], **options: Tensor) -> States:
        states: dict[int, Any] = dict.fromkeys(layers)
        before = _tapped.set(states)
        try:
            output = self._anatomy.stack(input_ids=self._tensor(tokens), use_cache=False, **options)
        finally:
            _tapped.reset(before)
        return states | {self._anatomy.layers: output.last_hidden_state}

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class PackedTree(PlainTree):
    """Runs only the new nodes, as one sequence, against the stored keys and values of their ancestors."""

    def __init__(self, anatomy: Anatomy, trunk: Ints, branches: int, progress: Progress) -> None:
        super().__init__(anatomy, trunk, branches, progress)
        self._store: Store = {}

    @property
    def node_bytes(self) -> int:
        """The memory that one more node takes."""
        return sum(half[:, 0].nbytes for pair in self._store.values() for half in pair)

    def _run_trunk(self) -> None:
        list(self._run(np.arange(0), ()))

    def _run(self, nodes: Ints, layers: Collection[int]) -> Iterator[States]:
        if not self._trunk_states:  # the first branches ride in the trunk's own pass
            nodes = np.concatenate([np.arange(self._length), nodes])
        for batch in self._batches(nodes, min(_TOKENS, _PAIRS // self._length)):
            before = sight.set(self._sight(batch))
            try:
                positions = self._tensor(self._positions[None, batch])
                states = self._forward(self._tokens[None, batch], layers, position_ids=positions)
            finally:
                sight.reset(before)
            if on_trunk := int((batch < self._length).sum()):
                self._trunk_states.append(states[self._anatomy.layers][0, :on_trunk])
            yield {layer: state[0, on_trunk:] for layer, state in states.items()}

    def _sight(self, nodes: Ints) -> Sight:
        lineage, absent, at = [nodes], [np.zeros(len(nodes), bool)], self._parents[nodes]
        while (off_trunk := at >= self._length).any():
            lineage.append(np.where(off_trunk, at, nodes))
            absent.append(~off_trunk)
            at = np.where(off_trunk, self._parents[at], at)
        trunk = int(at.max()) + 1
        hidden = np.column_stack([np.arange(trunk) > at[:, None], *absent])
        mask = self._tensor(np.where(hidden, np.float32(-np.inf), np.float32(0))[:, None])
        slots = slice(nodes[0], nodes[-1] + 1)
        return Sight(self._store, self._room, slots, trunk, self._tensor(np.column_stack(lineage)), mask)
