"""What changed most between two sides, which may differ in model, prompt and sampler."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.bands import ENDED
from ensy_core.generation.field import grid_chances, lay_grid
from ensy_core.generation.passage import read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler
from ensy_core.generation.swarm import Swarm
from ensy_core.models.handle import Model
from ensy_core.models.vocabulary import visible

if TYPE_CHECKING:
    from torch import Tensor

_MOST = 12
_BY_WORDS = (
    "The two models have different tokenizers, so their likeliest words are compared, each in the tokens "
    "that its model spells it with. The share that moved counts only those words."
)
_NO_SHARED_GRID = "Each model has a grid of its own, so the next tokens are compared, and not the arrows."


@dataclass(frozen=True)
class Side:
    model: Model
    prompt: str
    sampler: Sampler


@dataclass(frozen=True)
class Change:
    where: str  # the field's source token, the swarm's position, or nothing
    token: str
    first: float
    second: float
    arrow: tuple[int, int] | None = None  # in a field: the source's row, and the token's id


@dataclass(frozen=True)
class Moment:
    """The two distributions from which one of the response's tokens would be drawn."""

    token: str
    first: float
    second: float
    distance: float
    divergence: float | None


@dataclass(frozen=True)
class Contrast(Result):
    """Of the chances that the samplers draw by, which are the models' own unless a rule is in use."""

    changes: list[Change]  # the largest first
    distance: float  # total variation: the share of the probability that moved; for several rows, its mean
    divergence: float | None = None  # KL(first || second) in bits, where that is finite and was worked out
    along: list[Moment] = field(default_factory=list)  # with one tokenizer
    notes: list[str] = field(default_factory=list)

    def table(self) -> Table:
        return [
            ({"source": change.where} if change.where else {})
            | {"token": change.token, "first": change.first, "second": change.second}
            for change in self.changes
        ]


def next_token_contrast(
    sides: tuple[Side, Side], response: str, step: int | None, chat: bool, progress: Progress
) -> Contrast:
    """The tokens whose chance of coming next differs most, over the whole vocabulary."""
    readings = [
        Reading(
            side.model, read_passage(side.model, side.prompt, response, chat=chat, ahead=1), 0, 0, progress
        )
        for side in sides
    ]
    vocabulary = sides[0].model.vocabulary()
    if not vocabulary.has_tokens_of(sides[1].model.vocabulary()):
        return _by_words(readings, [side.sampler for side in sides], step)
    one, other = (
        reading.sampling(side.sampler)[:, : vocabulary.ids[-1] + 1]
        for reading, side in zip(readings, sides, strict=True)
    )
    said, also = (reading.passage.response_ids.tolist() for reading in readings)
    along = [
        Moment(vocabulary.label(id), float(one[at, id]), float(other[at, id]), *_apart(one[at], other[at]))
        for at, id in enumerate(said if said == also else ())
    ]
    first, second = one[readings[0].passage.checked_step(step)], other[readings[1].passage.checked_step(step)]
    ids = [id for id in (second - first).abs().topk(_MOST).indices.tolist() if first[id] != second[id]]
    changes = [Change("", vocabulary.label(id), float(first[id]), float(second[id])) for id in ids]
    return Contrast(changes, *_apart(first, second), along)


def field_contrast(
    sides: tuple[Side, Side],
    response: str,
    step: int | None,
    chat: bool,
    grid: int,
    projection: str,
    layer: int | None,
    progress: Progress,
) -> Contrast:
    """The arrows whose chance differs most, one for each source."""
    if sides[0].model.name != sides[1].model.name:
        found = next_token_contrast(sides, response, step, chat, progress)
        return replace(found, notes=[_NO_SHARED_GRID, *found.notes])
    grids = [lay_grid(side.model, side.prompt, response, chat, grid, projection, progress) for side in sides]
    sources, label = grids[0][1].source_ids, sides[0].model.vocabulary().label
    depth = grids[0][1].checked_layers(0, layer)[1]
    blocks: list[Iterator[Tensor]] = [
        grid_chances(reading, layout, layout.checked_step(step), depth, side.sampler)
        for (reading, layout), side in zip(grids, sides, strict=True)
    ]
    changes: list[Change] = []
    total = 0.0
    for first, second in zip(*blocks, strict=True):
        moved = (second - first).abs_()
        total += float(moved.sum()) / 2
        for row, id in enumerate(moved.argmax(dim=1).tolist()):
            source, pair = len(changes), (float(first[row, id]), float(second[row, id]))
            changes.append(Change(label(sources[source]), label(id), *pair, (source, id)))
    return Contrast(_largest(changes), total / len(sources))


def swarm_contrast(first: Swarm, second: Swarm) -> Contrast:
    """The tokens whose share of the particles at some position differs most. Sampling noise is part of it."""
    steps = min(len(first.columns), len(second.columns))
    changes = []
    for step in range(steps):
        one, other = (
            Counter("(ended)" if id == ENDED else swarm.labels[id] for id in swarm.tokens[:, step].tolist())
            for swarm in (first, second)
        )
        changes += [
            Change(str(step + 1), token, one[token] / one.total(), other[token] / other.total())
            for token in one | other
        ]
    notes = ["The two models' tokens are matched by their spelling."] * (first.model != second.model)
    distance = float(np.sum([abs(change.second - change.first) for change in changes])) / 2 / steps
    return Contrast(_largest(changes), distance, notes=notes)


def _by_words(readings: list[Reading], samplers: list[Sampler], step: int | None) -> Contrast:
    """A step counts each model's own tokens."""
    sides = [
        (reading, sampler, len(reading.passage.response_ids[:step]))
        for reading, sampler in zip(readings, samplers, strict=True)
    ]
    likely = (
        reading.model.vocabulary().text(id)
        for reading, sampler, read in sides
        for id in reading.sampling(sampler)[read].topk(_MOST).indices.tolist()
    )
    words = dict.fromkeys(text for text in likely if text.strip().isalpha())
    changes = [
        Change("", visible(word), _chance_of(word, *sides[0]), _chance_of(word, *sides[1])) for word in words
    ]
    distance = sum(abs(change.second - change.first) for change in changes) / 2
    return Contrast(_largest(changes), distance, notes=[_BY_WORDS])


def _chance_of(word: str, reading: Reading, sampler: Sampler, step: int) -> float:
    vocabulary, context = reading.model.vocabulary(), reading.passage.context(step)
    ids = np.array(vocabulary.continuation(vocabulary.decode(context), word), np.int32)
    if len(ids) == 1:
        return float(reading.sampling(sampler, [step])[0, ids[0]])
    passage = replace(reading.passage, prompt_ids=context, response_ids=ids)
    chances = Reading(reading.model, passage, 0, 0, reading.progress).sampling(sampler)
    return float(chances[np.arange(len(ids)), ids].prod())


def _apart(first: Tensor, second: Tensor) -> tuple[float, float | None]:
    """The total variation, and the KL divergence in bits if it is finite."""
    bits = float((first.double().xlogy(first) - first.double().xlogy(second)).sum() / np.log(2))
    return float((second - first).abs().sum()) / 2, max(bits, 0) if np.isfinite(bits) else None


def _largest(changes: list[Change]) -> list[Change]:
    differing = (change for change in changes if change.first != change.second)
    return sorted(differing, key=lambda change: -abs(change.second - change.first))[:_MOST]
