"""Prefix trees: the model's state at each node, with every distinct prefix computed once."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ensy_core.base import devices
from ensy_core.base.arrays import Ints
from ensy_core.base.progress import Progress
from ensy_core.models import tree_attention
from ensy_core.models.network import Network, States
from ensy_core.models.tree_attention import AttentionContext, Store, sight

_TOKENS = 512  # in one pass: enough to keep the cores busy, few enough to report twice a second
_PAIRS = 400_000  # of a node and a key in one pass, which bounds the attention scores' memory
# A tree this deep, with at most so many nodes a level, is quicker attended to whole than gathered.
_DEEP, _NARROW = 9, 40
RERUN_TOKENS = 256  # in one pass of reruns, whose attention grows with the square of this

# From each token's run and position, both shaped as the pass's ids, to further arguments of `Network.run`.
Change = Callable[[Ints, Ints], dict[str, Any]]


class PlainTree:
    """Nodes 0 to L - 1 are the trunk's tokens in order, and `grow` numbers the others as it adds them.

    This kind runs each node's whole prefix again, in batches, and so suits any model. No block above the
    layer `last` is run.
    """

    def __init__(
        self, network: Network, trunk: Ints, branches: int, progress: Progress, last: int | None = None
    ) -> None:
        self._network, self._progress = network, progress
        self._last = network.layers if last is None else last
        self._most = devices.batch(_TOKENS, network.device)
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
        """Add a node under each parent, which may be an earlier one of them.

        Gives their numbers, and their states at `layers` and the last.
        """
        nodes = np.arange(self.size, self.size + len(tokens))
        self._tokens[nodes], self._parents[nodes] = tokens, parents
        for node in nodes:
            self._positions[node] = self._positions[self._parents[node]] + 1
        self.size += len(nodes)
        return nodes, self._run(nodes, {*layers, self._last})

    def prune(self, size: int) -> None:
        """Forget the nodes from this number on, so that their room can be used again."""
        self.size = size

    def rerun(self, firsts: Ints, change: Change, position: int = -1) -> Iterator[Tensor]:
        """Run the trunk once more for each of `firsts`, with a change that touches no token before that one.

        Gives the last layer's states [runs, width] at `position`, some runs at a time.
        """
        for batch in self._batches(np.arange(len(firsts)), max(1, self._most // self._length)):
            runs, positions = np.meshgrid(batch, np.arange(self._length), indexing="ij")
            arguments: dict[str, Any] = {"ids": self._tokens[positions]} | change(runs, positions)
            yield self._network.run(states=[self._last], **arguments).states[self._last][:, position]

    def _run_trunk(self) -> None:
        states = self._network.run(self._tokens[None, : self._length], [self._last]).states
        self._trunk_states = [states[self._last][0]]

    def _run(self, nodes: Ints, layers: set[int]) -> States:
        """A batch holds prefixes of one length, so that a hook finds each one's end where it expects it."""
        lengths, parts = self._positions[nodes] + 1, []
        for length in np.unique(lengths):
            for batch in self._batches(nodes[lengths == length], max(1, self._most // length)):
                prefixes = np.empty((len(batch), length), np.int64)
                for position in reversed(range(length)):
                    prefixes[:, position], batch = self._tokens[batch], self._parents[batch]
                states = self._network.run(prefixes, layers).states
                parts.append({layer: state[:, -1].clone() for layer, state in states.items()})
        places = np.argsort(np.argsort(lengths, kind="stable"))
        return {layer: state[places] for layer, state in _joined(parts).items()}

    def _batches(self, nodes: Ints, most: int) -> Iterator[Ints]:
        batches = np.array_split(nodes, -(-len(nodes) // most))
        for done, batch in enumerate(batches):
            self._progress("Running the model", done / len(batches))
            yield batch


class PackedTree(PlainTree):
    """Runs only the new nodes, as one sequence, against the stored keys and values of their ancestors."""

    @cached_property
    def _store(self) -> Store:
        return {}

    @property
    def node_bytes(self) -> int:
        """The memory that one more node takes."""
        return sum(half[:, 0].nbytes for pair in self._store.values() for half in pair)

    def rerun(self, firsts: Ints, change: Change, position: int = -1) -> Iterator[Tensor]:
        """Each run is a branch from the token before its first, so only the last position can be read.

        The tree needs room for RERUN_TOKENS more nodes than the trunk has.
        """
        assert position in (-1, self._length - 1)
        self.trunk()
        lengths = self._length - firsts
        passes = -(-lengths.sum() // RERUN_TOKENS)
        turns = (lengths.cumsum() - lengths) * passes // lengths.sum()
        for turn in np.unique(turns):
            self._progress("Running the model", turn / passes)
            batch = np.flatnonzero(turns == turn)
            runs, ends = batch.repeat(lengths[batch]), lengths[batch].cumsum() - 1
            positions = np.concatenate([np.arange(first, self._length) for first in firsts[batch]])
            nodes = self._length + np.arange(len(runs))
            self._parents[nodes] = np.where(positions == firsts[runs], positions, nodes) - 1
            self._positions[nodes] = positions
            arguments = {"ids": self._tokens[None, positions]} | change(runs[None], positions[None])
            yield self._pass(nodes, {self._last}, **arguments)[self._last][0, ends]

    def _pass(self, nodes: Ints, layers: set[int], **arguments: Any) -> States:
        before = sight.set(self._sight(nodes))
        try:
            positions = self._network.tensor(self._positions[None, nodes])
            return self._network.run(
                states=layers, attend_by=tree_attention.NAME, position_ids=positions, **arguments
            ).states
        finally:
            sight.reset(before)

    def _run_trunk(self) -> None:
        self._run(np.arange(0), {self._last})

    def _run(self, nodes: Ints, layers: set[int]) -> States:
        network, parts = self._network, []
        if not self._trunk_states:  # the first branches ride in the trunk's own pass
            nodes = np.concatenate([np.arange(self._length), nodes])
        for batch in self._batches(
            nodes, min(self._most, devices.batch(_PAIRS, network.device) // self._length)
        ):
            states = self._pass(batch, layers, ids=self._tokens[None, batch])
            if on_trunk := int((batch < self._length).sum()):
                self._trunk_states.append(states[self._last][0, :on_trunk])
            parts.append({layer: state[0, on_trunk:] for layer, state in states.items()})
        return _joined(parts)

    def _sight(self, nodes: Ints) -> AttentionContext:
        lineage, absent, at = [nodes], [np.zeros(len(nodes), bool)], self._parents[nodes]
        while (off_trunk := at >= self._length).any():
            lineage.append(np.where(off_trunk, at, nodes))
            absent.append(~off_trunk)
            at = np.where(off_trunk, self._parents[at], at)
        trunk = int(at.max()) + 1
        if len(lineage) >= _DEEP and (end := nodes[-1] + 1) - trunk <= _NARROW * len(lineage):
            unrelated = np.arange(end) > at[:, None]
            unrelated[np.arange(len(nodes)), lineage[1:]] = absent[1:]  # an absent one names the node itself
            trunk, lineage, hidden = int(end), lineage[:1], np.column_stack([unrelated, absent[0]])
        else:
            hidden = np.column_stack([np.arange(trunk) > at[:, None], *absent])
        mask = self._network.tensor(np.where(hidden, np.float32(-np.inf), np.float32(0))[:, None])
        slots = slice(nodes[0], nodes[-1] + 1)
        return AttentionContext(
            self._store, self._room, slots, trunk, self._network.tensor(np.column_stack(lineage)), mask
        )


def _joined(parts: list[States]) -> States:
    return {layer: torch.cat([part[layer] for part in parts]) for layer in parts[0]}
