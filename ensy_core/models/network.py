"""The one forward pass. It reads and edits states and the parts of blocks, and starts or stops anywhere.

Layer 0 is what enters the first block, and layer n what leaves the n-th. Blocks count from 0, so block n
reads layer n. A pass runs the model's own code, and leaves the model as it found it.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cache, partial
from inspect import signature
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.models.anatomy import (
    Swap,
    find_anatomy,
    intercept,
    is_hooked,
    state_in,
    swapped,
    with_hooks,
    without_hooks,
)
from ensy_core.models.block_parts import BlockParts, Part, find_parts
from ensy_core.models.kernels import faster_layers, only_rows

_LOGITS = 8_200_000  # at once: under 32 MiB, which the allocator reuses instead of asking the system again

States = dict[int, Tensor]  # by layer
Edit = Callable[[Tensor], Tensor]  # from a layer's state to the one that goes on in its place


@dataclass
class Pass:
    states: States = field(default_factory=dict)  # [batch, L, d], after any edit
    logits: Tensor | None = None  # [batch, L, rows] float32


class _Reached(Exception):
    """Ends a pass, so that what lies above is never run."""


class Network:
    def __init__(self, module: Any, title: str) -> None:
        self.module, self.title, self.device = module, title, module.device
        self.config = module.config.get_text_config()
        self.layers: int = self.config.num_hidden_layers
        self.hooked = any(map(is_hooked, module.modules()))
        self._lock = threading.RLock()
        self._running: list[Swap] = [(part, "training", False) for part in module.modules() if part.training]
        self._running += faster_layers(module, module.get_output_embeddings())
        with self._changed(self._running):
            self.anatomy = find_anatomy(module, self.tensor(np.array([[1, 2]])), self.layers, title)
        # The state after the final norm counts as one more layer. Without blocks it stands for the last.
        self.normed = self.layers + bool(self.anatomy.blocks)
        self.parts = cache(self._find_parts)
        self._pushes: States = {}

    def steered(self, pushes: Mapping[int, Floats]) -> Self:
        """The same weights, with each vector added to its layer's state at every position of every pass."""
        twin = copy(self)
        twin._pushes = {layer: self.tensor(vector) for layer, vector in pushes.items()}
        return twin

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def run(
        self,
        ids: Ints,
        states: Collection[int] = (),
        *,
        logits: bool = False,
        edits: Mapping[int, Edit] | None = None,
        parts: Mapping[tuple[Part, int], Edit] | None = None,
        start: tuple[int, Tensor] | None = None,
        attend_by: str | None = None,
        **inputs: Tensor,
    ) -> Pass:
        """Run `ids` [batch, L] as far as the deepest thing that is asked for.

        `start` is a layer and its state: no block up to there is run. `parts` edits, by block, the heads'
        outputs or the MLP's, both [batch, L, any], or is shown the attention weights [batch, heads, L, L].
        `attend_by` names an attention function that Transformers knows. `inputs` go to the model as they are.
        """
        found, edits, skipped = Pass(), dict(edits or {}), start[0] if start else 0
        if not self.anatomy.blocks and {*states, *edits, *self._pushes} - {self.normed}:
            raise EnsyError(f"ENSy cannot read the inner layers of {self.title}. Use its last layer.")
        stop = None if logits else max(states)
        if start:
            edits[skipped] = partial(_given, start[1], edits.get(skipped))
        if skipped < self.layers and getattr(self.config, "num_kv_shared_layers", None):
            skipped = 0  # later blocks read the keys and values of earlier ones

        def reach(layer: int, state: Tensor) -> Tensor:
            state = state + self._pushes[layer].to(state) if layer in self._pushes else state
            state = edits[layer](state) if layer in edits else state
            if layer in states:
                found.states[layer] = state
            if layer == stop:
                raise _Reached
            return state

        swaps = [*self._running, *self._through_blocks({*states, *edits, *self._pushes}, skipped, reach)]
        if parts:
            swaps += self._into_parts(parts, skipped, ids.shape)
        if any(part == "weights" for part, _ in parts or ()):
            attend_by, inputs = "eager", inputs | self._asking_for_weights()
        if attend_by:
            swaps.append((self.anatomy.stack.config, "_attn_implementation_internal", attend_by))
        with self._changed(swaps), suppress(_Reached):
            output = self.module(
                input_ids=self.tensor(ids.astype(np.int64)), use_cache=False, return_dict=True, **inputs
            )
            found.logits = output.logits.float()
        if len(found.states) < len(set(states)):
            raise EnsyError(f"{self.title} did not run all of its layers. Remove what makes it skip them.")
        return found

    def unembed(self, states: Tensor) -> Tensor:
        """[n, rows] float32, by the model's own final norm and head. Of an inner layer, the logit lens."""
        ids = np.zeros((len(states), 1), int)
        logits = self.run(ids, logits=True, start=(self.layers, states[:, None])).logits
        assert logits is not None
        return logits[:, 0].to(self.device)

    def logits_of(self, states: Tensor, tokens: list[int]) -> Tensor:
        """[n, tokens]: the same numbers, with the rest of the head left unread."""
        head = self.module.get_output_embeddings()
        twin = copy(self)
        twin._running = [*self._running, *([] if self.hooked else only_rows(head, tokens))]
        return twin.unembed(states)[:, tokens]

    def logits(self, states: Tensor) -> Iterator[Tensor]:
        """The same, some rows at a time."""
        count = -(
            -len(states)
            * len(self.module.get_output_embeddings().weight)
            // devices.batch(_LOGITS, self.device)
        )
        return map(self.unembed, states.tensor_split(min(count, len(states))))

    def run_padded(self, rows: Sequence[Sequence[int]], states: Collection[int]) -> tuple[States, Tensor]:
        """The states of texts of any lengths, and which of them [batch, L] are no padding."""
        lengths = np.array([len(row) for row in rows])
        present = np.arange(lengths.max()) < lengths[:, None]
        ids, mask = np.zeros(present.shape, np.int64), self.tensor(present.astype(np.int64))
        ids[present] = np.concatenate(rows)
        return self.run(ids, states, attention_mask=mask).states, mask

    @contextmanager
    def _changed(self, swaps: list[Swap]) -> Iterator[None]:
        with self._lock, torch.no_grad(), swapped(swaps):
            yield

    def _through_blocks(
        self, layers: set[int], skipped: int, reach: Callable[[int, Tensor], Tensor]
    ) -> Iterator[Swap]:
        """Hand the state at each of `layers` to `reach`, and go on with what that returns."""
        blocks, extras = self.anatomy.blocks, self.anatomy.extras

        def call(block: nn.Module, turns: Iterator[int], *arguments: Any, **options: Any) -> Any:
            layer = next(turns)
            state, *arguments = arguments or [options.pop("hidden_states")]  # type: ignore[assignment]
            state = reach(0, state) if layer == 1 else state
            if layer <= skipped:
                output = state if extras is None else (state, *[None] * extras)
            else:
                output = with_hooks(block)(state, *arguments, **options)
            state = reach(layer, state_in(output))
            return state if extras is None else (state, *output[1:])

        def finish(*arguments: Any, **options: Any) -> Any:
            output = with_hooks(self.anatomy.stack)(*arguments, **options)
            output.last_hidden_state = reach(self.normed, output.last_hidden_state)
            return output

        turns: dict[nn.Module, list[int]] = {}
        for layer, block in enumerate(blocks, 1):
            turns.setdefault(block, []).append(layer)
        for block, own in turns.items():
            if own[0] <= skipped or any(max(layer, 1) in own for layer in layers):
                yield intercept(block, partial(call, block, iter(own)))
        if skipped:
            yield without_hooks(self.module.get_input_embeddings())
        if self.normed in layers:
            yield intercept(self.anatomy.stack, finish)

    def _find_parts(self) -> list[BlockParts]:
        if not self.anatomy.blocks:
            raise EnsyError(f"ENSy cannot read the inner layers of {self.title}. Choose another model.")
        eager = (self.anatomy.stack.config, "_attn_implementation_internal", "eager")
        inputs = {"input_ids": self.tensor(np.array([[1, 2]])), **self._asking_for_weights()}
        with self._changed([*self._running, eager, *map(without_hooks, self.module.modules())]):
            return find_parts(
                self.anatomy.blocks, self.config.hidden_size, partial(self.module, use_cache=False, **inputs)
            )

    def _asking_for_weights(self) -> dict[str, Any]:
        """Older architectures give attention weights only when asked. Newer ones would then keep all."""
        return dict.fromkeys(
            {"output_attentions"} & {*signature(self.anatomy.stack.forward).parameters}, True
        )

    def _into_parts(
        self, edits: Mapping[tuple[Part, int], Edit], skipped: int, shape: tuple[int, ...]
    ) -> Iterator[Swap]:
        def call(part: Part, module: nn.Module, turns: Iterator[int], *arguments: Any, **options: Any) -> Any:
            edit, real = edits.get((part, next(turns)), lambda given: given), with_hooks(module)

            def by_token(values: Tensor) -> Tensor:  # some blocks flatten batch and position into one
                return edit(values.reshape(*shape, -1)).reshape(values.shape)

            if part == "heads":
                return real(by_token(arguments[0]), *arguments[1:], **options)
            output = real(*arguments, **options)
            if part == "weights":
                edit(output[1])
                return output
            return by_token(output) if isinstance(output, Tensor) else (by_token(output[0]), *output[1:])

        blocks = self.parts()
        for part, module in {(part, getattr(blocks[block], part)) for part, block in edits}:
            turns = [block for block in range(skipped, self.layers) if getattr(blocks[block], part) is module]
            yield intercept(module, partial(call, part, module, iter(turns)))


def _given(state: Tensor, edit: Edit | None, computed: Tensor) -> Tensor:
    return edit(state) if edit else state
