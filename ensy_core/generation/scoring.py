"""How well a model expected each token of some texts. A causal model runs what they share once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import torch
from torch import Tensor

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.generation.branches import Path, with_prefixes
from ensy_core.models.decoder import Decoder
from ensy_core.models.network import Network

ALTERNATIVES = 5
_NODES, _DEPTH = 400, 48  # of one tree beyond its trunk
_ROWS = 16  # of logits at once, to stay in the processor's cache
_BATCH = 1024  # tokens of masked texts in one pass


@dataclass(frozen=True)
class Scores:
    bits: Floats  # [L]
    ranks: Ints  # [L]; 1 is the likeliest
    entropy: Floats  # [L], in bits
    alternative_ids: Ints  # [L, 5]: the likeliest tokens at each place
    alternatives: Floats  # [L, 5]: their probabilities

    def take(self, places: Sequence[int]) -> Scores:
        return Scores(*(array[places] for array in vars(self).values()))


def left_to_right(decoder: Decoder, start: int, texts: list[Path], progress: Progress) -> dict[Path, Scores]:
    """Each token given those before it, and the first given `start`."""
    found, distinct = dict[Path, Scores](), sorted(set(texts))
    for group in _groups(distinct, packed=not decoder.obstacle(max(map(len, distinct)))):

        def tick(stage: str = "", fraction: float = 0, done: int = len(found)) -> None:
            progress(f"Reading with {decoder.title}", done / len(distinct))

        shared = _shared(group[0][:-1], group[-1][:-1])
        beyond = [path for path in with_prefixes(text[:-1] for text in group) if len(path) > len(shared)]
        nodes = {path: node for node, path in enumerate([(), *with_prefixes([shared]), *beyond])}
        tree = decoder.tree(
            np.array([start, *shared]), len(beyond), max(map(len, group)) - len(shared) - 1, tick
        )
        states = []
        if beyond:
            parents, tokens = np.array([(nodes[path[:-1]], path[-1]) for path in beyond]).T
            states.append(tree.grow(parents, tokens)[1][decoder.layers])
        pairs = sorted(with_prefixes(group), key=lambda path: nodes[path[:-1]])
        rows, targets = np.array([(nodes[path[:-1]], path[-1]) for path in pairs]).T
        scores = _scores(decoder, torch.cat([tree.trunk(), *states]), rows, targets, tick)
        places = {path: place for place, path in enumerate(pairs)}
        found |= {text: scores.take([places[path] for path in with_prefixes([text])]) for text in group}
    return found


def one_masked(network: Network, ids: Ints, places: Ints, mask: int, progress: Progress) -> Scores:
    """The token at each of `places` given all the others (Salazar et al. 2020)."""
    states, size = [], max(1, devices.batch(_BATCH, network.device) // len(ids))
    for done in range(0, len(places), size):
        progress(f"Reading with {network.title}", done / len(places))
        rows = np.tile(ids, (len(hidden := places[done : done + size]), 1))
        rows[np.arange(len(rows)), hidden] = mask
        states.append(
            network.run(rows, [network.layers]).states[network.layers][np.arange(len(rows)), hidden]
        )
    return _scores(network, torch.cat(states), np.arange(len(places)), ids[places], silent)


def _groups(texts: list[Path], packed: bool) -> Iterator[list[Path]]:
    """Runs of sorted texts that fit one tree. Without packing, each is a trunk of its own."""
    group, nodes, longest = [texts[0]], len(texts[0]), len(texts[0])
    for text in texts[1:]:
        nodes, longest = nodes + len(text) - len(_shared(group[-1], text)), max(longest, len(text))
        trunk = len(_shared(group[0], text))
        if not packed or longest - trunk > _DEPTH or nodes - trunk > _NODES:
            yield group
            group, nodes, longest = [], len(text), len(text)
        group.append(text)
    yield group


def _shared(first: Path, second: Path) -> Path:
    return tuple(id for id, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))


def _scores(network: Network, states: Tensor, rows: Ints, targets: Ints, tick: Progress) -> Scores:
    """For each target, at its row of the states. `rows` ascend."""
    parts, done, size = [], 0, devices.batch(_ROWS, network.device)
    for block in network.logits(states):
        tick("", 0)
        for logits in block.split(size):
            here = slice(*rows.searchsorted([done, done + len(logits)]))
            row, target = (network.tensor(ids.astype(np.int64)) for ids in (rows[here] - done, targets[here]))
            best = logits.topk(ALTERNATIVES)
            gaps = logits.sub_(best.values[:, :1]).clamp_(min=-1e4)
            own, weights = gaps[row, target], gaps.clamp(min=-80).exp_()  # subnormal numbers are slow
            total = weights.sum(dim=1)
            entropy = total.log() - weights.mul_(gaps).sum(dim=1) / total
            ranks = 1 + (gaps[row] > own[:, None]).count_nonzero(dim=1)
            likeliest = (best.values - best.values[:, :1]).exp() / total[:, None]
            bits = (total.log()[row] - own) / np.log(2)
            parts.append(
                (bits, ranks.int(), entropy[row] / np.log(2), best.indices[row].int(), likeliest[row])
            )
            done += len(logits)
    return Scores(*(torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True)))
