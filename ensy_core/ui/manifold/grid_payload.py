"""Projections of several models by several engines, as the grid scene takes them."""

from ensy_core.files import WordList
from ensy_core.files.sources import TextSource
from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces import comparison
from ensy_core.spaces.projection import LARGE, MOST_K, Projection
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.ui.address.view import Query
from ensy_core.ui.manifold.payload import column, posed
from ensy_core.ui.own.sources import entry_of, source_title
from ensy_core.ui.payloads import CellResult, GridData, GridModel
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene
from ensy_core.ui.waiting import Answer

Cells = dict[tuple[str, str], Answer[Projection]]  # by model and engine

ANCHOR = ProjectRequest()  # every preview is turned to face as the opening picture does


def grid_picture(
    cells: Cells, shared: SharedWords, engines: list[str], anchor: Projection | None, query: Query
) -> Picture[Scene]:
    """Each cell links to Manifold, with the word list of the grid's own address, `query`."""
    link: Query = {name: query[name] for name in ("list", "only", "texts") if name in query}
    link |= {"draw": ["flight"]} if isinstance(shared.words, TextSource) else {}  # the cells are in 3D
    link |= (
        {"among": [*map(entry_of, shared.models)]}
        if shared.without or isinstance(shared.words, WordList)
        else {}
    )
    scene = Scene("grid", _data(cells, shared, engines, anchor, link))
    return Picture(_sentence(shared), scene, [cell.request for cell in cells.values()])


def cell_name(model: str, engine: str) -> str:
    """What an address calls it."""
    return f"{engine}:{entry_of(model)}"


def _sentence(shared: SharedWords) -> str:
    if isinstance(shared.words, TextSource):
        return (
            f"How well each projection keeps each encoder's neighbours, on the same {shared.count:,} texts."
        )
    return (
        f"How well each projection keeps each model's neighbours, on the N = {shared.count} words "
        "that all these models hold as one token."
    )


def finished(cells: Cells) -> list[Projection]:
    return [cell.result for cell in cells.values() if cell.result and not cell.pending]


def _data(
    cells: Cells, shared: SharedWords, engines: list[str], anchor: Projection | None, link: Query
) -> GridData:
    ready = finished(cells)
    ks = ready[0].quality.ks if ready else tuple(range(1, MOST_K + 1))
    reach = max((abs(value) for result in ready for value in result.quality.b_nx.values()), default=0.05)
    return {
        "ks": ks,
        "engines": [{"title": ENGINES[e].title, "apart": ENGINES[e].role != "protocol"} for e in engines],
        "models": [_model(model, cells, shared) for model in (*shared.models, *shared.failures)],
        "cells": [
            {
                "name": cell_name(model, engine),
                "model": entry_of(model),
                "engine": engine,
                "message": cell.message,
                "result": _cell(cell.result, ready, anchor) if cell.result and not cell.pending else None,
            }
            for (model, engine), cell in cells.items()
        ],
        "link": link,
        "scales": {"upper": [0, 1], "b_nx": [-reach, reach]},
        "verdicts": [comparison.verdict(ready, k) for k in ks],
    }


def _model(model: str, cells: Cells, shared: SharedWords) -> GridModel:
    known = [cell.result for (name, _), cell in cells.items() if name == model and cell.result]
    about = (
        f"{known[0].origin.architecture or known[0].origin.format or 'Vectors'}, d = {known[0].dimensions}"
        if known
        else ""
    )
    return {
        "name": entry_of(model),
        "title": source_title(model),
        "about": about,
        "failure": shared.failures.get(model),
    }


def _cell(result: Projection, ready: list[Projection], anchor: Projection | None) -> CellResult:
    return {
        "positions": posed(result, anchor)[:: 1 + result.size // LARGE],
        "codes": classes["codes"][:: 1 + result.size // LARGE] if (classes := column(result)) else None,
        "curves": {name: list(curve.values()) for name, curve in result.quality.curves().items()},
        "silhouette": result.silhouette,
        "best": comparison.best_marks(result, ready),
    }
