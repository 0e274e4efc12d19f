"""Metrics Grid's view of a sweep's table: each model's curves, with a band over the seeds."""

import plotly.graph_objects as go
import streamlit as st

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces.files import Upload
from ensy_core.sweeps.scores import Series, read_scores
from ensy_core.ui.manifold.panels import METRIC_TITLES
from ensy_core.ui.palette import palette, show, styled
from ensy_core.ui.pickers import choice
from ensy_core.ui.text import literal, plotly_text

_ACROSS, _MOST_MODELS, _MOST_SERIES = 3, 24, 600
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def sweep_panel() -> tuple[str, Table]:
    with st.sidebar:
        file = st.file_uploader("A sweep's table", max_upload_size=settings.upload_megabytes())
        metric = choice(st.selectbox, "Score", METRIC_TITLES, "score")
    if file is None:
        return "Open the CSV that “ensy sweep” wrote, or one exported from this page.", []
    if st.session_state.get("sweep", (None,))[0] != file.file_id:
        st.session_state["sweep"] = file.file_id, read_scores(Upload(file.name, file.getvalue()))
    found: list[Series] = st.session_state["sweep"][1]
    models, titles = ([*dict.fromkeys(getattr(s, name) for s in found)] for name in ("model", "title"))
    if len(models) > _MOST_MODELS or len(found) > _MOST_SERIES:
        raise EnsyError(
            f"This page draws up to {_MOST_MODELS} models and {_MOST_SERIES} curves. Split the table."
        )
    curves = [(series, series.across_runs(metric)) for series in found]
    rows = [row for _, curve in curves for row in curve]
    limits = [min(row["lowest"] for row in rows) - 0.01, max(row["highest"] for row in rows) + 0.01]
    for number, model in enumerate(models):
        if number % _ACROSS == 0:
            places = st.columns(min(_ACROSS, len(models)))
        traces = [t for s, curve in curves if s.model == model for t in _traces(curve, titles.index(s.title))]
        legend = {"orientation": "h", "y": -0.14, "yanchor": "top"}
        figure = styled(go.Figure(traces), xaxis_title="K", yaxis_range=limits, height=560, legend=legend)
        with places[number % _ACROSS]:
            st.markdown(f"**{literal(model)}**")
            show(figure.update_layout(showlegend=True), f"sweep-{number}", f"{metric} by K, for each engine")
    seeds = max(row["runs"] for row in rows)
    bands = f" A line is the mean of up to {seeds} seeds, and its band spans the worst to the best."
    return f"{METRIC_TITLES[metric]} in {file.name}.{bands if seeds > 1 else ''}", rows


def _traces(curve: Table, number: int) -> list[go.Scatter]:
    ks, lowest, mean, highest = ([row[name] for row in curve] for name in ("K", "lowest", "mean", "highest"))
    colours, name = palette()["categories"], plotly_text(curve[0]["engine"])
    line = {"color": colours[number % len(colours)], "dash": _DASHES[number % len(_DASHES)]}
    band = go.Scatter(x=ks + ks[::-1], y=highest + lowest[::-1], mode="none", fill="toself", opacity=0.22)
    band.update(fillcolor=line["color"], hoverinfo="skip", showlegend=False, legendgroup=name)
    return [band, go.Scatter(x=ks, y=mean, name=name, legendgroup=name, line=line)]
