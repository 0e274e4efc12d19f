"""The logit lens (nostalgebraist 2020): each layer's state, read as if it were the last."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base import devices, memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.passage import MOST_TOKENS, Passage, check_range
from ensy_core.generation.steering import Steer, steered
from ensy_core.layers.subject import Subject, Token
from ensy_core.models.handle import AnyModel

if TYPE_CHECKING:
    from torch import Tensor

    from ensy_core.models.network import Network

TOP, LEADERS, MOST_FOLLOWED = 5, 4, 8
PAGE_POSITIONS = 40
ROUGH = "The last layer is the model itself. Early layers are only a rough reading."
_LOGITS = 8_000_000  # at once


@dataclass(frozen=True)
class Cells:
    """L counts the positions that were read."""

    top_ids: Ints  # [layers + 1, L, 5]
    top_probabilities: Floats  # [layers + 1, L, 5]
    entropy: Floats  # [layers + 1, L], in bits
    target_probabilities: Floats  # [layers + 1, L]
    target_ranks: Ints  # [layers + 1, L]; 1 is the likeliest
    curve_ids: Ints  # [L, curves]: the target, those followed, then the position's own leaders
    curves: Floats  # [layers + 1, L, curves]: their probabilities


@dataclass(frozen=True)
class Lens(Passage, Cells):
    layers: int
    first: int  # the first position that was read
    position: int
    target_id: int
    # [layers] each: what a block adds to log2 of the target's probability at `position`. The first is with
    # its MLP silenced, and the second is the rest, so that together they lead from one layer to the next.
    attention_bits: Floats
    mlp_bits: Floats
    attends: bool

    def table(self) -> Table:
        ids = self.context()[self.first :].tolist()
        return [
            {"position": self.first + at, "token": self.labels[id], "layer": layer}
            | {"likeliest": self.labels[self.top_ids[layer, at, 0]]}
            | {"probability": float(self.top_probabilities[layer, at, 0])}
            | {"entropy": float(self.entropy[layer, at])}
            | {"target_probability": float(self.target_probabilities[layer, at])}
            | {"target_rank": int(self.target_ranks[layer, at])}
            for at, id in reversed([*enumerate(ids)])
            for layer in reversed(range(self.layers + 1))
        ]


def logit_lens(
    model: AnyModel,
    prompt: str = "",
    target: Token | None = None,
    *,
    follow: Iterable[Token] = (),
    position: int | None = None,
    last: int | None = None,
    chat: bool = False,
    response: str = "",
    steer: Steer = (),
    progress: Progress = silent,
) -> Lens:
    """What every layer would say after every token, or after only the `last` ones.

    `target` is by default the model's own answer: after the last token, or at an encoder's blank. The blocks'
    shares in it are given at `position`. Tokens to `follow` get curves too.
    """
    subject = Subject.of(steered(model, steer, progress), prompt, response, chat)
    check_range("last", 1 if last is None else last, 1, MOST_TOKENS)
    followed = [*map(subject.token_id, [follow] if isinstance(follow, str | int) else follow)]
    check_range("The number of tokens to follow", len(followed), 0, MOST_FOLLOWED)
    first, position = max(0, len(subject.ids) - (last or MOST_TOKENS)), subject.position(position)
    network = subject.predictor(progress)
    progress("Running the model", 0)
    key = (subject.model.fingerprint, subject.ids.tobytes())
    states, halfway = memo.get(("lens states", key), partial(_states, network, subject.ids), most=2)
    if target is None:
        target = int(subject.without_padding(network.unembed(states[subject.position(), -1:])).argmax())
    chosen = [subject.token_id(target), *followed]
    read = partial(_cells, network, subject, states[first:], chosen, progress)
    cells = memo.get(("lens cells", key, first, *chosen), read, most=8)

    import torch

    both = torch.cat([states[position], halfway[position]])
    bits = (network.unembed(both).log_softmax(dim=1)[:, chosen[0]] / np.log(2)).cpu().numpy()
    at_layers, between = bits[: network.layers + 1], bits[network.layers + 1 :]
    return Lens(
        **subject.naming(cells.top_ids, cells.curve_ids),
        **{name: array.copy() for name, array in vars(cells).items()},
        layers=network.layers,
        first=first,
        position=position,
        target_id=chosen[0],
        attention_bits=between - at_layers[:-1],
        mlp_bits=at_layers[1:] - between,
        attends=any(parts.weights for parts in network.parts()),
    )


def _states(network: Network, ids: Ints) -> tuple[Tensor, Tensor]:
    """[L, layers + 1, d], and [L, layers, d] of what each block gives with its MLP silenced.

    One pass holds the text twice. The second copy has no MLPs, and enters each block as the first does.
    """
    import torch

    size = 4 * len(ids) * (network.layers + 1) * network.config.hidden_size * 4
    devices.need(size, str(network.device), f"A lens on {len(ids):,} tokens", "Shorten the prompt")
    kept: list[Tensor] = []

    def rejoin(state: Tensor) -> Tensor:
        kept.append(state.to(network.device))
        return state[[0, 0]]

    def silence(output: Tensor) -> Tensor:
        return torch.stack([output[0], torch.zeros_like(output[1])])

    network.run(
        np.stack([ids, ids]),
        [network.layers],
        edits=dict.fromkeys(range(network.layers + 1), rejoin),
        parts={("mlp", block): silence for block, parts in enumerate(network.parts()) if parts.mlp},
    )
    whole, silenced = torch.stack(kept, dim=2)
    return whole, silenced[:, 1:]


def _cells(
    network: Network, subject: Subject, states: Tensor, chosen: list[int], progress: Progress
) -> Cells:
    import torch

    length, depth = states.shape[:2]
    size = max(1, devices.batch(_LOGITS, network.device) // depth // subject.model.vocabulary().ids[-1])
    columns: list[tuple[Tensor, ...]] = []
    for some in states.split(size):
        progress("Reading the layers", len(columns) / length)
        blocks = network.unembed(some.flatten(0, 1)).split(depth)
        columns += [_column(subject, logits, chosen) for logits in blocks]
    *by_layer, curve_ids, followed = zip(*columns, strict=True)
    top_ids, top, entropy, own, ranks, curves = (
        torch.stack(part, 1).cpu().numpy() for part in (*by_layer, followed)
    )
    return Cells(top_ids, top, entropy, own, ranks, torch.stack(curve_ids).cpu().numpy(), curves)


def _column(subject: Subject, logits: Tensor, chosen: list[int]) -> tuple[Tensor, ...]:
    """One position's cells, from its logits [layers + 1, rows], which it uses up."""
    import torch

    best = subject.without_padding(logits).topk(TOP)
    ranks = 1 + (logits > logits[:, chosen[:1]]).sum(dim=1, dtype=torch.int32)
    gaps = logits.sub_(highest := logits.amax(dim=1, keepdim=True)).clamp_(min=-80)  # subnormals are slow
    weights = gaps.exp()
    total = weights.sum(dim=1, keepdim=True)
    top = (best.values - highest).exp() / total
    # The model's own two likeliest, then those that led by most in the upper half of the layers.
    upper = torch.arange(len(top) // 2, len(top), device=top.device)
    led = best.indices[upper[top[upper, 0].argsort(descending=True)], 0]
    last, *runners_up = best.indices[-1].tolist()
    leaders = [*dict.fromkeys([last, runners_up[0], *led.tolist(), *runners_up])][:LEADERS]
    ids = best.indices.new_tensor([*chosen, *leaders])
    curves = weights[:, ids] / total
    entropy = (total.log() - weights.mul_(gaps).sum(dim=1, keepdim=True) / total)[:, 0] / np.log(2)
    return best.indices.int(), top, entropy, curves[:, 0], ranks, ids.int(), curves
