"""For each kind of thing that `ensy.figure` takes, its page's title and its picture."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.stages import last
from ensy_core.files.in_memory import is_frame
from ensy_core.files.vectors import as_space
from ensy_core.generation.field import Field
from ensy_core.generation.sphere import Sphere
from ensy_core.generation.surprisal import Surprisal
from ensy_core.generation.swarm import Swarm
from ensy_core.geometry.anisotropy import Anisotropy
from ensy_core.geometry.layout import Layout
from ensy_core.geometry.quality import Quality
from ensy_core.geometry.vectors import as_matrix
from ensy_core.layers.attention import Attention
from ensy_core.layers.lens import Lens
from ensy_core.layers.omissions import Omissions
from ensy_core.layers.trace import Trace
from ensy_core.notebook.tables import coordinates
from ensy_core.semantics.bundles import Features
from ensy_core.semantics.similarity import Neighbors
from ensy_core.semantics.weat import Weat
from ensy_core.spaces.agreement import Agreement
from ensy_core.spaces.context import Spaces, lay_out_layers
from ensy_core.spaces.projection import score
from ensy_core.spaces.space import Space, project
from ensy_core.tasks.task import Task
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.training.atlas import chart
from ensy_core.training.report import Run
from ensy_core.ui.fetching import InScript
from ensy_core.ui.generation.pictures import readings_picture
from ensy_core.ui.layers.pictures import lenses_picture, traced_picture, weights_picture
from ensy_core.ui.manifold import comparisons
from ensy_core.ui.manifold.pictures import layers_picture, layout_picture
from ensy_core.ui.picture import Picture
from ensy_core.ui.semantics.pictures import bias_picture, features_picture
from ensy_core.ui.standalone import passages, small_charts, sweep_tables
from ensy_core.ui.standalone.drawers import DRAWERS, Drawn, Values, draw_requests
from ensy_core.ui.training.pictures import Shown, run_picture

_ENGINE = "faithful"  # for vectors that come with no layout


def picture_of(subjects: tuple[Any, ...], fetch: InScript, view: Values) -> tuple[str, Drawn]:
    match subjects:
        case [Task(), *_]:
            return draw_requests(subjects, fetch, view)
        case [Field(), *_]:
            return "Vector Field", passages.fields(subjects)
        case [Swarm(), *_]:
            return "Sankey", passages.swarms(subjects)
        case [Sphere(), *_]:
            return "Thought Sphere", passages.spheres(subjects)
        case [Surprisal()] | [Surprisal(), Surprisal()]:
            return "Surprisal", readings_picture([*subjects])
        case [Lens()] | [Lens(), Lens()]:
            return "Layers", lenses_picture(subjects)
        case [Attention()] | [Attention(), Attention()]:
            return "Layers", weights_picture(subjects, view.get("head", ""))
        case [Trace() | Omissions() as found]:
            return "Layers", traced_picture(found)
        case [Result(source=Task()), *_] if all(map(_has_page, subjects)):
            known = [(result.source, result) for result in subjects]
            return draw_requests([request for request, _ in known], replace(fetch, known=known), view)
        case [table] if isinstance(table, str | Path) or (is_frame(table) and sweep_tables.is_sweep(table)):
            return "Sweep", sweep_tables.picture(table, view)
        case [Layout(source=Space() as space) as layout]:
            return "Manifold", _manifold(space, layout, fetch)
        case [data, *coords] if len(coords) <= 1 and _holds_vectors(data):
            space = as_space(data)
            layout = (
                _layout(coords[0])
                if coords
                else project(space, _ENGINE, flat=space.row_table.holds_prose, progress=fetch.progress)
            )
            return "Manifold", _manifold(space, layout, fetch)
        case [result]:
            return _single(result, fetch, view)
    raise EnsyError(
        "A figure takes one result, two of a prompt, vectors and a layout, or requests of one task."
    )


def _single(result: Any, fetch: InScript, view: Values) -> tuple[str, Drawn]:
    match result:
        case Spaces():
            return "Manifold", layers_picture(None, last(lay_out_layers(result, _ENGINE, {}, fetch.progress)))
        case Weat():
            return "Semantic Axes", bias_picture(result)
        case Features():
            return "Features", features_picture(None, result.source)
        case Run():
            return "Word2Vec", _word2vec(result, fetch, view)
        case Agreement():
            return "Metrics Grid", Picture(*comparisons.agreement(result), [])
        case Anisotropy():
            return "Anisotropy", small_charts.spectrum(result)
        case Quality():
            return "Co-ranking", small_charts.curves(result)
        case Neighbors():
            return "Neighbours", small_charts.bars(result)
    remedy = "Pass its space before it" if isinstance(result, Layout) else "Its to_pandas() has the numbers"
    raise EnsyError(f"A {type(result).__name__} alone has no picture. {remedy}.")


def _has_page(result: Any) -> bool:
    return isinstance(result, Result) and isinstance(result.source, Task) and result.source.name() in DRAWERS


def _holds_vectors(data: Any) -> bool:
    return isinstance(data, Space) or not isinstance(data, Result | str | Path)


def _layout(given: Any) -> Layout:
    if isinstance(given, Layout):
        return given
    if (coords := as_matrix(coordinates(given), "coordinates")).shape[1] not in (2, 3):
        raise EnsyError(f"A layout has 2 or 3 numbers a row; got {coords.shape[1]}.")
    return Layout(np.pad(coords, ((0, 0), (0, 3 - coords.shape[1]))), "Your layout", {}, False, [])


def _manifold(space: Space, layout: Layout, fetch: InScript) -> Drawn:
    return layout_picture(None, score(space, layout, progress=fetch.progress), None)


def _word2vec(run: Run, fetch: InScript, view: Values) -> Drawn:
    checkpoints: dict[int, Space] = dict(enumerate(run.checkpoints))
    atlas = last(chart(checkpoints, "nouns", "tsne", fetch.progress))

    def answer(request: Any, progress: Progress) -> Any:
        return request.answer(checkpoints)

    shown = Shown({}, MapRequest(), run.report, atlas, training=False)
    return run_picture(shown, view, lambda questions: [*map(replace(fetch, run=answer).answer, questions)])
