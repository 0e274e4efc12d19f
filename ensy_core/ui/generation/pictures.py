"""The three pictures. A step or layer beyond the last stands for the last, as on the scene's sliders."""

from collections.abc import Sequence
from typing import Any

from ensy_core.base.result import Result
from ensy_core.generation.contrast import swarm_contrast
from ensy_core.generation.passage import Passage
from ensy_core.generation.swarm import Swarm
from ensy_core.tasks.generation.contrast import ContrastRequest
from ensy_core.tasks.generation.field import FieldRequest
from ensy_core.tasks.generation.field_frames import FieldFramesRequest
from ensy_core.tasks.generation.sphere import SphereRequest
from ensy_core.tasks.generation.sphere_frames import SphereFramesRequest
from ensy_core.tasks.generation.sphere_layout import SphereLayoutRequest
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.tasks.generation.token_map import TokenMapRequest
from ensy_core.tasks.task import Task
from ensy_core.ui.fetching import Fetcher
from ensy_core.ui.payloads import Compared, FieldData, SankeyData, SphereData, Surface
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene

_SLOTS = ("side-0", "side-1")


def field_picture(asked: list[FieldRequest], fetch: Fetcher) -> Picture[Scene]:
    frames = [_frames_for(request, fetch.earlier(slot)) for request, slot in zip(asked, _SLOTS, strict=False)]
    fields = _each(frames, fetch)
    first, start, end = fields[0], asked[0].from_layer, asked[0].to_layer
    start, end = min(start, first.layers), end and min(end, first.layers)
    requests = [
        request.model_copy(update={"from_layer": start, "to_layer": end, "step": _step(request, field)})
        for request, field in zip(asked, fields, strict=True)
    ]
    chosen = TokenMapRequest.model_validate({"model": first.model, "projection": first.projection})
    about = "of the probability moved, for the average source."
    data = FieldData(
        name="field",
        title=first.title,
        results=fields,
        fixed=None,
        coords=fetch.need(chosen, "map").coords,
        contrast=_contrast(requests, fetch, about, to_layer=end or first.layers),
    )
    controls = _controls(requests, step=requests[0].step, to=end or first.layers, **{"from": start})
    filled = f"{len(first.source_ids)} of {first.grid**2} vertices have a token near them"
    return Picture(
        say_field(first),
        Scene("field", data, controls),
        requests,
        [f"{first.projection.upper()} of {len(data['coords']):,} tokens; {filled}."],
    )


def sankey_picture(requests: list[SwarmRequest], fetch: Fetcher) -> Picture[Scene]:
    swarms = _each(requests, fetch)
    return Picture(say_swarm(swarms[0]), Scene("sankey", sankey_data(swarms), _controls(requests)), requests)


def sankey_data(swarms: list[Swarm]) -> SankeyData:
    contrast: Compared | None = None
    if len(swarms) > 1:
        contrast = {
            "found": swarm_contrast(*swarms),
            "about": "of the particles differ at the average position, sampling noise included.",
            "view": {"temperature": swarms[0].temperature, "temperature2": swarms[1].temperature},
        }
    return SankeyData(name="sankey", title=swarms[0].title, results=swarms, contrast=contrast, fixed=None)


def sphere_picture(asked: list[SphereRequest], fetch: Fetcher) -> Picture[Scene]:
    def relaxed(number: int, request: SphereRequest) -> Surface | None:
        if not (request.relax and (sphere := fetch.want(request, f"relaxed-{number}"))):
            return None
        return Surface(
            relaxed=True,
            vertices=sphere.vertices,
            temperature=request.temperature,
            step=request.step,
            exaggeration=request.exaggeration,
        )

    spheres = _each([request.recast(SphereFramesRequest) for request in asked], fetch)
    requests = [
        request.model_copy(update={"step": _step(request, sphere)})
        for request, sphere in zip(asked, spheres, strict=True)
    ]
    layout = fetch.need(SphereLayoutRequest(model=spheres[0].model), "layout")
    data = SphereData(
        name="sphere",
        title=spheres[0].title,
        results=spheres,
        fixed=None,
        directions=layout.directions,
        quality=str(layout.quality),
        surfaces=[relaxed(*numbered) for numbered in enumerate(requests)],
        contrast=_contrast(requests, fetch, "of the probability moved."),
    )
    return Picture(
        say_sphere(spheres[0]),
        Scene("sphere", data, _controls(requests, step=requests[0].step, exaggeration=asked[0].exaggeration)),
        requests,
    )


def say_field(field: Passage) -> str:
    return f"If each token on this map came next, where would {field.title} go from there?"


def say_swarm(swarm: Swarm) -> str:
    whole = "" if len(swarm.tokens) == swarm.particles else f" of {swarm.particles:,}"
    count = f"{len(swarm.tokens):,}{whole} particles"
    return f"{count} each let {swarm.title} continue the prompt, one token at a time."


def say_sphere(sphere: Passage) -> str:
    return f"The surface reaches toward the tokens that {sphere.title} may say next."


def _frames_for(request: FieldRequest, earlier: Any) -> FieldFramesRequest:
    """The last layer alone at first, and the others once the visitor has reached for one."""
    plain = request.recast(FieldFramesRequest, from_layer=0, to_layer=None)
    layers = {"from_layer": request.from_layer, "to_layer": request.to_layer}
    for known in filter(None, (*FieldFramesRequest.shipped(), earlier, plain)):
        same_field = known.model_copy(update={"from_layer": 0, "to_layer": None, "sweep": None}) == plain
        at_every_step = {0, None, known.from_layer, known.to_layer}
        if same_field and (known.sweep == request.step or set(layers.values()) <= at_every_step):
            return known
    return plain.model_copy(update=layers | {"sweep": request.step})


def _each[R: Result](requests: Sequence[Task[R]], fetch: Fetcher) -> list[R]:
    return [fetch.need(request, slot) for request, slot in zip(requests, _SLOTS, strict=False)]


def _step(request: FieldRequest | SphereRequest, result: Passage) -> int:
    return len(result.response_ids[: request.step])


def _controls(requests: Sequence[Any], **more: Any) -> dict[str, str]:
    """Where these requests put the scene's sliders."""
    heat = dict(zip(("temperature", "temperature2"), (each.temperature for each in requests), strict=False))
    return {name: str(value) for name, value in (heat | more).items()}


def _contrast(
    requests: Sequence[FieldRequest | SphereRequest], fetch: Fetcher, about: str, **more: int
) -> Compared | None:
    """What changed most, with the state of the scene's controls that it holds for."""
    if len(requests) == 1:
        return None
    first, second = requests
    view = {
        "temperature": first.temperature,
        "temperature2": second.temperature,
        "step": min(first.step or 0, second.step or 0),
    }
    request = first.recast(ContrastRequest, **view, **more, prompt2=second.prompt)
    layer: dict[str, float] = {"to": request.to_layer} if request.to_layer else {}
    found = fetch.want(request, "contrast")
    return {"found": found, "about": about, "view": view | layer} if found else None
