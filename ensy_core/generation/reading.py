"""A model reading one passage. It is loaded and run only for what is not remembered from a moment ago."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ensy_core.base import memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.generation.forecast import Ladder, LogitHistogram, TopLogits, spectrum_of
from ensy_core.generation.passage import Passage
from ensy_core.generation.sampler import Sampler, penalised
from ensy_core.models.handle import Model

if TYPE_CHECKING:
    from torch import Tensor

    from ensy_core.models.decoder import Decoder
    from ensy_core.models.network import States
    from ensy_core.models.tree import PlainTree


class Reading:
    """Its tree's trunk is the passage, with room for `branches` more nodes up to `depth` deep.

    With `layer`, it reads that one through the logit lens, or the last if there is none so deep.
    """

    def __init__(
        self,
        model: Model,
        passage: Passage,
        branches: int,
        depth: int,
        progress: Progress,
        layer: int | None = None,
    ) -> None:
        self.model, self.passage, self.progress = model, passage, progress
        self.branches, self._depth, self._layer = branches, depth, layer
        self._overall = overall = list[tuple[str, float]]()
        # Not a method, as the tree's cycle through `self` would delay freeing it.
        self.tick: Progress = lambda stage, fraction: progress(
            *(overall[0] if overall else (stage, fraction))
        )
        self._tree: PlainTree | None = None
        self._own_logits: Tensor | None = None

    def report(self, stage: str, fraction: float) -> None:
        """Say how far a job of many passes has come. From then on, single passes repeat this."""
        self._overall[:] = [(stage, fraction)]
        self.progress(stage, fraction)

    @cached_property
    def decoder(self) -> Decoder:
        return self.model.decoder(self.progress)

    @property
    def layer(self) -> int:
        return self.decoder.layers if self._layer is None else min(self._layer, self.decoder.layers)

    @property
    def tree(self) -> PlainTree:
        self._tree = self._tree or self.decoder.tree(
            self.passage.context(), self.branches, self._depth, self.tick, self.layer
        )
        return self._tree

    def naming(self, passage: Passage, *ids: Ints, notes: Sequence[str] = ()) -> dict[str, Any]:
        """The fields of `passage`, to start a result that also holds the tokens `ids`."""
        more = np.unique(np.concatenate([part.ravel() for part in ids]))
        remarks = [*self.passage.notes, *self.model.notes, *notes]
        if obstacle := self.decoder.obstacle(len(self.passage.context()) + self._depth):
            remarks.append(
                f"{self.model.title} ran in plain batches, which is slower than a packed tree: {obstacle}."
            )
        return vars(passage) | {
            "labels": passage.labels | self.model.vocabulary().labels(more),
            "notes": remarks,
        }

    def key(self, step: int | None = None) -> Hashable:
        """Names what the model has read after `step` tokens of the response."""
        return self.model.fingerprint, self.passage.context(step).tobytes(), self._layer

    def seen(self, steps: Ints | int, tokens: Ints | None = None) -> Ints:
        """[n, any]: the tokens that were read, if each of `tokens` came after that many `steps`."""
        ids, firsts = np.unique(context := self.passage.context(), return_index=True)
        steps = np.ravel(steps if tokens is None else np.broadcast_to(steps, tokens.shape))
        read = np.where(firsts < len(self.passage.prompt_ids) + steps[:, None], ids, context[0])
        return read if tokens is None else np.column_stack([read, tokens.ravel()])

    def trying(self, tokens: Ints, steps: Ints | int, layers: Collection[int] = ()) -> States:
        """The states if each of `tokens` came next, after that many `steps` of the response."""
        parents = np.broadcast_to(len(self.passage.prompt_ids) - 1 + steps, tokens.shape)
        nodes, states = self.tree.grow(parents.ravel(), tokens.ravel(), layers)
        self.tree.prune(nodes[0])
        return states

    def spectrum(self, states: States, k: int, layer: int | None = None) -> LogitHistogram:
        layer = layer or self.decoder.layers
        return spectrum_of(self.decoder.logits(states[layer]), k, self.decoder.padding_ids)

    def forecast(
        self, blocks: Callable[[], Iterable[Tensor]], k: int, penalty: float, seen: Ints
    ) -> TopLogits:
        """`blocks` gives logits that may be used up."""
        padding_ids = self.decoder.padding_ids
        plain = spectrum_of(blocks(), k, padding_ids).forecast()
        if penalty == 1:
            return plain
        gaps, rungs, done = [], [], 0
        for block in blocks():
            rows = slice(done, done := done + len(block))
            logits = penalised(block, seen[rows], penalty)
            named = logits.gather(1, self.decoder.tensor(plain.ids[rows]).long())
            gaps.append((logits.amax(dim=1, keepdim=True) - named).cpu().numpy())
            rungs.append(spectrum_of([logits], k, padding_ids).forecast().rungs)
        return replace(plain, penalised=Ladder(np.vstack(gaps), np.vstack(rungs), plain.sizes))

    @property
    def logits(self) -> Tensor:
        """[R + 1, rows]: after the prompt, and after each token of the response."""
        return memo.get(("logits", self.key(), len(self.passage.prompt_ids)), lambda: self.own_logits)

    @property
    def own_logits(self) -> Tensor:
        """The same, never remembered. Rounding depends on what shares a pass, and can tip a seeded draw."""
        if self._own_logits is None:
            self._own_logits = self.decoder.unembed(self.tree.trunk()[len(self.passage.prompt_ids) - 1 :])
        return self._own_logits

    def along(self, k: int, penalty: float = 1) -> TopLogits:
        """With the k likeliest tokens at each of the R + 1 steps."""
        return self.forecast(
            lambda: [self.logits.clone()], k, penalty, self.seen(np.arange(len(self.logits)))
        )

    def sampling(self, sampler: Sampler, steps: Sequence[int] | None = None) -> Tensor:
        """[steps, rows]: what the sampler draws from at these steps, or at all R + 1."""
        chosen = np.arange(len(self.logits)) if steps is None else np.array(steps)
        return sampler.both(self.logits[chosen], self.decoder.padding_ids, self.seen(chosen))[1]

    def response_gaps(self) -> Floats:
        """[R]: how far each of the response's logits is below the highest at its step."""
        said = self.passage.response_ids
        logits = self.logits[: len(said)].cpu().numpy()
        return logits.max(axis=1) - logits[np.arange(len(said)), said]
