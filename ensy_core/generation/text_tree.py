"""The likeliest continuations and three decodings as one tree, with whatever a reader has grown on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.branches import Branches, Path, likeliest_of, with_prefixes
from ensy_core.generation.decodings import Decoding, Decodings
from ensy_core.generation.likeliest import Likeliest
from ensy_core.generation.passage import Passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler
from ensy_core.models.handle import Model

DEEPEST, MOST_GROWN = 32, 100
_SHOOTS = 3  # tokens that growing a branch adds to it


@dataclass(frozen=True)
class Branch:
    path: Path
    chance: float  # of its last token, given the others
    probability: float  # of the whole path
    ended: bool


@dataclass(frozen=True)
class TextTree(Passage):
    sampler: Sampler
    steps: int
    branches: list[Branch]  # each after its parent
    best: list[Path]  # the likeliest first
    verdict: str
    ways: list[Decoding]

    def table(self) -> Table:
        return [
            {
                "before": "".join(self.labels[id] for id in branch.path[:-1]),
                "token": self.labels[branch.path[-1]],
            }
            | {"token_id": branch.path[-1], "chance": branch.chance, "probability": branch.probability}
            for branch in self.branches
        ]


def text_tree(
    model: Model,
    passage: Passage,
    sampler: Sampler,
    best: Likeliest,
    decoded: Decodings,
    grown: Sequence[Path],
    progress: Progress,
) -> TextTree:
    """Each time that a path is named in `grown`, it gets its next likeliest tokens."""
    if unknown := [id for path in grown for id in path if id not in range(model.table_shape()[0])]:
        raise EnsyError(f"{model.title} has no token {unknown[0]}, so that branch cannot be grown.")
    steps = best.tokens.shape[1]
    shown = dict.fromkeys(with_prefixes([*best.paths, *(way.tokens[:steps] for way in decoded.ways), *grown]))
    forks = [*dict.fromkeys([*(path[:-1] for path in shown), *grown])]
    reading = Reading(model, passage, len(shown), max(map(len, shown)), progress)
    branches, chance = Branches(reading), dict[Path, float]()
    for fork, chances in zip(forks, branches.chances(forks, sampler.temperature), strict=True):
        ids = [path[-1] for path in shown if path[:-1] == fork]
        if more := _SHOOTS * grown.count(fork) * (not branches.has_ended(fork)):
            ids += [id for id in likeliest_of(chances, more + len(ids)) if id not in ids][:more]
        chance |= {(*fork, id): float(chances[id]) for id in ids}
    whole: dict[Path, float] = {(): 1.0}
    for path in sorted(chance, key=len):
        whole[path] = whole[path[:-1]] * chance[path]
    return TextTree(
        **reading.naming(passage, np.array([path[-1] for path in chance])),
        sampler=sampler,
        steps=steps,
        branches=[
            Branch(path, chance[path], p, branches.has_ended(path)) for path, p in whole.items() if path
        ],
        best=best.paths,
        verdict=best.verdict,
        ways=decoded.ways,
    )
