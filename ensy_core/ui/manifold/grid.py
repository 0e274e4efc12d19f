"""The Metrics Grid's controls, cells and details."""

import json

import streamlit as st

from ensy_core.models.menu import MENU, THESIS_MODELS, offered
from ensy_core.spaces import comparison
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change
from ensy_core.ui.address.view import MOST_MODELS
from ensy_core.ui.charts import Chart
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.manifold import figures
from ensy_core.ui.manifold.grid_payload import Cells, cell_name
from ensy_core.ui.manifold.payload import caption, k_for, posed
from ensy_core.ui.manifold.views import GridView
from ensy_core.ui.own.sources import model_titles, typed_models
from ensy_core.ui.own.uploads import bring_your_own
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask_all


def models_picker(view: GridView) -> None:
    titles = model_titles(tuple(MENU), view.models, own=True)
    controls.choices("models", titles, max_selections=MOST_MODELS, **typed_models())
    with st.container(horizontal=True):
        st.button("Default", on_click=change, kwargs={"models": None}, width="stretch")
        thesis = {"models": offered(THESIS_MODELS)}
        st.button("Thesis", on_click=change, kwargs=thesis, width="stretch", help="Qwen, Gemma and BERT")
    bring_your_own()


def ask_cells(shared: SharedWords, engines: list[str]) -> Cells:
    pairs = [(model, engine) for model in shared.models for engine in engines]
    requests = [
        ProjectRequest(model=model, engine=engine, words=shared.words or "lexicon", without=shared.without)
        for model, engine in pairs
    ]
    return dict(zip(pairs, ask_all(requests, "cells"), strict=True))


def details(view: GridView, cells: Cells, anchor: Projection | None) -> None:
    """The chosen cell, in a dialog."""
    projection = next((cell.result for pair, cell in cells.items() if cell_name(*pair) == view.cell), None)
    if projection is None:
        return

    @st.dialog(literal(caption(projection)), width="large", on_dismiss=lambda: change(cell=None))
    def dialog() -> None:
        left, right = st.columns(2)
        matrix, n = projection.matrix, projection.size
        with left:
            alt = "Pairs of words by their rank in model and layout"
            Chart("co-ranking", figures.rank_heatmap(matrix), alt).show()
            st.caption(
                "The co-ranking matrix: pairs of words by their two ranks, against a random layout's count. "
                "A perfect layout is all diagonal. False neighbours lie down the left edge, and missing ones "
                "along the top." + (f" From {matrix.points} of {n:,} words." if matrix.points < n else "")
            )
        with right:
            figure = figures.cloud(projection, posed(projection, anchor), k_for(projection, view.k))
            Chart("layout", figure, "The layout in 3D").show()
            st.caption("Drag to turn; point at a word to read it.")

    dialog()


def exports(ready: list[Projection]) -> dict[str, Export]:
    return {
        "Scores and manifest (CSV)": csv_export("metrics", lambda: comparison.tidy(ready)),
        "Scores and manifest (JSON)": (
            "metrics.json",
            lambda: json.dumps(comparison.records(ready)).encode(),
        ),
    }
