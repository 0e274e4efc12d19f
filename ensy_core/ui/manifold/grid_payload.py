"""Projections of several models by several engines, as the grid scene takes them."""

from typing import Any

from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces import comparison
from ensy_core.spaces.projection import LARGE, MOST_K, Projection
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.ui.manifold.payload import column, posed
from ensy_core.ui.pickers import source_title
from ensy_core.ui.waiting import Answer

Cells = dict[tuple[str, str], Answer[Projection]]  # by model and engine

ANCHOR = ProjectRequest()  # every preview is turned to face as the opening picture does


def sentence(shared: SharedWords) -> str:
    return (
        f"How well each projection keeps each model's neighbours, on the N = {shared.count} words "
        "that all these models hold as one token."
    )


def finished(cells: Cells) -> list[Projection]:
    return [cell.result for cell in cells.values() if cell.result and not cell.pending]


def grid_data(
    cells: Cells, shared: SharedWords, engines: list[str], anchor: Projection | None
) -> dict[str, Any]:
    ready = finished(cells)
    ks = ready[0].quality.ks if ready else tuple(range(1, MOST_K + 1))
    reach = max((abs(value) for result in ready for value in result.quality.b_nx.values()), default=0.05)
    return {
        "ks": ks,
        "engines": [{"title": ENGINES[e].title, "apart": ENGINES[e].role != "protocol"} for e in engines],
        "models": [_model(model, cells, shared) for model in (*shared.models, *shared.failures)],
        "cells": [
            {"model": model, "engine": engine, "message": cell.message}
            | {
                "result": _cell(cell.result, model, ready, shared, anchor)
                if cell.result in ready and cell.result
                else None
            }
            for (model, engine), cell in cells.items()
        ],
        "scales": {"upper": [0, 1], "b_nx": [-reach, reach]},
        "verdicts": [comparison.verdict(ready, k) for k in ks],
    }


def _model(model: str, cells: Cells, shared: SharedWords) -> dict[str, Any]:
    known = [cell.result for (name, _), cell in cells.items() if name == model and cell.result]
    about = (
        f"{known[0].origin.architecture or known[0].origin.format or 'Vectors'}, d = {known[0].dimensions}"
        if known
        else ""
    )
    return {
        "name": model,
        "title": source_title(model),
        "about": about,
        "failure": shared.failures.get(model),
    }


def _cell(
    result: Projection, model: str, ready: list[Projection], shared: SharedWords, anchor: Projection | None
) -> dict[str, Any]:
    link = {"model": source_title(model), "engine": ENGINES[result.layout.engine].title}
    return {
        "positions": posed(result, anchor)[:: 1 + len(result.labels) // LARGE],
        "codes": (classes := column(result)) and classes["codes"][:: 1 + len(result.labels) // LARGE],
        "curves": {name: list(curve.values()) for name, curve in result.quality.curves().items()},
        "silhouette": result.silhouette,
        "best": comparison.best_marks(result, ready),
        "link": link | ({"among": shared.models} if shared.without or shared.words else {}),
    }
