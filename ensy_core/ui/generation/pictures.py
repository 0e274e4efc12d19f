"""What the three scenes are given, and the sentence that says what they show."""

from collections.abc import Sequence
from typing import Any

from ensy_core.generation.contrast import swarm_contrast
from ensy_core.generation.field import FieldFrames
from ensy_core.generation.passage import Passage
from ensy_core.generation.sphere import SphereFrames
from ensy_core.generation.swarm import Swarm
from ensy_core.tasks.generation.contrast import ContrastRequest
from ensy_core.tasks.generation.field import FieldRequest
from ensy_core.tasks.generation.sphere import SphereRequest
from ensy_core.tasks.generation.sphere_layout import SphereLayoutRequest
from ensy_core.tasks.generation.token_map import TokenMapRequest
from ensy_core.ui.fetching import Fetcher

Picture = tuple[str, dict[str, Any]]  # the sentence, and the scene's data


def field_picture(requests: list[FieldRequest], fields: list[FieldFrames], fetch: Fetcher) -> Picture:
    first = fields[0]
    chosen = TokenMapRequest.model_validate({"model": first.model, "projection": first.projection})
    about = "of the probability moved, for the average source."
    return f"If each token on this map came next, where would {first.title} go from there?", {
        **_sides("field", fields),
        "coords": fetch.need(chosen, "map").coords,
        "contrast": _contrast(requests, fetch, about, to_layer=requests[0].to_layer or first.layers),
    }


def sankey_picture(swarms: list[Swarm]) -> Picture:
    first, contrast = swarms[0], None
    if len(swarms) > 1:
        contrast = {
            "found": swarm_contrast(*swarms),
            "about": "of the particles differ at the average position, sampling noise included.",
            "view": {"temperature": first.temperature, "temperature2": swarms[1].temperature},
        }
    whole = "" if len(first.tokens) == first.particles else f" of {first.particles:,}"
    count = f"{len(first.tokens):,}{whole} particles"
    sentence = f"{count} each let {first.title} continue the prompt, one token at a time."
    return sentence, _sides("sankey", swarms) | {"contrast": contrast}


def sphere_picture(requests: list[SphereRequest], spheres: list[SphereFrames], fetch: Fetcher) -> Picture:
    def relaxed(number: int, request: SphereRequest) -> dict[str, Any] | None:
        sphere = fetch.want(request, f"relaxed-{number}") if request.relax else None
        view = request.model_dump(include={"temperature", "step", "exaggeration"})
        return {"vertices": sphere.vertices} | view if sphere else None

    layout = fetch.need(SphereLayoutRequest(model=spheres[0].model), "layout")
    return f"The surface reaches toward the tokens that {spheres[0].title} may say next.", {
        **_sides("sphere", spheres),
        "directions": layout.directions,
        "quality": str(layout.quality),
        "relaxed": [relaxed(*numbered) for numbered in enumerate(requests)],
        "contrast": _contrast(requests, fetch, "of the probability moved."),
    }


def _sides(name: str, results: Sequence[Passage]) -> dict[str, Any]:
    return {"name": name, "title": results[0].title, "results": results}


def _contrast(
    requests: Sequence[FieldRequest | SphereRequest], fetch: Fetcher, about: str, **more: int
) -> dict[str, Any] | None:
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
    layer = {"to": request.to_layer} if request.to_layer else {}
    found = fetch.want(request, "contrast")
    return {"found": found, "about": about, "view": view | layer} if found else None
