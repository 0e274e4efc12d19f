"""A model reading one passage. It is loaded and run only for what is not remembered from a moment ago."""

from collections.abc import Collection, Hashable
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base import memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress
from ensy_core.generation.forecast import Spectrum, spectrum_of
from ensy_core.generation.passage import Passage
from ensy_core.models.hub import Repo
from ensy_core.models.network import load_network

if TYPE_CHECKING:
    from torch import Tensor

    from ensy_core.generation.runner import Runner
    from ensy_core.generation.tree import PlainTree, States


class Reading:
    """Its tree's trunk is the passage, with room for `branches` more nodes up to `depth` deep."""

    def __init__(self, repo: Repo, passage: Passage, branches: int, depth: int, progress: Progress) -> None:
        self.repo, self.passage, self.progress = repo, passage, progress
        self.branches, self._depth = branches, depth
        self._overall: list[tuple[str, float]] = []
        self._runner: Runner | None = None
        self._tree: PlainTree | None = None
        self._own_logits: Tensor | None = None

    def report(self, stage: str, fraction: float) -> None:
        """Say how far a job of many passes has come. From then on, single passes repeat this."""
        self._overall[:] = [(stage, fraction)]
        self.progress(stage, fraction)

    @property
    def runner(self) -> "Runner":
        if self._runner is None:
            model = load_network(self.repo, self.progress)  # first, since it imports PyTorch its own way
            from ensy_core.generation.runner import runner_for

            self._runner = runner_for(model, self.repo)
        return self._runner

    @property
    def tree(self) -> "PlainTree":
        # A cycle through `self` would delay freeing the tree.
        progress, overall = self.progress, self._overall

        def tick(stage: str, fraction: float) -> None:
            progress(*(overall[0] if overall else (stage, fraction)))

        self._tree = self._tree or self.runner.tree(self.passage.context(), self.branches, self._depth, tick)
        return self._tree

    def key(self, step: int | None = None) -> Hashable:
        """Names what the model has read after `step` tokens of the response."""
        return self.repo, self.passage.context(step).tobytes()

    def trying(self, tokens: Ints, steps: Ints | int, layers: Collection[int] = ()) -> "States":
        """The states if each of `tokens` came next, after that many `steps` of the response."""
        parents = np.broadcast_to(len(self.passage.prompt_ids) - 1 + steps, tokens.shape)
        nodes, states = self.tree.grow(parents.ravel(), tokens.ravel(), layers)
        self.tree.prune(nodes[0])
        return states

    def spectrum(self, states: "States", k: int, layer: int | None = None) -> Spectrum:
        layer = layer or self.runner.anatomy.layers
        return spectrum_of(self.runner.logits(states[layer], layer), k, self.runner.spare)

    @property
    def logits(self) -> "Tensor":
        """[R + 1, rows]: after the prompt, and after each token of the response."""
        return memo.get(("logits", self.key(), len(self.passage.prompt_ids)), lambda: self.own_logits)

    @property
    def own_logits(self) -> "Tensor":
        """The same, never remembered. Rounding depends on what shares a pass, and can tip a seeded draw."""
        if self._own_logits is None:
            self._own_logits = self.runner.anatomy.logits(
                self.tree.trunk()[len(self.passage.prompt_ids) - 1 :]
            )
        return self._own_logits

    def along(self, k: int) -> Spectrum:
        """The k likeliest tokens at each of the R + 1 steps."""
        return spectrum_of([self.logits.clone()], k, self.runner.spare)

    def response_gaps(self) -> Floats:
        """[R]: how far each of the response's logits is below the highest at its step."""
        said = self.passage.response_ids
        logits = self.logits[: len(said)].cpu().numpy()
        return logits.max(axis=1) - logits[np.arange(len(said)), said]
