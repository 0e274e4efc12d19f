"""Fields, swarms and spheres, drawn from their own numbers: the model may have changed or gone since.

Such a result holds one sampler. A scene works a probability out as exp(-gap / T) over a sum. So each goes to
it as the gap that gives it back at T = 1, with no ladder to sum, and the scene names the real temperature.
"""

from collections.abc import Sequence
from dataclasses import fields as fields_of
from dataclasses import replace
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.generation.atlas import TokenMap, token_map
from ensy_core.generation.field import Field, FieldFrames, Frame, Grid
from ensy_core.generation.forecast import Ladder, TopLogits
from ensy_core.generation.passage import Passage
from ensy_core.generation.sampler import Sampler
from ensy_core.generation.sphere import Sphere, SphereFrames
from ensy_core.generation.swarm import Swarm
from ensy_core.geometry.sphere_surface import nearest_cells
from ensy_core.models.loading import handle_of
from ensy_core.ui.generation import pictures
from ensy_core.ui.payloads import FieldData, SphereData, Surface
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene

_NONE = np.zeros(0, np.float32)
_AT_ONE = {"temperature": "1", "temperature2": "1"}
_ARROWS = 8  # from one source


def fields(found: Sequence[Field]) -> Picture[Scene]:
    first = _alike(found, "projection", "from_layer", "to_layer")
    plane = (
        first.source
        if isinstance(first.source, TokenMap)
        else token_map(handle_of(first.model), first.projection)
    )
    data = FieldData(
        **_sides("field", found),  # type: ignore[typeddict-item]
        results=[*map(_frames, found)],
        coords=[plane.coords],
        regions=[[]],
    )
    layers = {"from": str(first.from_layer), "to": str(first.to_layer)}
    return Picture(pictures.say_field(found), Scene("field", data, _AT_ONE | layers), [])


def swarms(found: Sequence[Swarm]) -> Picture[Scene]:
    _alike(found)
    data = pictures.sankey_data(list(found)) | {"fixed": [swarm.temperature for swarm in found]}
    return Picture(pictures.say_swarm(found), Scene("sankey", data, _AT_ONE), [])


def spheres(found: Sequence[Sphere]) -> Picture[Scene]:
    first = _alike(found, "exaggeration")
    data = SphereData(
        **_sides("sphere", found),  # type: ignore[typeddict-item]
        results=[*map(_peaks, found)],
        directions=[first.directions],
        regions=[[]],
        quality=str(first.quality),
        stops=[[] for _ in found],
        surfaces=[
            Surface(
                vertices=each.vertices,
                relaxed=each.relaxed,
                sampler=Sampler(),
                step=0,
                exaggeration=each.exaggeration,
            )
            for each in found
        ],
    )
    return Picture(pictures.say_sphere(found), Scene("sphere", data, _AT_ONE | {"arrows": "off"}), [])


def _alike(found: Sequence[Any], *shared: str) -> Any:
    """The first of one or two results that may stand side by side."""
    first, last, names = found[0], found[-1], ("model", *shared)
    if (
        len(found) > 2
        or type(first) is not type(last)
        or any(getattr(first, n) != getattr(last, n) for n in names)
    ):
        raise EnsyError(
            f"A figure takes one {type(first).__name__}, or two with the same {', '.join(names)}."
        )
    return first


def _sides(name: str, found: Sequence[Field | Sphere]) -> dict[str, Any]:
    return {
        "name": name,
        "titles": [each.title for each in found],
        "contrast": None,
        "steered": None,
        "fixed": [each.temperature for each in found],
    }


def _as_read(result: Field | Sphere, kind: type[Passage]) -> dict[str, Any]:
    """Its fields of this kind, with what was read of the response as part of the prompt."""
    shared = {field.name: getattr(result, field.name) for field in fields_of(kind)}
    return shared | {"prompt_ids": result.context(result.step), "response_ids": result.response_ids[:0]}


def _forecast(ids: Ints, probabilities: Floats, sampling: Floats) -> TopLogits:
    none = np.zeros(0, np.uint16)
    with np.errstate(divide="ignore"):
        drawn = None if np.array_equal(probabilities, sampling) else Ladder(-np.log(sampling), none, none)
        return TopLogits(-np.log(probabilities), none, none, ids, ids.shape[1], drawn)


def _frames(field: Field) -> FieldFrames:
    ends = _forecast(
        field.target_ids[:, :_ARROWS], field.probabilities[:, :_ARROWS], field.sampling[:, :_ARROWS]
    )
    starts = replace(ends, ids=field.start_ids.repeat(ends.ids.shape[1]))
    frames = [
        Frame(0, field.to_layer, ends, [*field.attractors.items()]),
        Frame(0, field.from_layer, starts, []),
    ]
    return FieldFrames(**_as_read(field, Grid), frames=frames, along=None, response_gaps=_NONE)


def _peaks(sphere: Sphere) -> SphereFrames:
    ids, nothing = sphere.peak_ids[None], np.zeros((0, 1), np.int32)
    return SphereFrames(
        **_as_read(sphere, Passage),
        layer=0,
        layers=0,
        along=_forecast(ids, sphere.probabilities[ids], sphere.sampling[ids]),
        response_gaps=_NONE,
        cells=nearest_cells(sphere.directions[sphere.peak_ids])[None],
        onward=_forecast(nothing, _NONE, _NONE),
        profile=_NONE,
        tail_temperatures=(),
        tails=nothing,
        tail_scales=_NONE,
    )
