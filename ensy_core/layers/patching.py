"""The runs behind a trace. A patch changes only later layers and later positions, so no others are run."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.layers.subject import Subject
from ensy_core.models.block_parts import Part


class Patching:
    """A column is a position of the second prompt, or a head."""

    def __init__(
        self, first: Subject, second: Subject, sources: Ints, patch: str, progress: Progress
    ) -> None:
        self._network = network = first.predictor(progress)
        self._part: Part | None = "heads" if patch == "heads" else "mlp" if patch == "mlps" else None
        has_part = [not self._part or getattr(parts, self._part) for parts in network.parts()]
        self._blocks = [block for block, has in enumerate(has_part) if has]
        if not self._blocks:
            raise EnsyError(f"{network.title} has no {patch} to patch. Trace its states.")
        self._position = second.answer_position()
        progress("Running the model", 0)
        (donor_states, donated), (self._states, self._own) = map(self._record, (first, second))
        ends = [
            donor_states[network.layers][first.answer_position()],
            self._states[network.layers][self._position],
        ]
        self.logits = network.unembed(torch.stack(ends))  # [2, rows]: the two prompts' own
        self._carried = {block: values[sources] for block, values in donated.items()}
        shared = min(len(first.ids), len(second.ids))
        same_start = np.append(first.ids[:shared] == second.ids[:shared], False).argmin() * second.causal
        self._patched = (sources >= 0) & ((sources != np.arange(len(sources))) | (sources >= same_start))
        heads = max(parts.head_count for parts in network.parts())
        self.shape = network.layers, heads if self._part == "heads" else len(sources)
        self._done = done = [0.0]  # not read through `self`, as a cycle would delay freeing the tree
        self._tree = second.rerunner(second.ids, lambda *_: progress("Patching", done[0]))

    def run(self, layer: int, tokens: list[int]) -> Iterator[tuple[Ints, Floats]]:
        """Columns, with the logits of `tokens` after each one's patch. Those left out change nothing."""
        if layer not in self._blocks:
            return
        self._done[0] = (1 - (layer + 1) / self._network.layers) ** 2
        differs = (self._carried[layer] != self._own[layer]).any(dim=1).cpu().numpy()
        if not len(places := np.flatnonzero(self._patched & differs)):
            return
        by_head = self._part == "heads"
        columns = np.arange(self._network.parts()[layer].head_count) if by_head else places
        firsts = np.full(len(columns), places[0]) if by_head else places
        change = partial(self._change, layer, columns)
        ends = torch.cat([*self._tree.rerun(firsts, change, self._position)])
        yield columns, self._network.logits_of(ends, tokens).cpu().numpy()

    def _change(self, layer: int, columns: Ints, runs: Ints, positions: Ints) -> dict[str, Any]:
        if self._part == "heads":
            chosen = (columns[runs, None] == np.arange(len(columns))) & self._patched[positions, None]
        else:
            chosen = (columns[runs] == positions)[..., None]

        def carry(values: Tensor) -> Tensor:
            mask = self._network.tensor(chosen).repeat_interleave(
                values.shape[-1] // chosen.shape[-1], dim=-1
            )
            return torch.where(mask.to(values.device), self._carried[layer][positions], values)

        state = self._states[layer][positions]
        if self._part:
            return {"start": (layer, state), "parts": {(self._part, layer): carry}}
        return {"start": (layer, carry(state))}

    def _record(self, subject: Subject) -> tuple[dict[int, Tensor], dict[int, Tensor]]:
        """[L, any] by layer: the states, and whatever is patched."""
        found: dict[int, Tensor] = {}

        def keep(block: int, values: Tensor) -> Tensor:
            found[block] = values[0].clone()
            return values

        parts = {(self._part, block): partial(keep, block) for block in self._blocks} if self._part else {}
        states = self._network.run(subject.ids[None], range(self._network.layers + 1), parts=parts).states
        rows = {layer: state[0] for layer, state in states.items()}
        return rows, found or rows
