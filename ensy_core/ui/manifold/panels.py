"""Metrics Grid's other panels: anisotropy, agreement between models, and stability over seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.anisotropy import Anisotropy
from ensy_core.geometry.engines import ENGINES
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.sidecar.task import R, Task
from ensy_core.sidecar.tasks.agreement import AgreementRequest
from ensy_core.sidecar.tasks.anisotropy import AnisotropyRequest
from ensy_core.sidecar.tasks.shared_words import SharedWords
from ensy_core.sidecar.tasks.stability import SEEDED, StabilityRequest
from ensy_core.ui.palette import palette, show, styled
from ensy_core.ui.pickers import choice, source_title
from ensy_core.ui.text import literal, plotly_text
from ensy_core.ui.waiting import ask_all, wait_for

Drawn = tuple[str, list[tuple[Any, Any]]]  # a panel's sentence, and its requests with their results
METRIC_TITLES = {
    "q_nx": "Q_NX",
    "trustworthiness": "Trustworthiness",
    "continuity": "Continuity",
    "b_nx": "B_NX",
}
_LEGEND = {"orientation": "h", "y": 1.0, "yanchor": "bottom"}


def anisotropy_panel(shared: SharedWords) -> Drawn:
    usual = set(shared.models) <= set(DEFAULT_MODELS)
    deep = st.sidebar.toggle("Through the layers", usual, help="Downloads each whole model that is new.")
    tables = _each([AnisotropyRequest(model=model, **_words(shared)) for model in shared.models], "tables")
    stacks = _each([AnisotropyRequest(model=model, layers=True) for model in shared.models if deep], "layers")
    charts = [("Embeddings: share of each direction", "Direction", tables, "spectrum")]
    if deep:
        charts += [
            ("Layers: mean cosine of two words", "Layer", stacks, "mean_cosine"),
            ("Layers: effective dimension", "Layer", stacks, "effective_dimension"),
        ]
    for place, (title, across, found, measure) in zip(st.columns(len(charts)), charts, strict=True):
        lines = [
            _spread_line(request.model, profile.layers, measure, centred, shared.models.index(request.model))
            for request, profile in found
            for centred in (False, True)
        ]
        axis = {"type": "log", "dtick": 1, "tickformat": ".1%"} if measure == "spectrum" else {}
        with place:
            st.markdown(f"**{title}**")
            show(
                styled(go.Figure(lines), xaxis_title=across, yaxis=axis, height=370, legend=_LEGEND),
                measure,
                title,
            )
    columns: Any = {name: st.column_config.NumberColumn(format="%.3f") for name in ("mean cosine", "centred")}
    shown = [
        {
            "embeddings of": row["model"],
            "mean cosine": row["mean_cosine"],
            "centred": row["mean_cosine_centred"],
        }
        | {"effective dimension": round(row["effective_dimension"], 1)}
        | {"once centred": round(row["effective_dimension_centred"], 1)}
        for row in rows_of(tables)
    ]
    st.dataframe(shown, column_config=columns)
    return (
        "Vectors crowd into a cone, so unrelated words have a cosine above 0. Dashed: what is left once the "
        f"mean is subtracted. Embeddings: N = {shared.count} words; layers: the words of 40 sentences.",
        tables + stacks,
    )


def agreement_panel(shared: SharedWords) -> Drawn:
    k = st.sidebar.slider("K", 1, 50, 10, key="neighbours", bind="query-params")
    request = AgreementRequest(models=tuple(shared.models), words=shared.words or "lexicon", k=k)
    found = wait_for(request, "agreement")
    names, colours = [*map(plotly_text, found.names)], palette()
    scale = [colours["panel"], *colours["sequential"]]
    heatmap = go.Heatmap(z=found.overlap, zmin=0, zmax=1, colorscale=scale, showscale=False, xgap=3, ygap=3)
    heatmap.update(texttemplate="%{z:.0%}", textfont_size=20, hoverinfo="skip")
    axis = {"tickvals": [*range(len(names))], "ticktext": names, "showgrid": False, "zeroline": False}
    left, right = st.columns([1, 2.4])
    with left:
        st.markdown("**Neighbours in common**")
        figure = styled(go.Figure(heatmap), xaxis=axis, yaxis=axis | {"autorange": "reversed"}, height=300)
        show(figure, "overlap", " ".join(request.remarks(found)))
    with right:
        st.markdown("**The words on which they disagree most, with their nearest neighbours**")
        layout: Any = {name: st.column_config.TextColumn(width=190) for name in found.names}
        layout["overlap"] = st.column_config.NumberColumn(format="%.2f")
        st.dataframe(request.table(found), column_config=layout, height=560, row_height=72)
    return (
        f"How many of a word's {found.k} nearest neighbours two models share, before any projection, among "
        f"N = {found.words} words. By chance it would be {found.k / (found.words - 1):.0%}.",
        [(request, found)],
    )


def stability_panel(shared: SharedWords) -> Drawn:
    with st.sidebar:
        metric = choice(st.selectbox, "Score", METRIC_TITLES, "score")
    requests = [StabilityRequest(model=m, engine=e, **_words(shared)) for m in shared.models for e in SEEDED]
    found = _each(requests, "seeds")
    everything = [result.scores[metric] for _, result in found] or [np.zeros(1)]
    limits = [min(map(np.min, everything)) - 0.01, max(map(np.max, everything)) + 0.01]
    for place, model in zip(st.columns(len(shared.models)), shared.models, strict=True):
        bands = [
            _band(request.engine, result.ks, result.scores[metric])
            for request, result in found
            if request.model == model
        ]
        figure = styled(go.Figure(bands), xaxis_title="K", yaxis_range=limits, height=560, legend=_LEGEND)
        with place:
            st.markdown(f"**{literal(source_title(model))}**")
            show(
                figure, f"seeds-{shared.models.index(model)}", f"The range of {metric} over seeds, by engine"
            )
    return (
        f"Each band spans the worst to the best of {requests[0].seeds} other seeds. Where bands overlap, a "
        "difference between engines may be luck. None of these runs is among the protocol's results.",
        found,
    )


def _words(shared: SharedWords) -> dict[str, Any]:
    return {"words": shared.words or "lexicon", "without": shared.without}


def _each(requests: Sequence[Task[R]], slot: str) -> list[tuple[Any, R]]:
    """The results so far with their requests. The sidebar says what is missing."""
    answers = ask_all(requests, slot)
    waiting = [answer.message for answer in answers if answer.pending][:1]
    for message in dict.fromkeys(waiting + [answer.error for answer in answers if answer.error]):
        st.sidebar.info(literal(message))
    return [(answer.request, answer.result) for answer in answers if answer.result]


def rows_of(found: list[tuple[Any, Any]]) -> Table:
    return [
        ({"model": source_title(request.model)} if hasattr(request, "model") else {})
        | request.model_dump(include={"engine", "layers"})
        | row
        for request, result in found
        for row in request.table(result)
    ]


def _spread_line(
    model: str, layers: list[Anisotropy], measure: str, centred: bool, number: int
) -> go.Scatter:
    values = [getattr(layer.centred if centred else layer.raw, measure) for layer in layers]
    return go.Scatter(
        y=values[0] if measure == "spectrum" else values,
        x0=int(measure == "spectrum"),
        name=plotly_text(source_title(model)) + ", centred" * centred,
        legendgroup=model,
        showlegend=not centred,
        mode="lines",
        line={"color": palette()["categories"][number], "dash": "dash" if centred else "solid"},
    )


def _band(engine: str, ks: list[int], scores: np.ndarray) -> go.Scatter:
    return go.Scatter(
        x=ks + ks[::-1],
        y=np.concatenate([scores.max(axis=0), scores.min(axis=0)[::-1]]),
        fill="toself",
        fillpattern_shape=["", "/", "."][SEEDED.index(engine) % 3],
        line={"color": palette()["categories"][SEEDED.index(engine)], "width": 1},
        name=ENGINES[engine].title,
    )


PANELS = {"anisotropy": anisotropy_panel, "agreement": agreement_panel, "stability": stability_panel}
