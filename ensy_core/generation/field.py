"""The vector field: where each token on a grid over the vocabulary's map would lead next."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Unpack

import numpy as np

from ensy_core.base import memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.atlas import token_map
from ensy_core.generation.forecast import LogitHistogram, TopLogits
from ensy_core.generation.passage import Passage, check_range, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Rules, Sampler, sampler_for
from ensy_core.generation.steering import Steer, steered
from ensy_core.models.handle import AnyModel
from ensy_core.models.loading import handle_of

if TYPE_CHECKING:
    from torch import Tensor

    from ensy_core.models.network import States

GRID, MOST_GRID, TOP, MOST_TOP = 24, 64, 8, 256
_ATTRACTORS = 8


@dataclass(frozen=True)
class Grid(Passage):
    grid: int  # n, of n x n
    projection: str
    layers: int  # the model's last layer
    vertices: Floats  # [G, 2]: those with a token near them, on a map that runs from 0 to 1
    source_ids: Ints  # [G]

    def checked_layers(self, from_layer: int, to_layer: int | None) -> tuple[int, int]:
        to_layer = self.layers if to_layer is None else to_layer
        check_range("from_layer", from_layer, 0, self.layers)
        check_range("to_layer", to_layer, 1, self.layers)
        return from_layer, to_layer


@dataclass(frozen=True)
class Field(Grid):
    temperature: float
    sampler: Sampler
    step: int  # tokens of the response that were read
    from_layer: int
    to_layer: int
    start_ids: Ints  # [G]: the likeliest token at the from-layer, which at layer 0 is the source
    target_ids: Ints  # [G, k], likeliest first
    probabilities: Floats  # [G, k], of the whole vocabulary
    sampling: Floats  # [G, k]: the sampler's chances of the same tokens
    other: Floats  # [G]: what the k leave over
    attractors: dict[int, int]  # token id -> how many sources it is the likeliest target of

    def table(self) -> Table:
        return [
            {
                "x": round(x, 4),
                "y": round(y, 4),
                "source_id": source,
                "source": self.labels[source],
                "start": self.labels[self.start_ids[row]],
                "target_id": target,
                "target": self.labels[target],
                "probability": p,
                "from_layer": self.from_layer,
                "to_layer": self.to_layer,
            }
            | ({"sampling": float(self.sampling[row, rank])} if self.sampler.rules else {})
            for row, (source, (x, y)) in enumerate(
                zip(self.source_ids.tolist(), self.vertices.tolist(), strict=True)
            )
            for rank, target in enumerate(self.target_ids[row].tolist())
            if (p := float(self.probabilities[row, rank])) > 0 or self.sampling[row, rank] > 0
        ]


@dataclass(frozen=True)
class Frame:
    step: int  # tokens of the response read so far
    layer: int
    forecast: TopLogits
    attractors: list[tuple[int, int]]


@dataclass(frozen=True)
class FieldFrames(Grid):
    """The field at every temperature, for the page."""

    frames: list[Frame]
    along: TopLogits | None  # [R + 1, 1]: the normalisers for the response's own probabilities
    response_gaps: Floats  # [R]

    def table(self) -> Table:
        return [
            {"step": frame.step, "layer": frame.layer, "attractor": self.labels[id], "sources": count}
            for frame in self.frames
            for id, count in frame.attractors[:1]
        ]


def vector_field(
    model: AnyModel,
    prompt: str = "",
    grid: int = GRID,
    temperature: float = 1.0,
    *,
    top: int = TOP,
    projection: str = "pca",
    from_layer: int = 0,
    to_layer: int | None = None,
    chat: bool = False,
    response: str = "",
    step: int | None = None,
    steer: Steer = (),
    progress: Progress = silent,
    **rules: Unpack[Rules],
) -> Field:
    """For each token on the grid, the `top` likeliest tokens to follow prompt, response and that token.

    Of the response, the first `step` tokens are read, or all. An inner layer is read through the logit lens.
    Asking again at another temperature runs no model. The sampler is as in `next_tokens`.
    """
    sampler = sampler_for(model := steered(model, steer, progress), temperature, **rules)
    check_range("top", top, 1, MOST_TOP)
    reading, layout = lay_grid(model, prompt, response, chat, grid, projection, progress)
    from_layer, to_layer = layout.checked_layers(from_layer, to_layer)
    step, inner = layout.checked_step(step), {from_layer, to_layer} - {0}
    states = cache(lambda: reading.trying(layout.source_ids, step, inner))

    def sampled(ids: Ints) -> Iterator[Floats]:
        done = 0
        for block in grid_chances(reading, layout, step, to_layer, sampler, states):
            yield np.take_along_axis(block.cpu().numpy(), ids[done : (done := done + len(block))], axis=1)

    def spectrum(layer: int) -> LogitHistogram:
        key = ("spectrum", reading.key(step), grid, projection, layer, top)
        return memo.get(key, lambda: reading.spectrum(states(), top, layer), most=2)  # 5 MB each

    start_ids = spectrum(from_layer).ids[:, 0].copy() if from_layer else layout.source_ids
    ends = spectrum(to_layer)
    probabilities = ends.probabilities(sampler.temperature)
    return Field(
        **reading.naming(layout, start_ids, ends.ids, notes=sampler.notes),
        temperature=sampler.temperature,
        sampler=sampler,
        step=step,
        from_layer=from_layer,
        to_layer=to_layer,
        start_ids=start_ids,
        target_ids=ends.ids.copy(),
        probabilities=probabilities,
        sampling=np.vstack([*sampled(ends.ids)]) if sampler.rules else probabilities.copy(),
        other=np.maximum(1 - probabilities.sum(axis=1), 0),
        attractors=dict(_attractors(ends.ids)),
    ).made_from(token_map(reading.model, projection))


def grid_chances(
    reading: Reading,
    layout: Grid,
    step: int,
    layer: int,
    sampler: Sampler,
    run: Callable[[], States] | None = None,
) -> Iterator[Tensor]:
    """What the sampler draws from after each source, some at a time. `run` may hold the states already."""
    key = ("grid states", reading.key(step), layout.grid, layout.projection, layer)
    run = run or partial(reading.trying, layout.source_ids, step, [layer])
    seen, done = reading.seen(step, layout.source_ids), 0
    for logits in reading.decoder.logits(memo.get(key, lambda: run()[layer], most=8)):
        yield sampler.both(logits, reading.decoder.padding_ids, seen[done : (done := done + len(logits))])[1]


def field_frames(
    reading: Reading, layout: Grid, from_layer: int, to_layer: int | None, sweep: int | None, penalty: float
) -> Iterator[Callable[[], FieldFrames]]:
    """The two layers and the last at each step of the response, and every layer at step `sweep`.

    Yields after each frame; calling a stage gives the frames so far. A layer or step past the last means
    the last.
    """
    last = layout.layers
    chosen = list(dict.fromkeys(min(layer, last) for layer in (to_layer, from_layer, last) if layer))
    sweep = sweep and min(sweep, len(layout.response_ids))
    steps = sorted(range(len(layout.response_ids) + 1), key=lambda step: step != sweep)
    every = list(dict.fromkeys([*chosen, *range(last, 0, -1)]))
    plan = {step: every if step == sweep else chosen for step in steps}
    total = sum(map(len, plan.values()))
    said = len(layout.response_ids) > 0
    along = reading.along(1) if said else None
    gaps = reading.response_gaps() if said else np.zeros(0, np.float32)
    frames: list[Frame] = []

    def so_far() -> FieldFrames:
        named = reading.naming(layout, *(frame.forecast.ids for frame in frames))
        return FieldFrames(**named, frames=list(frames), along=along, response_gaps=gaps)

    for step, layers in plan.items():
        for frame in _frames_at(reading, layout, step, layers, penalty):
            frames.append(frame)
            yield so_far
            reading.report("Adding layers and response steps", len(frames) / total)


def lay_grid(
    model: AnyModel, prompt: str, response: str, chat: bool, n: int, projection: str, progress: Progress
) -> tuple[Reading, Grid]:
    check_range("grid", n, 2, MOST_GRID)
    model = handle_of(model)
    passage = read_passage(model, prompt, response, chat=chat, ahead=1)
    vertices, sources = token_map(model, projection, progress).grid(n)
    reading = Reading(model, passage, len(sources), 1, progress)
    layers = reading.decoder.layers
    named = reading.naming(passage, sources)
    vertices, sources = vertices.copy(), sources.copy()  # the map remembers its own
    return reading, Grid(
        **named, grid=n, projection=projection, layers=layers, vertices=vertices, source_ids=sources
    )


def _frames_at(
    reading: Reading, layout: Grid, step: int, layers: list[int], penalty: float
) -> Iterator[Frame]:
    states = cache(lambda: reading.trying(layout.source_ids, step, layers))

    def read(layer: int) -> TopLogits:
        logits = partial(reading.decoder.logits, states()[layer])
        return reading.forecast(logits, TOP, penalty, reading.seen(step, layout.source_ids))

    for layer in layers:
        key = ("forecast", reading.key(step), layout.grid, layout.projection, layer, penalty)
        forecast = memo.get(key, partial(read, layer), most=128)  # 80 KB each
        yield Frame(step, layer, forecast, _attractors(forecast.ids))


def _attractors(target_ids: Ints) -> list[tuple[int, int]]:
    ids, counts = np.unique(target_ids[:, 0], return_counts=True)
    return [(int(ids[at]), int(counts[at])) for at in np.argsort(-counts, kind="stable")[:_ATTRACTORS]]
