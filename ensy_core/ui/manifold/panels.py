"""Metrics Grid's other panels: each reads its controls, asks for its results and draws them."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ensy_core.base import settings
from ensy_core.base.spreadsheet import Table
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.sweeps.scores import read_scores
from ensy_core.tasks.projections.agreement import AgreementRequest
from ensy_core.tasks.projections.anisotropy import AnisotropyRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.tasks.projections.stability import SEEDED, StabilityRequest
from ensy_core.tasks.task import R, Task
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.files.reading import read_upload
from ensy_core.ui.holding import Held
from ensy_core.ui.manifold import comparisons
from ensy_core.ui.manifold.comparisons import METRIC_TITLES, Drawn, Found
from ensy_core.ui.pickers import choice, source_title
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask_all, wait_for


def anisotropy_panel(shared: SharedWords) -> str:
    usual = set(shared.models) <= set(DEFAULT_MODELS)
    deep = st.sidebar.toggle("Through the layers", usual, help="Downloads each whole model that is new.")
    tables = _each([AnisotropyRequest(model=model, **_words(shared)) for model in shared.models], "tables")
    stacks = _each([AnisotropyRequest(model=model, layers=True) for model in shared.models if deep], "layers")
    (drawn := comparisons.anisotropy(tables + stacks))[1].show()
    columns: Any = {name: st.column_config.NumberColumn(format="%.3f") for name in ("mean cosine", "centred")}
    shown = [
        {
            "embeddings of": row["model"],
            "mean cosine": row["mean_cosine"],
            "centred": row["mean_cosine_centred"],
            "effective dimension": round(row["effective_dimension"], 1),
            "once centred": round(row["effective_dimension_centred"], 1),
        }
        for row in _rows(tables)
    ]
    st.dataframe(shown, column_config=columns)
    return _offer("anisotropy", drawn, tables + stacks)


def agreement_panel(shared: SharedWords) -> str:
    k = st.sidebar.slider("K", 1, 50, 10, key="neighbours", bind="query-params")
    request = AgreementRequest(models=tuple(shared.models), words=shared.words or "lexicon", k=k)
    found = wait_for(request, "agreement")
    left, right = st.columns([1, 2.4])
    with left:
        (drawn := comparisons.agreement(request, found))[1].charts[0].show()
    with right:
        st.markdown("**The words on which they disagree most, with their nearest neighbours**")
        layout: Any = {name: st.column_config.TextColumn(width=190) for name in found.names}
        layout["overlap"] = st.column_config.NumberColumn(format="%.2f")
        st.dataframe(request.table(found), column_config=layout, height=560, row_height=72)
    return _offer("agreement", drawn, [(request, found)])


def stability_panel(shared: SharedWords) -> str:
    metric = choice(st.sidebar.selectbox, "Score", METRIC_TITLES, "score")
    requests = [StabilityRequest(model=m, engine=e, **_words(shared)) for m in shared.models for e in SEEDED]
    found = _each(requests, "seeds")
    (drawn := comparisons.stability(found, metric))[1].show()
    return _offer("stability", drawn, found)


def sweep_panel() -> str:
    file = st.sidebar.file_uploader("A sweep's table", max_upload_size=settings.upload_megabytes())
    metric = choice(st.sidebar.selectbox, "Score", METRIC_TITLES, "score")
    if file is None:
        return "Open the CSV that “ensy sweep” wrote, or one exported from this page."
    if st.session_state.get("sweep", (None,))[0] != file.file_id:
        st.session_state["sweep"] = file.file_id, Held(read_upload(file, read_scores))
    found = st.session_state["sweep"][1].get()
    sentence, sheet = comparisons.sweep(file.name, found, metric)
    sheet.show()
    numbers = csv_export("sweep", lambda: [row for series in found for row in series.across_runs(metric)])
    export_menu({"These numbers (CSV)": numbers}, sheet, [file.name])
    return sentence


def _offer(name: str, drawn: Drawn, found: Found) -> str:
    sentence, sheet = drawn
    rows = _rows(found)
    export_menu({"These numbers (CSV)": csv_export(name, lambda: rows)}, sheet, [pair[0] for pair in found])
    return sentence


def _words(shared: SharedWords) -> dict[str, Any]:
    return {"words": shared.words or "lexicon", "without": shared.without}


def _each(requests: Sequence[Task[R]], slot: str) -> Found:
    """The results so far with their requests. The sidebar says what is missing."""
    answers = ask_all(requests, slot)
    waiting = [answer.message for answer in answers if answer.pending][:1]
    for message in dict.fromkeys(waiting + [answer.error for answer in answers if answer.error]):
        st.sidebar.info(literal(message))
    return [(answer.request, answer.result) for answer in answers if answer.result]


def _rows(found: Found) -> Table:
    return [
        ({"model": source_title(request.model)} if hasattr(request, "model") else {})
        | request.model_dump(include={"engine", "layers"})
        | row
        for request, result in found
        for row in request.table(result)
    ]


PANELS = {"anisotropy": anisotropy_panel, "agreement": agreement_panel, "stability": stability_panel}
