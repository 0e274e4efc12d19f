"""The Metrics Grid's controls, cells and details."""

import json

import streamlit as st

from ensy_core.geometry.engines import ENGINES
from ensy_core.models.menu import DEFAULT_MODELS, THESIS_MODELS, host_menu, offered, title_of
from ensy_core.spaces import comparison
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.ui.charts import Chart
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.files.uploads import bring_your_own
from ensy_core.ui.manifold import figures
from ensy_core.ui.manifold.grid_payload import Cells, grid_data
from ensy_core.ui.manifold.payload import caption, posed
from ensy_core.ui.manifold.views import chosen_k
from ensy_core.ui.pickers import own_spaces, source_named, unlink
from ensy_core.ui.scenes import Mounted, scene
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask_all


def models_picker() -> tuple[str, ...]:
    def preset(models: tuple[str, ...]) -> None:
        st.session_state["models"] = [*map(title_of, offered(models))]

    titles = st.multiselect(
        "Models",
        [*map(title_of, offered()), *own_spaces().values()],
        [*map(title_of, offered(DEFAULT_MODELS)[:8])],
        key="models",
        bind="query-params",
        accept_new_options=not host_menu(),
        max_selections=8,
        help=None if host_menu() else "Or type any Hugging Face id.",
    )
    with st.container(horizontal=True):
        st.button("Default", on_click=preset, args=(DEFAULT_MODELS,), width="stretch")
        st.button(
            "Thesis", on_click=preset, args=(THESIS_MODELS,), width="stretch", help="Qwen, Gemma and BERT"
        )
    bring_your_own(lambda title: st.session_state.update(models=[title]), words=True)
    return tuple(dict.fromkeys(map(source_named, titles)))


def engines_picker() -> list[str]:
    """The protocol's engines, then those of the others that are switched on."""
    return [
        name
        for name, engine in ENGINES.items()
        if engine.role == "protocol"
        or st.sidebar.toggle(engine.title, engine.role == "beyond", key=name, bind="query-params")
    ]


def ask_cells(shared: SharedWords, engines: list[str]) -> Cells:
    pairs = [(model, engine) for model in shared.models for engine in engines]
    requests = [
        ProjectRequest(model=model, engine=engine, words=shared.words or "lexicon", without=shared.without)
        for model, engine in pairs
    ]
    return dict(zip(pairs, ask_all(requests, "cells"), strict=True))


def grid_view(cells: Cells, shared: SharedWords, engines: list[str], anchor: Projection | None) -> Mounted:
    view = scene("grid", grid_data(cells, shared, engines, anchor), remember=("k",))
    if cell := view.event.get("cell"):
        st.query_params["cell"] = cell
    return view


def details(cells: Cells, anchor: Projection | None) -> None:
    """The chosen cell, in a dialog."""
    engine, _, model = st.query_params.get("cell", "").partition(":")
    if (model, engine) not in cells or (projection := cells[model, engine].result) is None:
        return

    @st.dialog(literal(caption(projection)), width="large", on_dismiss=lambda: unlink("cell"))
    def dialog() -> None:
        left, right = st.columns(2)
        matrix, n = projection.matrix, len(projection.labels)
        with left:
            alt = "Pairs of words by their rank in model and layout"
            Chart("co-ranking", figures.rank_heatmap(matrix), alt).show()
            st.caption(
                "The co-ranking matrix: pairs of words by their two ranks, against a random layout's count. "
                "A perfect layout is all diagonal. False neighbours lie down the left edge, and missing ones "
                "along the top." + (f" From {matrix.points} of {n:,} words." if matrix.points < n else "")
            )
        with right:
            figure = figures.cloud(projection, posed(projection, anchor), chosen_k(projection))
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
