"""The thought sphere: a surface that reaches toward the tokens that the model may say next."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ensy_core.base import memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.atlas import LayoutQuality, SphereLayout, sphere_layout
from ensy_core.generation.forecast import TopLogits
from ensy_core.generation.passage import Passage, check_range, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Rules, Sampler, sampler_for
from ensy_core.generation.steering import Steer, steered
from ensy_core.geometry import sphere_surface as surface
from ensy_core.geometry.mesh import relaxed
from ensy_core.models.handle import AnyModel
from ensy_core.models.loading import handle_of

if TYPE_CHECKING:
    from torch import Tensor

WIDTH, EXPONENT = 6.0, 1.5
WIDTHS, EXPONENTS, EXAGGERATIONS = (3.0, 60.0), (0.5, 4.0), (1.0, 4.0)
PEAKS = 48  # tokens that have a bump of their own on the page, and a pin when the surface is relaxed
_LEADERS, _ONWARD = 8, 2  # of the peaks, how many get arrows, and how many each
_TAIL_TEMPERATURES = (0.4, 0.7, 1.0, 1.4, 2.0)
_PROFILE = np.linspace(0, 180, 1441)  # degrees


@dataclass(frozen=True)
class Sphere(Passage):
    temperature: float
    sampler: Sampler
    step: int  # tokens of the response that were read
    exaggeration: float  # radius = 1 + height ** (1 / exaggeration)
    relaxed: bool
    vertices: Floats  # [N, 3], at radii from 1 to 2
    faces: Ints  # [F, 3]
    directions: Floats  # [V, 3] unit vectors by token id; a token sits at twice its direction
    probabilities: Floats  # [V] by token id
    sampling: Floats  # [V]: the sampler's chances, which shape the surface
    peak_ids: Ints  # the likeliest tokens, in order
    quality: LayoutQuality

    def table(self) -> Table:
        return [
            {"token_id": id, "token": self.labels[id], "probability": float(self.probabilities[id])}
            | dict(zip("xyz", self.directions[id].tolist(), strict=True))
            | ({"sampling": float(self.sampling[id])} if self.sampler.rules else {})
            for id in self.peak_ids.tolist()
        ]


@dataclass(frozen=True)
class SphereFrames(Passage):
    """The sphere at every temperature and each of the response's R + 1 steps, for the page.

    A height is the peaks' probabilities times `profile`, plus the mass that they leave times `tails`.
    """

    layer: int  # that was read
    layers: int
    along: TopLogits  # [R + 1, peaks]
    response_gaps: Floats  # [R]
    cells: Ints  # [R + 1, peaks]: each peak's place in the grid of rings and meridians
    onward: TopLogits  # [(R + 1) x leaders, 2]: where each of the likeliest peaks leads
    profile: Floats  # the bump at even angles from 0 to 180 degrees
    tail_temperatures: tuple[float, ...]
    tails: Ints  # [R + 1, temperatures, rings, meridians] uint8: height = scale * (value / 255) ** 2
    tail_scales: Floats  # [R + 1, temperatures]

    def table(self) -> Table:
        return [{"step": step, "likeliest": self.labels[id]} for step, id in enumerate(self.along.ids[:, 0])]


def thought_sphere(
    model: AnyModel,
    prompt: str = "",
    temperature: float = 1.0,
    *,
    width: float = WIDTH,
    exponent: float = EXPONENT,
    exaggeration: float = 1.0,
    relax: bool = False,
    chat: bool = False,
    response: str = "",
    step: int | None = None,
    layer: int | None = None,
    steer: Steer = (),
    progress: Progress = silent,
    **rules: Unpack[Rules],
) -> Sphere:
    """Radius = 1 + the sum over tokens of p * exp(-(angle / width) ** exponent), with angles in degrees.

    `relax` keeps the peaks there and leaves the rest of the unit sphere as rigid as possible (`mesh` extra).
    Of the response, the first `step` tokens are read, or all. An inner `layer` is read through the logit
    lens. Asking again with another sampler, which is as in `next_tokens`, runs no model.
    """
    sampler = sampler_for(model := steered(model, steer, progress), temperature, **rules)
    check_range("exaggeration", exaggeration, *EXAGGERATIONS)
    reading, layout = _read(model, prompt, response, chat, width, exponent, layer, progress)
    check_range("layer", layer or 0, 0, reading.decoder.layers)
    step = reading.passage.checked_step(step)
    both = sampler.both(reading.logits[step, None], reading.decoder.padding_ids, reading.seen(step))
    probabilities, sampling = (each[0, : len(layout.directions)].cpu().numpy().copy() for each in both)
    heights = surface.heights(layout.cells, sampling, width, exponent)
    unit = surface.globe()[surface.DISTINCT]
    vertices = unit * (1 + heights[surface.DISTINCT, None] ** (1 / exaggeration))
    peak_ids = reading.along(PEAKS).ids[step]
    if relax:
        progress("Relaxing the surface", 0.5)
        pins = np.unique(surface.vertex_numbers(layout.cells[peak_ids]))
        vertices = relaxed(unit, surface.faces(), pins, vertices[pins])
    return Sphere(
        **reading.naming(reading.passage, peak_ids, notes=sampler.notes),
        temperature=sampler.temperature,
        sampler=sampler,
        step=step,
        exaggeration=exaggeration,
        relaxed=relax,
        vertices=vertices.astype(np.float32),
        faces=surface.faces().copy(),
        directions=layout.directions.copy(),
        probabilities=probabilities,
        sampling=sampling,
        peak_ids=peak_ids,
        quality=layout.quality,
    )


def sphere_frames(
    model: str,
    prompt: str,
    response: str,
    chat: bool,
    width: float,
    exponent: float,
    repetition_penalty: float,
    layer: int | None,
    steer: Steer,
    progress: Progress,
) -> SphereFrames:
    handle = steered(model, steer, progress)
    reading, layout = _read(handle, prompt, response, chat, width, exponent, layer, progress)
    shape = surfaces(reading, layout, reading.logits, width, exponent, repetition_penalty)
    along = shape["along"]

    def look_ahead() -> TopLogits:
        leaders, steps = along.ids[:, :_LEADERS], np.arange(len(along.ids))[:, None]
        logits = partial(reading.decoder.logits, reading.trying(leaders, steps)[reading.layer])
        return reading.forecast(logits, _ONWARD, repetition_penalty, reading.seen(steps, leaders))

    onward = memo.get(("onward", reading.key(), len(along.ids), repetition_penalty), look_ahead, most=16)
    named = reading.naming(reading.passage, along.ids, onward.ids)
    return SphereFrames(
        **named, **shape, layer=reading.layer, response_gaps=reading.response_gaps(), onward=onward
    )


def surfaces(
    reading: Reading, layout: SphereLayout, logits: Tensor, width: float, exponent: float, penalty: float
) -> dict[str, Any]:
    """The fields of `SphereFrames` that follow from the logits at each step."""
    along = reading.forecast(lambda: [logits.clone()], PEAKS, penalty, reading.seen(np.arange(len(logits))))
    tails = []
    for step, (row, ids) in enumerate(zip(logits, along.ids, strict=True)):
        reading.tick("Shaping the surface", step / len(logits))
        tails.append(_tails(row, layout, ids, width, exponent))
    return {
        "layers": reading.decoder.layers,
        "along": along,
        "cells": layout.cells[along.ids],
        "profile": surface.bump(_PROFILE, width, exponent).astype(np.float32),
        "tail_temperatures": _TAIL_TEMPERATURES,
        "tails": np.stack([levels for levels, _ in tails]),
        "tail_scales": np.stack([scales for _, scales in tails]),
    }


def _read(
    model: AnyModel,
    prompt: str,
    response: str,
    chat: bool,
    width: float,
    exponent: float,
    layer: int | None,
    progress: Progress,
) -> tuple[Reading, SphereLayout]:
    check_range("width", width, *WIDTHS)
    check_range("exponent", exponent, *EXPONENTS)
    model = handle_of(model)
    passage = read_passage(model, prompt, response, chat=chat, ahead=1)
    reading = Reading(model, passage, _LEADERS * (len(passage.response_ids) + 1), 1, progress, layer)
    return reading, sphere_layout(model, progress)


def _tails(
    row: Tensor, layout: SphereLayout, peak_ids: Ints, width: float, exponent: float
) -> tuple[Ints, Floats]:
    """The surface that all other tokens would make if they held the whole mass, at a few temperatures."""
    logits = row[: len(layout.cells)].cpu().numpy().astype(float)
    logits[peak_ids] = -1e9
    weights = np.exp((logits - logits.max()) / np.array(_TAIL_TEMPERATURES)[:, None])
    shapes = np.stack([surface.heights(layout.cells, row / row.sum(), width, exponent) for row in weights])
    scales = shapes.max(axis=1)
    levels = np.rint(255 * np.sqrt(shapes / scales[:, None])).astype(np.uint8)
    return levels.reshape(-1, surface.RINGS, surface.MERIDIANS), scales.astype(np.float32)
