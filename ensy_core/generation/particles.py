"""Particles that each draw their next token from the model, sharing the work wherever their pasts agree."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ensy_core.base import devices
from ensy_core.base.arrays import Floats, Ints
from ensy_core.generation.bands import ENDED
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler

_STORE_BYTES = 200e6  # for keys and values
_ROWS = 16  # of logits at once, to stay in the processor's cache
_NARROW = 32  # distinct prefixes; up to here all particles advance together, whatever their number


class Particles:
    """All advance a step at a time. If their keys and values would not fit, they go on in waves."""

    def __init__(self, reading: Reading, count: int, steps: int, sampler: Sampler, seed: int) -> None:
        self._reading, self._decoder, self.sampler = reading, reading.decoder, sampler
        # Each particle has numbers of its own, so neither waves nor later particles change its path.
        self._uniforms = np.random.default_rng(seed).random((count, steps))
        self.tokens = np.full((count, steps), ENDED, np.int32)
        self.chances = np.zeros((count, steps), np.float32)
        self.sampling = np.zeros_like(self.chances)
        self._prompt = reading.seen(0)
        self._wave = max(
            _NARROW,
            int(devices.batch(_STORE_BYTES, self._decoder.device) / max(self._decoder.node_bytes, 1) / steps),
        )
        reading.branches = (min(self._wave, count) + _NARROW) * steps
        width = reading.own_logits.shape[1]
        self.totals = np.zeros((steps, width), np.float32)  # of the living's distributions
        self._moves = 0

    def run(self) -> Iterator[tuple[int, int]]:
        """Yields how many particles have come how many steps: each step of the first wave, then each wave."""
        count, steps = self.tokens.shape
        everyone = np.arange(count)
        nodes = np.full(count, len(self._reading.passage.prompt_ids) - 1)
        self._draw(iter([self._reading.own_logits[:1]]), everyone, np.zeros(count, int), 0)
        yield count, 1
        step = 1
        while (
            step < steps
            and len(np.unique(self._prefixes(nodes, self._living(everyone, step), step))) <= _NARROW
        ):
            self._advance(nodes, everyone, step)
            step += 1
            yield count, step
        if step == steps:
            return
        shared = self._reading.tree.size
        for wave in np.array_split(everyone, -(-count // self._wave)):
            for later in range(step, steps):
                self._advance(nodes, wave, later)
                if wave[0] == 0 or later == steps - 1:
                    yield int(wave[-1]) + 1, later + 1
            self._reading.tree.prune(shared)

    def _living(self, particles: Ints, step: int) -> Ints:
        return particles[~np.isin(self.tokens[particles, step - 1], [ENDED, *self._decoder.end_ids])]

    def _prefixes(self, nodes: Ints, particles: Ints, step: int) -> Ints:
        """One number for each distinct pair of a node and the token drawn there."""
        return nodes[particles] * (self.totals.shape[1] + 1) + self.tokens[particles, step - 1]

    def _advance(self, nodes: Ints, particles: Ints, step: int) -> None:
        """Move the living ones' entries of `nodes` on, and let them draw."""
        self._moves += len(particles)
        self._reading.report("Sampling", min(1, self._moves / self.tokens.size))
        if len(living := self._living(particles, step)):
            _, first, which = np.unique(self._prefixes(nodes, living, step), True, True)
            grown, states = self._reading.tree.grow(
                nodes[living[first]], self.tokens[living[first], step - 1]
            )
            nodes[living] = grown[which]
            self._draw(self._decoder.logits(states[self._decoder.layers]), living, which, step)

    def _draw(self, blocks: Iterator[Tensor], particles: Ints, rows: Ints, step: int) -> None:
        """Each particle draws from its row of the logits, by inverting the cumulative distribution."""
        decoder, order = self._decoder, np.argsort(rows, kind="stable")
        particles, rows, crowds = particles[order], rows[order], np.bincount(rows)
        firsts = np.append(0, np.cumsum(crowds))  # where each row's particles begin
        seats = np.arange(len(rows)) - firsts[rows]  # each particle's place among those of its row
        done, size = 0, devices.batch(_ROWS, decoder.device)
        for logits in (part for block in blocks for part in block.split(size)):
            pasts = self.tokens[particles[firsts[done : done + len(logits)]], :step]
            seen = np.hstack([self._prompt.repeat(len(pasts), axis=0), pasts])
            chances, sampling = self.sampler.both(logits, decoder.padding_ids, seen)
            crowd, here = crowds[done : done + len(chances)], slice(firsts[done], firsts[done + len(chances)])
            self.totals[step] += (decoder.tensor(crowd.astype(np.float32)) @ chances).cpu().numpy()
            uniforms, places = np.zeros((len(crowd), crowd.max())), (rows[here] - done, seats[here])
            uniforms[places] = self._uniforms[particles[here], step]
            drawn = sample(sampling, uniforms)
            self.tokens[particles[here], step] = drawn.cpu().numpy()[places]
            self.chances[particles[here], step] = chances.gather(1, drawn).cpu().numpy()[places]
            self.sampling[particles[here], step] = sampling.gather(1, drawn).cpu().numpy()[places]
            done += len(chances)


def sample(chances: Tensor, uniforms: Floats) -> Tensor:
    """[rows, n]: the token at each of n uniforms. One of probability 0 is never drawn."""
    # A GPU adds in no fixed order, so in float32 its sums could rise across a zero. A CPU adds in float64.
    cdf = chances.cumsum(dim=1, dtype=torch.float64 if chances.is_cuda else None).float()
    tops = cdf[:, -1:].cpu().numpy()
    heights = np.minimum((uniforms * tops).astype(np.float32), np.nextafter(tops, np.float32(0)))
    return torch.searchsorted(cdf, torch.from_numpy(heights).to(cdf.device), right=True)
