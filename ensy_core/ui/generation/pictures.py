"""The pictures of a prompt. A step or layer beyond the last stands for the last, as on the sliders."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ensy_core.base.result import Result
from ensy_core.generation.contrast import swarm_contrast
from ensy_core.generation.passage import Passage
from ensy_core.generation.regions import TokenRegion
from ensy_core.generation.sampler import CUTS
from ensy_core.generation.sphere_stops import Stop
from ensy_core.generation.surprisal import Surprisal
from ensy_core.generation.swarm import Swarm
from ensy_core.models.menu import title_of
from ensy_core.tasks.generation._prompted import Prompted
from ensy_core.tasks.generation.contrast import ContrastRequest
from ensy_core.tasks.generation.field import FieldRequest
from ensy_core.tasks.generation.field_frames import FieldFramesRequest
from ensy_core.tasks.generation.sphere import SphereRequest
from ensy_core.tasks.generation.sphere_frames import SphereFramesRequest
from ensy_core.tasks.generation.sphere_layout import SphereLayoutRequest
from ensy_core.tasks.generation.sphere_stops import SphereStopsRequest
from ensy_core.tasks.generation.steering import SteeringRequest
from ensy_core.tasks.generation.surprisal import SurprisalRequest
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.tasks.generation.token_map import TokenMapRequest
from ensy_core.tasks.generation.token_regions import TokenRegionsRequest
from ensy_core.tasks.generation.tree import TreeRequest
from ensy_core.tasks.task import Task
from ensy_core.ui.fetching import Fetcher
from ensy_core.ui.generation.steering import STOPS
from ensy_core.ui.payloads import (
    Compared,
    FieldData,
    ReadingData,
    SankeyData,
    Sides,
    SphereData,
    Steered,
    Surface,
)
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene

_SLOTS = ("side-0", "side-1")


def field_picture(asked: list[FieldRequest], fetch: Fetcher) -> Picture[Scene]:
    frames = [_frames_for(request, fetch.earlier(slot)) for request, slot in zip(asked, _SLOTS, strict=False)]
    fields = each_side(frames, fetch)
    first, deepest = fields[0], max(field.layers for field in fields)
    start, end = asked[0].from_layer, asked[0].to_layer
    requests = [
        request.model_copy(
            update={
                "from_layer": min(start, field.layers),
                "to_layer": end and min(end, field.layers),
                "step": _step(request, field),
            }
        )
        for request, field in zip(asked, fields, strict=True)
    ]
    maps = [
        TokenMapRequest.model_validate({"model": model, "projection": first.projection})
        for model in _models(fields)
    ]
    one_grid = (
        {"to_layer": requests[0].to_layer or first.layers}
        if len(maps) == 1
        else {"grid": None, "to_layer": None, "projection": "pca"}
    )
    about = "of the probability moved" + (", for the average source." if len(maps) == 1 else ".")
    data = FieldData(
        **sides_of("field", fields, _contrast(requests, fetch, about, **one_grid)),
        coords=[fetch.need(chosen, f"map-{number}").coords for number, chosen in enumerate(maps)],
        regions=_regions(fields, first.projection, fetch),
    )
    step = max(request.step or 0 for request in requests)
    controls = _controls(
        requests, step=step, to=min(end or deepest, deepest), **{"from": min(start, deepest)}
    )
    filled = f"{len(first.source_ids)} of {first.grid**2} vertices have a token near them"
    return Picture(
        say_field(fields),
        steered_scene(Scene("field", data, controls), requests, fetch),
        requests,
        [f"{first.projection.upper()} of {len(data['coords'][0]):,} tokens; {filled}."],
    )


def sankey_picture(requests: list[SwarmRequest], fetch: Fetcher) -> Picture[Scene]:
    swarms = each_side(requests, fetch)
    return Picture(
        say_swarm(swarms),
        steered_scene(Scene("sankey", sankey_data(swarms), _controls(requests)), requests, fetch),
        requests,
    )


def sankey_data(swarms: list[Swarm]) -> SankeyData:
    contrast: Compared | None = None
    if len(swarms) > 1:
        contrast = {
            "found": swarm_contrast(*swarms),
            "about": "of the particles differ at the average position, sampling noise included.",
            "view": _sliders([swarm.sampler for swarm in swarms]),
        }
    return sides_of("sankey", swarms, contrast)


def tree_picture(requests: list[TreeRequest], fetch: Fetcher) -> Picture[Scene]:
    trees = each_side(requests, fetch)
    return Picture(
        f"{_titles(trees)}’s likeliest ways to go on, each as wide as its exact probability.",
        steered_scene(Scene("tree", sides_of("tree", trees), _controls(requests)), requests, fetch),
        requests,
        hint="Click a branch to grow it.",
    )


def reading_picture(requests: list[SurprisalRequest], fetch: Fetcher) -> Picture[Scene]:
    return replace(
        readings_picture([found.texts[0] for found in each_side(requests, fetch)]), requests=requests
    )


def readings_picture(readings: list[Surprisal]) -> Picture[Scene]:
    titles = [title_of(read.model) for read in readings]
    sentence = (
        f"How many bits each token cost {' and '.join(dict.fromkeys(titles))}: the fewer, the more expected."
    )
    return Picture(sentence, Scene("reading", ReadingData(titles=titles, results=readings)), [])


def sides_of[R: Passage](name: str, results: list[R], contrast: Compared | None = None) -> Sides[R]:
    return Sides(
        name=name,
        titles=[each.title for each in results],
        results=results,
        contrast=contrast,
        fixed=None,
        steered=None,
    )


def sphere_picture(asked: list[SphereRequest], fetch: Fetcher) -> Picture[Scene]:
    def relaxed(number: int, request: SphereRequest) -> Surface | None:
        if not (request.relax and (sphere := fetch.want(request, f"relaxed-{number}"))):
            return None
        return Surface(
            relaxed=True,
            vertices=sphere.vertices,
            sampler=sphere.sampler,
            step=request.step,
            exaggeration=request.exaggeration,
        )

    spheres = each_side([request.recast(SphereFramesRequest) for request in asked], fetch)
    requests = [
        request.model_copy(
            update={
                "step": _step(request, sphere),
                "layer": request.layer and min(request.layer, sphere.layers),
            }
        )
        for request, sphere in zip(asked, spheres, strict=True)
    ]
    layouts = [
        fetch.need(SphereLayoutRequest(model=model), f"layout-{number}")
        for number, model in enumerate(_models(spheres))
    ]
    inner = any(sphere.layer < sphere.layers for sphere in spheres)  # the contrast is of the last layers
    data = SphereData(
        **sides_of(
            "sphere", spheres, None if inner else _contrast(requests, fetch, "of the probability moved.")
        ),
        directions=[layout.directions for layout in layouts],
        regions=_regions(spheres, "sphere", fetch),
        quality=str(layouts[0].quality),
        surfaces=[relaxed(*numbered) for numbered in enumerate(requests)],
        stops=[_stops(request, fetch, number) for number, request in enumerate(requests)],
    )
    layer = {} if asked[0].layer is None else {"layer": max(request.layer or 0 for request in requests)}
    controls = _controls(requests, step=requests[0].step, exaggeration=asked[0].exaggeration, **layer)
    return Picture(
        say_sphere(spheres),
        steered_scene(Scene("sphere", data, controls), requests, fetch),
        requests,
    )


def steered_scene(scene: Scene, requests: Sequence[Prompted[Any]], fetch: Fetcher | None = None) -> Scene:
    """With each side's steering, if there is any. Given `fetch`, with what the last side's costs too."""
    strengths = {direction.strength for request in requests for direction in request.steer}
    if not strengths:
        return scene
    steered = Steered(
        strength=strengths.pop() if len(strengths) == 1 else None,
        names=[
            " + ".join(dict.fromkeys(each.title for each in request.steer)) or "plain" for request in requests
        ],
        cost=None,
    )
    if fetch and requests[-1].steer:
        cost = requests[-1].recast(SteeringRequest, response="", steps=SteeringRequest().length)
        steered["cost"] = fetch.want(cost, "steering")
    view = {} if steered["strength"] is None else {"strength": str(steered["strength"])}
    return Scene(scene.name, scene.data | {"steered": steered}, scene.view | view)


def _regions(results: Sequence[Passage], of: Any, fetch: Fetcher) -> list[list[TokenRegion]]:
    return [
        fetch.need(TokenRegionsRequest(model=model, of=of), f"regions-{number}").regions
        for number, model in enumerate(_models(results))
    ]


def _stops(request: SphereRequest, fetch: Fetcher, number: int) -> list[Stop]:
    """At every strength if it is steered, and at every layer once the visitor has reached for one."""
    wanted: dict[str, SphereStopsRequest] = {}
    if request.layer is not None:
        wanted["layers"] = request.recast(SphereStopsRequest, layer=None)
    if request.steer:
        at_any = [each.model_copy(update={"strength": None}) for each in request.steer]
        wanted["strengths"] = request.recast(SphereStopsRequest, steer=at_any, strengths=STOPS)
    found = (fetch.want(each, f"{name}-{number}") for name, each in wanted.items())
    return [stop for stops in found if stops for stop in stops.stops]


def say_field(fields: Sequence[Passage]) -> str:
    return f"If each token on this map came next, where would {_titles(fields)} go from there?"


def say_swarm(swarms: Sequence[Swarm]) -> str:
    swarm = swarms[0]
    whole = "" if len(swarm.tokens) == swarm.particles else f" of {swarm.particles:,}"
    count = f"{len(swarm.tokens):,}{whole} particles"
    return f"{count} each let {_titles(swarms)} continue the prompt, one token at a time."


def say_sphere(spheres: Sequence[Passage]) -> str:
    return f"The surface reaches toward the tokens that {_titles(spheres)} may say next."


def _titles(results: Sequence[Passage]) -> str:
    return " or ".join(map(title_of, _models(results)))


def _models(results: Sequence[Passage]) -> list[str]:
    return [*dict.fromkeys(result.model for result in results)]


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


def each_side[R: Result](requests: Sequence[Task[R]], fetch: Fetcher) -> list[R]:
    return [fetch.need(request, slot) for request, slot in zip(requests, _SLOTS, strict=False)]


def _step(request: FieldRequest | SphereRequest, result: Passage) -> int:
    return len(result.response_ids[: request.step])


def _controls(requests: Sequence[Any], **more: Any) -> dict[str, str]:
    """Where these requests put the scene's sliders."""
    return {name: str(value) for name, value in (_sliders(requests) | more).items()}


def _sliders(sides: Sequence[Any]) -> dict[str, float]:
    marked = zip(sides, ("", "2"), strict=False)
    return {name + mark: getattr(side, name) for side, mark in marked for name in ("temperature", *CUTS)}


def _contrast(
    requests: Sequence[FieldRequest | SphereRequest], fetch: Fetcher, about: str, **more: Any
) -> Compared | None:
    """What changed most, with the state of the scene's controls that it holds for."""
    if len(requests) == 1:
        return None
    first, second = requests
    view = _sliders(requests) | {"step": max(first.step or 0, second.step or 0)}
    own = {f"{name}2": getattr(second, name) for name in ("model", "prompt", "repetition_penalty", "steer")}
    request = first.recast(ContrastRequest, **view, **more, **own)
    layer: dict[str, float] = {"to": request.to_layer} if request.to_layer else {}
    found = fetch.want(request, "contrast")
    return {"found": found, "about": about, "view": view | layer} if found else None
