"""Attention for nodes of a prefix tree that are packed into one sequence.

It gives what a 4D mask of ancestors would, without paying for the pairs that such a mask hides: the trunk's
keys are shared by all nodes in one product, and each node's few other ancestors are gathered.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

NAME = "prefix_tree"
Store = dict[torch.nn.Module, tuple[Tensor, Tensor]]  # keys and values by layer: [heads, room, head size]


@dataclass(frozen=True)
class AttentionContext:
    """What each of the n nodes of one pass may see."""

    store: Store
    room: int
    nodes: slice  # their own slots in the store
    trunk: int  # how many of the first slots any of them sees
    lineage: Tensor  # [n, depth]: the other slots that each sees, its own among them
    mask: Tensor  # [n, 1, trunk + depth]: 0, or -inf where a slot is not an ancestor


sight: ContextVar[AttentionContext] = ContextVar("sight")


def attend(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Queries [1, heads x group, n, size] and keys and values [1, heads, n, size], as Transformers asks.

    Scores are float32 whatever the model's precision. `s_aux` is each head's attention sink.
    """
    seen = sight.get()
    heads, n, size = key.shape[1:]
    keys, values = _stored(seen, module, key[0], value[0])
    queries = query.new_empty(heads, n, query.shape[1] // heads, size, dtype=torch.float32)
    torch.mul(query[0].unflatten(0, (heads, -1)).transpose(1, 2).float(), scaling or size**-0.5, out=queries)

    shared = (queries.flatten(1, 2) @ keys[:, : seen.trunk].float().mT).unflatten(1, (n, -1))
    scores = torch.cat([shared, _own_scores(queries, keys, seen)], dim=-1)
    if softcap:
        scores.div_(softcap).tanh_().mul_(softcap)
    weights = scores.add_(seen.mask).softmax(dim=-1)
    if s_aux is not None:
        weights *= (scores.logsumexp(dim=-1, keepdim=True) - s_aux.view(heads, 1, -1, 1)).sigmoid_()

    mixed = (weights[..., : seen.trunk].flatten(1, 2) @ values[:, : seen.trunk].float()).unflatten(1, (n, -1))
    own_weights, own_values = weights[..., seen.trunk :], _gathered(values, seen)
    if seen.lineage.shape[1] == 1:
        mixed.addcmul_(own_weights, own_values)
    else:
        mixed += own_weights @ own_values
    return mixed.transpose(0, 1).reshape(1, n, query.shape[1], -1).to(query.dtype), None


def _stored(
    seen: AttentionContext, module: torch.nn.Module, key: Tensor, value: Tensor
) -> tuple[Tensor, Tensor]:
    if module not in seen.store:  # memory that is never written is never paid for
        seen.store[module] = (
            key.new_empty(len(key), seen.room, key.shape[2]),
            value.new_empty(len(value), seen.room, value.shape[2]),
        )
    keys, values = seen.store[module]
    keys[:, seen.nodes], values[:, seen.nodes] = key, value
    return keys, values


def _own_scores(queries: Tensor, keys: Tensor, seen: AttentionContext) -> Tensor:
    own = _gathered(keys, seen)
    if seen.lineage.shape[1] == 1:  # a batch of one-column products is slower than this
        return (queries * own).sum(dim=-1, keepdim=True)
    return queries @ own.mT


def _gathered(stored: Tensor, seen: AttentionContext) -> Tensor:
    """[heads, n, depth, size]"""
    if seen.lineage.shape[1] == 1:
        return stored[:, seen.nodes, None].float()
    slots = seen.lineage.flatten() + seen.room * torch.arange(len(stored), device=stored.device)[:, None]
    return (
        stored.flatten(0, 1)
        .index_select(0, slots.flatten())
        .view(len(stored), *seen.lineage.shape, -1)
        .float()
    )


AttentionInterface.register(NAME, attend)
