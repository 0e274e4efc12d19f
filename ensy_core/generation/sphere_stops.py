"""Spheres for a slider's stops, so that the page can move between them with no forward pass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.atlas import sphere_layout
from ensy_core.generation.forecast import TopLogits
from ensy_core.generation.passage import read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sphere import SphereFrames, surfaces
from ensy_core.generation.steering import Steering, steered
from ensy_core.models.loading import handle_of

if TYPE_CHECKING:
    from torch import Tensor

_NONE = np.zeros(0, np.float32)
_NO_ARROWS = TopLogits(_NONE, np.zeros(0, np.uint16), np.zeros(0, np.int32), np.zeros(0, np.int32), 1)


@dataclass(frozen=True)
class Stop:
    step: int
    strength: float | None  # None for the steering as it was given
    sphere: SphereFrames  # with what was read of the response as part of its prompt


@dataclass(frozen=True)
class SphereStops(Result):
    stops: list[Stop]

    def table(self) -> Table:
        return [
            {"layer": stop.sphere.layer, "strength": stop.strength}
            | {"likeliest": stop.sphere.labels[stop.sphere.along.ids[0, 0]]}
            for stop in self.stops
        ]


def sphere_stops(
    model: str,
    prompt: str,
    response: str,
    chat: bool,
    steer: Sequence[Steering],
    width: float,
    exponent: float,
    repetition_penalty: float,
    step: int | None,
    layer: int | None,
    strengths: Sequence[float],
    progress: Progress,
) -> Iterator[Callable[[], SphereStops]]:
    """One for each of `strengths`, which all directions then have; without any, one for each layer."""
    passage = read_passage(plain := handle_of(model), prompt, response, chat=chat, ahead=1)
    step, layout, stops = passage.checked_step(step), sphere_layout(plain, progress), list[Stop]()
    passage = replace(passage, prompt_ids=passage.context(step), response_ids=passage.response_ids[:0])
    deepest = plain.decoder(progress).layers
    layers = [deepest if layer is None else min(layer, deepest)] if strengths else range(deepest + 1)
    for strength in list[float | None](strengths) or [None]:
        directions = (
            steer if strength is None else [Steering(**dict(each) | {"strength": strength}) for each in steer]
        )
        reading = Reading(steered(plain, directions, progress), passage, 0, 0, progress)
        for read, logits in zip(layers, _logits(reading, layers).split(1), strict=True):
            reading.report("Adding the slider's stops", len(stops) / max(len(strengths), len(layers)))
            shape = surfaces(reading, layout, logits, width, exponent, repetition_penalty)
            named = reading.naming(passage, shape["along"].ids)
            sphere = SphereFrames(**named, **shape, layer=read, response_gaps=_NONE, onward=_NO_ARROWS)
            stops.append(Stop(step, strength, sphere))
            yield lambda: SphereStops(list(stops))


def _logits(reading: Reading, layers: Sequence[int]) -> Tensor:
    import torch

    states = reading.decoder.run(reading.passage.context()[None], layers).states
    return reading.decoder.unembed(torch.stack([states[layer][0, -1] for layer in layers]))
