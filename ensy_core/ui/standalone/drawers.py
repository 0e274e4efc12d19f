"""For each task, how its page would draw it. The pages' own functions make every picture."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ensy_core.base.errors import EnsyError
from ensy_core.tasks.generation._prompted import SETTINGS
from ensy_core.tasks.layers.heads import HeadsRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.tasks.task import Task
from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.ui.fetching import InScript
from ensy_core.ui.generation.pictures import (
    field_picture,
    reading_picture,
    sankey_picture,
    sphere_picture,
    tree_picture,
)
from ensy_core.ui.generation.views import SLIDERS
from ensy_core.ui.layers.pictures import attention_picture, lens_picture, trace_picture
from ensy_core.ui.manifold import comparisons
from ensy_core.ui.manifold.grid_payload import ANCHOR, grid_picture
from ensy_core.ui.manifold.payload import posed
from ensy_core.ui.manifold.pictures import (
    anchor_request,
    layers_picture,
    layout_picture,
    place_request,
    words_to_add,
)
from ensy_core.ui.manifold.selecting import select_request, selected
from ensy_core.ui.picture import Picture
from ensy_core.ui.semantics.pictures import axes_picture, features_picture
from ensy_core.ui.training.pictures import Shown, run_picture

Values = dict[str, str]  # those of the address that a scene reads
Drawn = Picture[Any]


class Drawer(NamedTuple):
    page: str
    most: int  # requests
    draw: Callable[[list[Any], InScript, Values], Drawn]


def draw_requests(requests: Sequence[Any], fetch: InScript, view: Values) -> tuple[str, Drawn]:
    """With the title of their page."""
    names = {request.name() if isinstance(request, Task) else "" for request in requests}
    if len(names) != 1 or (name := names.pop()) not in DRAWERS:
        raise EnsyError(f"A figure takes requests of one of these tasks: {', '.join(DRAWERS)}.")
    title, most, draw = DRAWERS[name]
    if len(requests) > most:
        raise EnsyError(f"A figure of {name} takes at most {most}; got {len(requests)}. Draw the rest apart.")
    several = name == "project" and len(requests) > 1
    return "Metrics Grid" if several else title, draw(list(requests), fetch, view)


def _layout(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    if len(requests) > 1:
        return _grid(requests, fetch)
    anchor = anchor_request(requests[0])
    place = place_request(requests[0], words_to_add(view.get("add", "")))
    fixed, added = fetch.need(anchor) if anchor else None, fetch.need(place) if place else None
    projection = fetch.need(requests[0])
    select = select_request(requests[0], projection, posed(projection, fixed), view)
    return layout_picture(
        requests[0],
        projection,
        fixed,
        added,
        selected(projection, fetch.need(select), view) if select else None,
    )


def _grid(requests: list[Any], fetch: InScript) -> Drawn:
    models, engines = ([*dict.fromkeys(getattr(r, axis) for r in requests)] for axis in ("model", "engine"))
    given = {(request.model, request.engine): request for request in requests}
    if not len(requests) == len(given) == len(models) * len(engines):
        raise EnsyError("A grid takes one request for each pair of its models and engines.")
    if len(counts := {fetch.need(request).size for request in requests}) > 1:
        raise EnsyError("A grid compares models on the same words. Leave out those that shared_words lists.")
    cells = {(model, engine): fetch.answer(given[model, engine]) for model in models for engine in engines}
    return grid_picture(cells, SharedWords(models, counts.pop(), (), {}), engines, fetch.need(ANCHOR), {})


def _one(picture: Callable[[Any, Any], Drawn], requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    return picture(requests[0], fetch.need(requests[0]))


def _anisotropy(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    return Picture(*comparisons.anisotropy([(each, fetch.need(each)) for each in requests]), requests)


def _agreement(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    return Picture(*comparisons.agreement(fetch.need(requests[0])), requests)


def _layer_agreement(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    return Picture(*comparisons.layer_agreement(fetch.need(requests[0])), requests)


def _stability(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    found = [(each, fetch.need(each)) for each in requests]
    return Picture(*comparisons.stability(found, metric_in(view)), requests)


def metric_in(view: Values) -> str:
    if (metric := view.get("score", "q_nx")) not in comparisons.METRIC_TITLES:
        raise EnsyError(f"score must be one of {', '.join(comparisons.METRIC_TITLES)}; got “{metric}”.")
    return metric


def _sides(
    picture: Callable[[list[Any], InScript], Drawn], requests: list[Any], fetch: InScript, view: Values
) -> Drawn:
    """The two sides share every control but their own, and a slider has only its stops."""
    requests = [
        each.model_copy(update=vars(each.sampler()) | {"generation_config": False}) for each in requests
    ]
    shared = [
        request.model_dump(exclude={"model", "prompt", "step", "grown", "steer", "layer", *SETTINGS})
        for request in requests
    ]
    if requests[0].model != requests[-1].model:  # whose depths may differ
        shared = [each | {"from_layer": 0, "to_layer": None} for each in shared]
        if hasattr(requests[0], "to_layer"):
            layers = {
                "from_layer": max(r.from_layer for r in requests),
                "to_layer": max(r.to_layer or 0 for r in requests) or None,
            }
            requests = [request.model_copy(update=layers) for request in requests]
    if getattr(requests[0], "layer", None) is not None:  # the scene has one for both sides
        requests = [
            each.model_copy(update={"layer": max(r.layer or 0 for r in requests)}) for each in requests
        ]
    if shared[0] != shared[-1]:
        raise EnsyError("The two sides of a figure may differ only in model, prompt, sampler and steering.")
    for name, (_, _, most, stop) in SLIDERS.items():
        values = [getattr(request, name) for request in requests]
        if any(value > most or abs(value / stop - round(value / stop)) > 1e-6 for value in values):
            raise EnsyError(f"A figure's {name} must be a multiple of {stop:g}, up to {most:g}.")
    if hasattr(requests[0], "step"):  # the scene has one for both sides
        step = min(fetch.need(request).checked_step(request.step) for request in requests)
        requests = [request.model_copy(update={"step": step}) for request in requests]
    return picture(requests, fetch)


def _readings(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    if any(request.text is None for request in requests):
        raise EnsyError("A figure shows the surprisal of one text, or of two requests. Give text.")
    return reading_picture(requests, fetch)


def _attention(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    return attention_picture([each.recast(HeadsRequest) for each in requests], fetch, view.get("head", ""))


def _word2vec(requests: list[Any], fetch: InScript, view: Values) -> Drawn:
    request: MapRequest = requests[0]
    report = None if request.imported else fetch.need(request.recast(TrainRequest))
    run = request.model_dump(exclude={"words", "engine"})
    shown = Shown(run, request, report, fetch.need(request), training=False)
    return run_picture(shown, view, lambda questions: [*map(fetch.answer, questions)])


DRAWERS = {
    "project": Drawer("Manifold", 100, _layout),
    "score": Drawer("Manifold", 1, _layout),
    "context": Drawer("Manifold", 1, partial(_one, layers_picture)),
    "anisotropy": Drawer("Metrics Grid", 16, _anisotropy),
    "agreement": Drawer("Metrics Grid", 1, _agreement),
    "layer_agreement": Drawer("Metrics Grid", 1, _layer_agreement),
    "stability": Drawer("Metrics Grid", 100, _stability),
    "field": Drawer("Vector Field", 2, partial(_sides, field_picture)),
    "swarm": Drawer("Sankey", 2, partial(_sides, sankey_picture)),
    "tree": Drawer("Sankey", 2, partial(_sides, tree_picture)),
    "lens": Drawer("Layers", 2, lambda requests, fetch, _: lens_picture(requests, fetch)),
    "attention": Drawer("Layers", 2, _attention),
    "heads": Drawer("Layers", 2, _attention),
    **dict.fromkeys(
        ("trace", "leave_out"),
        Drawer("Layers", 1, lambda requests, fetch, _: trace_picture(requests[0], fetch)),
    ),
    "surprisal": Drawer("Surprisal", 2, _readings),
    "sphere": Drawer("Thought Sphere", 2, partial(_sides, sphere_picture)),
    **dict.fromkeys(
        ("wander", "similarity", "analogy", "axes", "weat"),
        Drawer("Semantic Axes", 1, partial(_one, axes_picture)),
    ),
    **dict.fromkeys(("features", "neuronpedia"), Drawer("Features", 1, partial(_one, features_picture))),
    "word2vec_map": Drawer("Word2Vec", 1, _word2vec),
}
