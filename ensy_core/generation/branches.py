"""Continuations of a passage, each named by its tokens. A prefix is run once, however many share it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler, softmax

if TYPE_CHECKING:
    from torch import Tensor

Path = tuple[int, ...]


class Branches:
    def __init__(self, reading: Reading) -> None:
        self.reading, self._decoder = reading, reading.decoder
        self._nodes: dict[Path, int] = {(): len(reading.passage.context()) - 1}
        self._states: dict[Path, Tensor] = {}

    def has_ended(self, path: Path) -> bool:
        return bool(path) and path[-1] in self._decoder.end_ids

    def logits(self, paths: Sequence[Path]) -> Iterator[Tensor]:
        """After each path, some at a time."""
        import torch

        self._run(paths)
        return self._decoder.logits(torch.stack([self._states[path] for path in paths]))

    def chances(self, paths: Sequence[Path], temperature: float) -> Iterator[np.ndarray]:
        """The model's whole distribution after each path."""
        for logits in self.logits(paths):
            yield from softmax(logits, temperature, self._decoder.padding_ids).cpu().numpy()

    def drawn(self, path: Path, sampler: Sampler, uniform: float) -> Path:
        """One token longer, unless it has ended."""
        from ensy_core.generation.particles import sample

        if self.has_ended(path):
            return path
        seen = np.array([[*self.reading.passage.context(), *path]])
        chances = sampler.both(next(self.logits([path])), self._decoder.padding_ids, seen)[1]
        return (*path, int(sample(chances, np.array([[uniform]]))))

    def _run(self, paths: Iterable[Path]) -> None:
        tree = self.reading.tree
        if new := [path for path in with_prefixes(paths) if path not in self._nodes]:
            self._nodes |= {path: tree.size + place for place, path in enumerate(new)}
            parents, tokens = np.array([(self._nodes[path[:-1]], path[-1]) for path in new]).T
            self._states |= zip(new, tree.grow(parents, tokens)[1][self._decoder.layers], strict=True)
        if () not in self._states:
            self._states[()] = tree.trunk()[-1]


def with_prefixes(paths: Iterable[Path]) -> list[Path]:
    """Each once and after its parent. The empty one is left out."""
    return [*dict.fromkeys(path[:length] for path in paths for length in range(1, len(path) + 1))]


def likeliest_of(chances: np.ndarray, most: int, floor: float = 0) -> list[int]:
    """The ids whose chance is above `floor`, the likeliest first."""
    ids = np.flatnonzero(chances > floor)
    if len(ids) > most:
        ids = np.sort(ids[np.argpartition(-chances[ids], most)[:most]])
    return ids[np.argsort(-chances[ids], kind="stable")].tolist()
