"""Attention weights, what each head does on a prompt, and the next token with some heads switched off."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ensy_core.base import devices, memo, memory
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.branches import likeliest_of
from ensy_core.generation.passage import Passage
from ensy_core.generation.steering import Steer, steered
from ensy_core.layers.subject import Subject
from ensy_core.models.handle import AnyModel, Model

if TYPE_CHECKING:
    from torch import Tensor

    from ensy_core.models.network import Network

Head = tuple[int, int]  # its block and its place there, both from 0
MOST_TOKENS, SKETCH, UNIT = 1024, 32, 65535
_LISTED = 8


@dataclass(frozen=True)
class HeadScores(Passage):
    """Each score is a head's mean weight on one kind of token."""

    blocks: list[int]  # those that attend, which in most models are all
    previous: Floats  # [blocks, heads]: on the token just before
    first: Floats  # on the text's first token
    induction: Floats | None  # on what followed this token earlier; None if no token repeats
    off: list[Head]
    next_ids: Ints  # the likeliest answers, with and without the heads that are off
    next_plain: Floats  # their probabilities with every head on
    next_off: Floats

    def table(self) -> Table:
        scores = {"previous": self.previous, "first": self.first, "induction": self.induction}
        return [
            {"block": block, "head": head}
            | {name: float(values[row, head]) for name, values in scores.items() if values is not None}
            for row, block in enumerate(self.blocks)
            for head in range(self.first.shape[1])
        ]


@dataclass(frozen=True)
class Attention(HeadScores):
    weights: Floats  # [blocks, heads, L, L]: from each token, on each token


@dataclass(frozen=True)
class Heads(HeadScores):
    """For the page. Weights are in units of 1 / UNIT."""

    # [blocks, heads, S, S]: all of a short text; else each patch's largest, with the first token apart
    sketches: Ints


@dataclass(frozen=True)
class OneHead(Passage):
    head: Head
    weights: Ints  # [L, L], in units of 1 / UNIT

    def table(self) -> Table:
        labels = [self.labels[id] for id in self.context().tolist()]
        return [
            {"from": int(query), "to": int(key), "token": labels[query], "attends_to": labels[key]}
            | {"weight": int(self.weights[query, key]) / UNIT}
            for query, key in np.argwhere(self.weights)
        ]


def attention(
    model: AnyModel,
    prompt: str = "",
    *,
    off: Iterable[Head] = (),
    chat: bool = False,
    response: str = "",
    steer: Steer = (),
    progress: Progress = silent,
) -> Attention:
    """Every head's weights. `off` lists (block, head) pairs whose output is set to zero."""
    subject = Subject.of(steered(model, steer, progress), prompt, response, chat)
    heads = sum(parts.head_count for parts in _attending(subject.model, progress).parts())
    memory.need(
        8 * heads * len(subject.ids) ** 2, f"Attention over {len(subject.ids):,} tokens", "Shorten them"
    )
    scores, weights = _scored(subject, off, lambda weights: weights.cpu().numpy(), progress)
    return Attention(**scores, weights=weights)


def heads(subject: Subject, off: Iterable[Head], progress: Progress) -> Heads:
    scores, sketches = _scored(subject, off, lambda weights: _in_units(_sketch(weights)), progress)
    return Heads(**scores, sketches=sketches)


def one_head(subject: Subject, head: Head, off: Iterable[Head], progress: Progress) -> OneHead:
    network = _attending(subject.model, progress)
    ((block, place),), off = _checked(network, [head]), _checked(network, off)

    def read() -> Ints:
        found: list[Tensor] = []
        below = [each for each in off if each[0] < block]
        parts: dict[Any, Any] = _silencing(network, below) | {("weights", block): _watching(found.append)}
        progress("Running the model", 0)
        network.run(subject.ids[None], [block + 1], parts=parts)
        return _in_units(found[0])

    key = ("block's weights", subject.model.fingerprint, subject.ids.tobytes(), block, *off)
    return OneHead(**subject.naming(), head=head, weights=memo.get(key, read, most=2)[place].copy())


def sketched(found: Attention, head: Head) -> tuple[Heads, OneHead]:
    """What the page would be sent of it."""
    import torch

    weights = torch.from_numpy(found.weights)
    scores, passage = (
        {field.name: getattr(found, field.name) for field in fields(kind)} for kind in (HeadScores, Passage)
    )
    return (
        Heads(**scores, sketches=np.stack([_in_units(_sketch(block)) for block in weights])),
        OneHead(**passage, head=head, weights=_in_units(weights[found.blocks.index(head[0]), head[1]])),
    )


