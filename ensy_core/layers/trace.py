"""Activation patching (Meng et al. 2022; Wang et al. 2022): one prompt run with a part of another's run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from typing import Literal, get_args

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.base.stages import last
from ensy_core.generation.passage import Passage
from ensy_core.generation.steering import Steer, steered
from ensy_core.layers.subject import Subject, Token
from ensy_core.models.handle import AnyModel

Patch = Literal["states", "heads", "mlps"]
MOST_TOKENS = 256
_ALIGNED = (
    "The prompts have {} and {} tokens. They are aligned where they agree, and each other stretch by its "
    "end. A token that is left without a partner is not patched."
)


@dataclass(frozen=True)
class Trace(Passage):
    """The passage is the first prompt. L is the length of the other, which is the one that is run again."""

    other_ids: Ints  # [L]
    sources: Ints  # [L]: the first prompt's position that is carried to each, or -1
    patch: Patch
    layers: int
    target_id: int
    foil_id: int
    prompt_difference: float  # the target's logit less the foil's
    other_difference: float
    logit_differences: Floats  # [layers, L], or [layers, heads]
    pending: int  # this many of the lowest layers are still to come

    @property
    def recovered(self) -> Floats:
        """How much of the answer returns: 0 is as after the other prompt, and 1 as after the first."""
        gap = self.prompt_difference - self.other_difference
        return (self.logit_differences - self.other_difference) / (gap or np.nan)

    def stakes(self) -> str:
        target, foil = self.labels[self.target_id], self.labels[self.foil_id]
        return (
            f"The logit of “{target}” less that of “{foil}” is {self.prompt_difference:+.2f} after the first "
            f"prompt, and {self.other_difference:+.2f} after the second."
        )

    def table(self) -> Table:
        def where(column: int) -> dict[str, int | str]:
            if self.patch == "heads":
                return {"head": column}
            return {"position": column, "token": self.labels[self.other_ids[column]]}

        recovered, row = self.recovered, "layer" if self.patch == "states" else "block"
        return [
            {row: layer, **where(column), "logit_difference": float(difference)}
            | {"recovered": float(recovered[layer, column])}
            for (layer, column), difference in np.ndenumerate(self.logit_differences)
        ]


def trace(
    model: AnyModel,
    prompt: str,
    other: str,
    target: Token | None = None,
    foil: Token | None = None,
    *,
    patch: Patch = "states",
    chat: bool = False,
    response: str = "",
    steer: Steer = (),
    progress: Progress = silent,
) -> Trace:
    """Run `other` again for each layer and position, with `prompt`'s state there.

    `patch="mlps"` carries an MLP's output at one position instead, and `"heads"` one head's at all of them.
    `target` and `foil` are by default the two prompts' own answers.
    """
    model = steered(model, steer, progress)
    first, second = (Subject.of(model, text, response, chat, MOST_TOKENS) for text in (prompt, other))
    return last(trace_stages(first, second, target, foil, patch, progress))()


def trace_stages(
    first: Subject,
    second: Subject,
    target: Token | None,
    foil: Token | None,
    patch: Patch,
    progress: Progress,
) -> Iterator[Callable[[], Trace]]:
    """Yields after each layer, from the top, where the runs are shortest."""
    if patch not in get_args(Patch):
        raise EnsyError(f"patch must be one of {listed([*get_args(Patch)])}; got {patch!r}.")
    if np.array_equal(first.ids, second.ids):
        raise EnsyError("The two prompts are the same, so there is nothing to carry. Change a word in one.")
    sources = aligned(first.ids, second.ids)
    if len(first.ids) != len(second.ids):
        first.notes.append(_ALIGNED.format(len(first.ids), len(second.ids)))
    first.predictor(progress)  # first, since it imports PyTorch its own way
    from ensy_core.layers.patching import Patching

    patching = Patching(first, second, sources, patch, progress)
    ids = [None if token is None else first.token_id(token) for token in (target, foil)]
    for side in (side for side, id in enumerate(ids) if id is None):
        likeliest = first.without_padding(patching.logits)[side].topk(2).indices.tolist()
        ids[side] = next(id for id in likeliest if id not in ids)
    tokens = [id for id in ids if id is not None]
    if tokens[0] == tokens[1]:
        raise EnsyError("The target and the foil are the same token. Change one of them.")
    own, others = (patching.logits[:, tokens[0]] - patching.logits[:, tokens[1]]).tolist()
    differences = np.full(patching.shape, others, np.float32)

    def so_far(pending: int) -> Trace:
        return Trace(
            **first.naming(second.ids, tokens),
            other_ids=second.ids,
            sources=sources,
            patch=patch,
            layers=len(differences),
            target_id=tokens[0],
            foil_id=tokens[1],
            prompt_difference=own,
            other_difference=others,
            logit_differences=differences.copy(),
            pending=pending,
        )

    for layer in reversed(range(len(differences))):
        for columns, logits in patching.run(layer, tokens):
            differences[layer, columns] = logits[:, 0] - logits[:, 1]
        yield partial(so_far, layer)


def aligned(first: Ints, second: Ints) -> Ints:
    """For each position of the second text, its partner in the first, or -1. The last two are partners."""
    sources = np.arange(len(second), dtype=np.int32)
    if len(first) == len(second):
        return sources
    sources[:], sources[-1] = -1, len(first) - 1
    matcher = SequenceMatcher(a=first[:-1].tolist(), b=second[:-1].tolist(), autojunk=False)
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        shared = min(end - start, other_end - other_start)
        sources[other_end - shared : other_end] = np.arange(end - shared, end)
    return sources
