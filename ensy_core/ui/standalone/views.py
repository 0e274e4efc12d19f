"""For each task, how its page would draw it. The pages' own functions make every picture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ensy_core.base.errors import EnsyError
from ensy_core.generation.forecast import TEMPERATURES
from ensy_core.sweeps.scores import read_scores
from ensy_core.tasks.generation.field_frames import FieldFramesRequest
from ensy_core.tasks.generation.sphere_frames import SphereFramesRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.ui.charts import Sheet
from ensy_core.ui.fetching import InScript
from ensy_core.ui.generation import pictures
from ensy_core.ui.generation.field import frames_for
from ensy_core.ui.manifold import comparisons, grid_payload, payload
from ensy_core.ui.manifold.controls import anchor_request
from ensy_core.ui.scenes import Mounted
from ensy_core.ui.semantics import bias, features
from ensy_core.ui.semantics.views import VIEWS
from ensy_core.ui.training import view as training
from ensy_core.ui.waiting import Answer

View = dict[str, str]
Drawn = tuple[str, Mounted | Sheet]  # the sentence, and the picture with the controls that requests decide


class Drawer(NamedTuple):
    page: str
    most: int  # requests
    draw: Callable[[list[Any], InScript, View], Drawn]


def sweep(table: str | Path, view: View) -> Drawn:
    return comparisons.sweep(Path(table).name, read_scores(table), _metric(view))


def _layout(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    if len(requests) > 1:
        return _grid(requests, fetch)
    projection, anchor = fetch.need(requests[0]), anchor_request(requests[0])
    frame = payload.scene_data(projection, payload.posed(projection, fetch.need(anchor) if anchor else None))
    return payload.sentence(projection), Mounted("manifold", {"frames": [frame]})


def _grid(requests: list[Any], fetch: InScript) -> Drawn:
    models, engines = ([*dict.fromkeys(getattr(r, axis) for r in requests)] for axis in ("model", "engine"))
    given = {(request.model, request.engine): request for request in requests}
    if not len(requests) == len(given) == len(models) * len(engines):
        raise EnsyError("A grid takes one request for each pair of its models and engines.")
    if len(counts := {len(fetch.need(request).labels) for request in requests}) > 1:
        raise EnsyError("A grid compares models on the same words. Leave out those that shared_words lists.")
    cells = {(model, engine): fetch.answer(given[model, engine]) for model in models for engine in engines}
    shared = SharedWords(models, counts.pop(), (), {})
    data = grid_payload.grid_data(cells, shared, engines, fetch.need(grid_payload.ANCHOR))
    return grid_payload.sentence(shared), Mounted("grid", data)


def _layers(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    layers = fetch.need(requests[0])
    return payload.layers_sentence(layers), Mounted("manifold", payload.layers_data(layers))


def _anisotropy(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    return comparisons.anisotropy([(request, fetch.need(request)) for request in requests])


def _agreement(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    return comparisons.agreement(requests[0], fetch.need(requests[0]))


def _stability(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    return comparisons.stability([(request, fetch.need(request)) for request in requests], _metric(view))


def _metric(view: View) -> str:
    if (metric := view.get("score", "q_nx")) not in comparisons.METRIC_TITLES:
        raise EnsyError(f"score must be one of {', '.join(comparisons.METRIC_TITLES)}; got “{metric}”.")
    return metric


def _field(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    controls, requests = _temperatures(requests), _at_a_step(requests, fetch)
    first = requests[0]
    layers = {"from_layer": first.from_layer, "to_layer": first.to_layer}
    plain = [request.recast(FieldFramesRequest, from_layer=0, to_layer=None) for request in requests]
    fields = [fetch.need(frames_for(request, layers, first.step)) for request in plain]
    sentence, data = pictures.field_picture(requests, fields, fetch)
    controls |= {"step": first.step, "from": first.from_layer, "to": first.to_layer or fields[0].layers}
    return sentence, Mounted("field", data, _texts(controls))


def _sankey(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    controls = _temperatures(requests)
    sentence, data = pictures.sankey_picture([*map(fetch.need, requests)])
    return sentence, Mounted("sankey", data, _texts(controls))


def _sphere(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    controls, requests = _temperatures(requests), _at_a_step(requests, fetch)
    spheres = [fetch.need(request.recast(SphereFramesRequest)) for request in requests]
    sentence, data = pictures.sphere_picture(requests, spheres, fetch)
    controls |= requests[0].model_dump(include={"step", "exaggeration"})
    return sentence, Mounted("sphere", data, _texts(controls))


def _temperatures(requests: list[Any]) -> dict[str, Any]:
    """The two sides share every other control, and the slider has only its stops."""
    shared = [request.model_dump(exclude={"prompt", "temperature", "step"}) for request in requests]
    if shared[0] != shared[-1]:
        raise EnsyError("The two sides of a figure may differ only in prompt and temperature.")
    stop = TEMPERATURES[0]
    if any(
        abs(request.temperature / stop - round(request.temperature / stop)) > 1e-6 for request in requests
    ):
        raise EnsyError(f"A figure's temperature must be a multiple of {stop:g}.")
    return {"temperature": requests[0].temperature, "temperature2": requests[-1].temperature}


def _at_a_step(requests: list[Any], fetch: InScript) -> list[Any]:
    """The scene has one step for both sides, and needs it as a number."""
    step = min(fetch.need(request).checked_step(request.step) for request in requests)
    return [request.model_copy(update={"step": step}) for request in requests]


def _texts(controls: dict[str, Any]) -> View:
    return {name: str(value) for name, value in controls.items()}


def _words(name: str, requests: list[Any], fetch: InScript, view: View) -> Drawn:
    result, shown = fetch.need(requests[0]), VIEWS[name]
    trail = [word] if (word := shown.word(result)) else []
    return shown.sentence(result), Mounted(name, {"result": result, "trail": trail})


def _bias(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    result = fetch.need(requests[0])
    return f"{result.verdict()} {VIEWS['bias'].sentence(result)}", bias.sheet(result)


def _features(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    reading = fetch.need(requests[0])
    data = {"result": reading, "trail": [reading.bundles[0].text], "figures": reading.report.sentence()}
    return features.sentence(reading), Mounted("features", data)


def _word2vec(requests: list[Any], fetch: InScript, view: View) -> Drawn:
    request: MapRequest = requests[0]
    report = None if request.imported else fetch.need(request.recast(TrainRequest))
    run = request.model_dump(exclude={"words", "engine"})
    shown = training.Shown(run, request, report, fetch.need(request), training=False)

    def answer(questions: list[Any]) -> list[Answer[Any]]:
        return [*map(fetch.answer, questions)]

    return training.sentence(shown), Mounted("word2vec", training.scene_data(shown, view, answer))


DRAWERS = {
    "project": Drawer("Manifold", 100, _layout),
    "score": Drawer("Manifold", 1, _layout),
    "context": Drawer("Manifold", 1, _layers),
    "anisotropy": Drawer("Metrics Grid", 16, _anisotropy),
    "agreement": Drawer("Metrics Grid", 1, _agreement),
    "stability": Drawer("Metrics Grid", 100, _stability),
    "field": Drawer("Vector Field", 2, _field),
    "swarm": Drawer("Sankey", 2, _sankey),
    "sphere": Drawer("Thought Sphere", 2, _sphere),
    "wander": Drawer("Semantic Axes", 1, partial(_words, "wander")),
    "similarity": Drawer("Semantic Axes", 1, partial(_words, "pair")),
    "analogy": Drawer("Semantic Axes", 1, partial(_words, "analogy")),
    "axes": Drawer("Semantic Axes", 1, partial(_words, "bank")),
    "weat": Drawer("Semantic Axes", 1, _bias),
    "features": Drawer("Features", 1, _features),
    "neuronpedia": Drawer("Features", 1, _features),
    "word2vec_map": Drawer("Word2Vec", 1, _word2vec),
}
