"""Metrics Grid's other panels: each reads its controls, asks for its results and draws them."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.sweeps.scores import read_scores
from ensy_core.tasks.projections.agreement import AgreementRequest
from ensy_core.tasks.projections.anisotropy import AnisotropyRequest
from ensy_core.tasks.projections.layer_agreement import LayerAgreementRequest
from ensy_core.tasks.projections.shared_words import SharedWords
from ensy_core.tasks.projections.stability import SEEDED, StabilityRequest
from ensy_core.tasks.task import Task
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.manifold import comparisons
from ensy_core.ui.manifold.comparisons import Drawn, Found
from ensy_core.ui.manifold.views import GridView
from ensy_core.ui.own import things
from ensy_core.ui.own.reading import read_upload, taken_files
from ensy_core.ui.own.sources import source_title
from ensy_core.ui.picture import Picture
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask_all, hold_exports, wait_for


def anisotropy_panel(view: GridView, shared: SharedWords) -> str:
    with st.sidebar:
        controls.switch("deep", help="Downloads each whole model that is new.")
    tables = _each([AnisotropyRequest(model=model, **_words(shared)) for model in shared.models], "tables")
    stacks = _each(
        [AnisotropyRequest(model=model, layers=True) for model in shared.models if view.deep], "layers"
    )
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


def agreement_panel(view: GridView, shared: SharedWords) -> str:
    with st.sidebar:
        controls.slider("neighbours")
        controls.switch("by_layer", help="A fine-tune hardly moves the embeddings, and changes the layers.")
        if view.by_layer:
            controls.text(
                "sentences", st.text_area, height=110, placeholder="One a line; else 40 everyday ones"
            )
    if view.by_layer:
        return _layers_panel(view, shared)
    request = AgreementRequest(
        models=tuple(shared.models), words=shared.words or "lexicon", k=view.neighbours
    )
    found = wait_for(request, "agreement")
    left, right = st.columns([1, 2.4])
    with left:
        (drawn := comparisons.agreement(found))[1].charts[0].show()
    with right:
        st.markdown(f"**The {found.noun}s on which they disagree most, with their nearest neighbours**")
        layout: Any = {
            name: st.column_config.TextColumn(width=330 if found.prose else 190) for name in found.names
        }
        layout["overlap"] = st.column_config.NumberColumn(format="%.2f")
        st.dataframe(request.table(found), column_config=layout, height=560, row_height=72)
    return _offer("agreement", drawn, [(request, found)])


def _layers_panel(view: GridView, shared: SharedWords) -> str:
    if len(shared.models) < 2:
        raise EnsyError("Agreement is between models: choose two or more.")
    sentences = tuple(filter(None, map(str.strip, view.sentences.splitlines())))
    request = LayerAgreementRequest(models=tuple(shared.models), sentences=sentences, k=view.neighbours)
    found = wait_for(request, "layers")
    (drawn := comparisons.layer_agreement(found))[1].show()
    return _offer("layer-agreement", drawn, [(request, found)])


def stability_panel(view: GridView, shared: SharedWords) -> str:
    with st.sidebar:
        controls.choice("score")
    requests = [StabilityRequest(model=m, engine=e, **_words(shared)) for m in shared.models for e in SEEDED]
    found = _each(requests, "seeds")
    (drawn := comparisons.stability(found, view.score))[1].show()
    return _offer("stability", drawn, found)


def sweep_panel(view: GridView) -> str:
    with st.sidebar:
        with taken_files("table", "A sweep's table", max_upload_size=settings.upload_megabytes()) as files:
            for file in files:
                read_upload(file, read_scores)
                change(table=things.keep_file("table", file.name, file.getvalue()))
        controls.choice("score")
    if not view.table:
        return "Open the CSV that “ensy sweep” wrote, or one exported from this page."
    found, (name,) = (
        things.read_file(view.table, "table", read_scores),
        things.item_at(view.table, "table").files,
    )
    sentence, sheet = comparisons.sweep(name, found, view.score)
    sheet.show()
    numbers = csv_export("sweep", lambda: [row for series in found for row in series.across_runs(view.score)])
    export_menu({"These numbers (CSV)": numbers}, Picture(sentence, sheet, [name]))
    return sentence


def _offer(name: str, drawn: Drawn, found: Found) -> str:
    sentence, sheet = drawn
    rows = _rows(found)
    export_menu(
        {"These numbers (CSV)": csv_export(name, lambda: rows)},
        Picture(sentence, sheet, [pair[0] for pair in found]),
    )
    return sentence


def _words(shared: SharedWords) -> dict[str, Any]:
    return {"words": shared.words or "lexicon", "without": shared.without}


def _each[R: Result](requests: Sequence[Task[R]], slot: str) -> Found:
    """The results so far with their requests. The sidebar says what is missing."""
    answers = ask_all(requests, slot)
    if any(answer.pending for answer in answers):
        hold_exports()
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
