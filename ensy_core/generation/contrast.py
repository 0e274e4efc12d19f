"""What changed most between two prompts, or two temperatures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base import memo
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.bands import ENDED
from ensy_core.generation.field import lay_grid
from ensy_core.generation.forecast import softmax
from ensy_core.generation.passage import read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.swarm import Swarm
from ensy_core.models.loading import handle_of

if TYPE_CHECKING:
    from torch import Tensor

Side = tuple[str, float]  # a prompt and a temperature
_MOST = 12


@dataclass(frozen=True)
class Change:
    where: str  # the field's source token, the swarm's position, or nothing
    token: str
    first: float
    second: float


@dataclass(frozen=True)
class Contrast(Result):
    changes: list[Change]  # the largest first
    distance: float  # total variation: the share of the probability that moved; for several rows, its mean

    def table(self) -> Table:
        return [
            ({"source": change.where} if change.where else {})
            | {"token": change.token, "first": change.first, "second": change.second}
            for change in self.changes
        ]


def next_token_contrast(
    model: str, sides: tuple[Side, Side], response: str, step: int | None, chat: bool, progress: Progress
) -> Contrast:
    """The tokens whose probability of coming next differs most, over the whole vocabulary."""
    handle = handle_of(model)

    def distribution(prompt: str, temperature: float) -> Tensor:
        reading = Reading(handle, read_passage(handle, prompt, response, chat=chat, ahead=1), 0, 0, progress)
        logits = reading.logits[reading.passage.checked_step(step), None]
        return softmax(logits, temperature, reading.decoder.padding_ids)[0]

    first, second = (distribution(*side) for side in sides)
    moved, label = (second - first).abs(), handle.vocabulary().label
    ids = [id for id in moved.topk(_MOST).indices.tolist() if moved[id] > 0]
    return Contrast(
        [Change("", label(id), float(first[id]), float(second[id])) for id in ids], float(moved.sum()) / 2
    )


def field_contrast(
    model: str,
    sides: tuple[Side, Side],
    response: str,
    step: int | None,
    chat: bool,
    grid: int,
    projection: str,
    layer: int | None,
    progress: Progress,
) -> Contrast:
    """The arrows whose probability differs most, one for each source."""
    grids = [lay_grid(model, prompt, response, chat, grid, projection, progress) for prompt, _ in sides]
    sources, label = grids[0][1].source_ids, grids[0][0].model.vocabulary().label
    depth = grids[0][1].checked_layers(0, layer)[1]

    def distributions(reading: Reading, temperature: float) -> Iterator[Tensor]:
        read = reading.passage.checked_step(step)
        key = ("grid states", reading.key(read), grid, projection, depth)
        states = memo.get(key, lambda: reading.trying(sources, read, [depth])[depth], most=8)
        return (
            softmax(logits, temperature, reading.decoder.padding_ids)
            for logits in reading.decoder.logits(states)
        )

    changes: list[Change] = []
    total = 0.0
    blocks = (distributions(reading, side[1]) for (reading, _), side in zip(grids, sides, strict=True))
    for first, second in zip(*blocks, strict=True):
        moved = (second - first).abs_()
        total += float(moved.sum()) / 2
        for row, id in enumerate(moved.argmax(dim=1).tolist()):
            changes.append(
                Change(label(sources[len(changes)]), label(id), float(first[row, id]), float(second[row, id]))
            )
    return Contrast(_largest(changes), total / len(sources))


def swarm_contrast(first: Swarm, second: Swarm) -> Contrast:
    """The tokens whose share of the particles at some position differs most. Sampling noise is part of it."""
    labels = first.labels | second.labels | {ENDED: "(ended)"}
    steps = min(len(first.columns), len(second.columns))
    changes = []
    for step in range(steps):
        one, other = (Counter(swarm.tokens[:, step].tolist()) for swarm in (first, second))
        changes += [
            Change(str(step + 1), labels[id], one[id] / one.total(), other[id] / other.total())
            for id in one | other
        ]
    return Contrast(_largest(changes), float(np.sum([abs(c.second - c.first) for c in changes])) / 2 / steps)


def _largest(changes: list[Change]) -> list[Change]:
    differing = (change for change in changes if change.first != change.second)
    return sorted(differing, key=lambda change: -abs(change.second - change.first))[:_MOST]