def _scored(
    subject: Subject, off: Iterable[Head], keep: Callable[[Tensor], np.ndarray], progress: Progress
) -> tuple[dict[str, Any], np.ndarray]:
    """The fields of `HeadScores`, and what `keep` makes of each block's weights [heads, L, L]."""
    network, ids = _attending(subject.model, progress), subject.ids
    off = _checked(network, off)
    blocks = [block for block, parts in enumerate(network.parts()) if parts.weights]
    size = 3 * 4 * network.parts()[blocks[0]].head_count * len(ids) ** 2
    devices.need(size, str(network.device), f"Attention over {len(ids):,} tokens", "Shorten them")
    queries, keys = np.nonzero(np.tril(ids[:, None] == ids, -1))  # each token's earlier occurrences
    scores, kept = [], list[np.ndarray]()

    def take(weights: Tensor) -> None:
        progress("Running the model", len(kept) / len(blocks))
        on_previous, on_first = weights.diagonal(-1, 1, 2).sum(dim=1), weights[:, 1:, 0].sum(dim=1)
        induction = weights[:, queries, keys + 1].sum(dim=1) / max(1, len(set(queries)))
        each = (on_previous / max(1, len(ids) - 1), on_first / max(1, len(ids) - 1), induction)
        scores.append([score.cpu().numpy() for score in each])
        kept.append(keep(weights))

    def answer(parts: dict[Any, Any]) -> Floats:
        state = network.run(ids[None], [network.layers], parts=parts).states[network.layers]
        if network.module.get_output_embeddings() is None:
            return np.zeros(0, np.float32)
        logits = network.unembed(state[:, subject.position()])
        return subject.without_padding(logits.softmax(dim=1))[0].cpu().numpy()

    after = answer(_silencing(network, off) | {("weights", block): _watching(take) for block in blocks})
    before = answer({}) if off else after
    named = np.array([*dict.fromkeys(likeliest_of(before, _LISTED) + likeliest_of(after, _LISTED))], np.int32)
    previous, first, induction = np.stack(scores, axis=1)
    found = {"blocks": blocks, "previous": previous, "first": first, "off": off}
    found |= {"induction": induction if len(queries) else None}
    found |= {"next_ids": named, "next_plain": before[named], "next_off": after[named]}
    return subject.naming(named) | found, np.stack(kept)


def _attending(model: Model, progress: Progress) -> Network:
    network = model.network(progress)
    if not any(parts.weights for parts in network.parts()):
        raise EnsyError(f"{model.title} has no attention. Look at its lens or its trace instead.")
    return network


def _checked(network: Network, heads: Iterable[Head]) -> list[Head]:
    counts = {block: parts.head_count for block, parts in enumerate(network.parts())}
    checked = sorted({(int(block), int(head)) for block, head in heads})
    for block, head in checked:
        if not 0 <= head < counts.get(block, 0):
            raise EnsyError(
                f"{network.title} has no head {block}.{head}. Its blocks are 0 to {network.layers - 1}, "
                f"and their heads 0 to {max(counts.values()) - 1}."
            )
    return checked


def _silencing(network: Network, off: list[Head]) -> dict[Any, Any]:
    def silence(block: int, outputs: Tensor) -> Tensor:
        by_head = outputs.unflatten(-1, (network.parts()[block].head_count, -1)).clone()
        by_head[..., [head for its, head in off if its == block], :] = 0
        return by_head.flatten(-2)

    return {("heads", block): partial(silence, block) for block, _ in off}


def _watching(take: Callable[[Tensor], None]) -> Callable[[Tensor], Any]:
    return lambda weights: take(weights[0].float())


def _sketch(weights: Tensor) -> Tensor:
    import torch

    def pooled(rows: Tensor) -> Tensor:
        rest = torch.nn.functional.adaptive_max_pool1d(rows[..., 1:], SKETCH - 1)
        return torch.cat([rows[..., :1], rest], dim=-1)

    return weights if weights.shape[1] <= SKETCH else pooled(pooled(weights).mT).mT


def _in_units(weights: Tensor) -> Ints:
    return np.rint(weights.cpu().numpy() * UNIT).astype(np.uint16)
