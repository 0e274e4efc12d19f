"""Charts of the small results that have no page of their own."""

import plotly.graph_objects as go

from ensy_core.geometry.anisotropy import Anisotropy
from ensy_core.geometry.quality import Quality
from ensy_core.semantics.similarity import Neighbors
from ensy_core.ui.charts import Chart, ChartSheet
from ensy_core.ui.manifold.comparisons import DASHES, LEGEND, METRIC_TITLES
from ensy_core.ui.palette import styled
from ensy_core.ui.picture import Picture
from ensy_core.ui.text import plotly_text

_HEIGHT = 520


def curves(quality: Quality) -> Picture[ChartSheet]:
    lines = [
        go.Scatter(x=list(curve), y=list(curve.values()), name=METRIC_TITLES[name], line_dash=dash)
        for (name, curve), dash in zip(quality.curves().items(), DASHES, strict=False)
    ]
    scored = f"{len(quality.original.indices):,} of {quality.n:,} points"
    return _picture(
        f"How well the layout keeps the K nearest neighbours of {scored}.", lines, xaxis_title="K"
    )


def spectrum(found: Anisotropy) -> Picture[ChartSheet]:
    lines = [
        go.Scatter(y=spread.spectrum, x0=1, name=name, mode="lines", line_dash=dash)
        for name, spread, dash in (("As they are", found.raw, "solid"), ("Centred", found.centred, "dash"))
    ]
    sentence = (
        f"Each leading direction's share of {found.points:,} vectors. Two of them have a mean cosine of "
        f"{found.raw.mean_cosine:.2f}, and {found.centred.mean_cosine:.2f} once centred."
    )
    return _picture(
        sentence, lines, xaxis_title="Direction", yaxis={"type": "log", "dtick": 1, "tickformat": ".1%"}
    )


def bars(found: Neighbors) -> Picture[ChartSheet]:
    rows = list(range(len(found)))
    bar = go.Bar(x=[cosine for _, cosine in found], y=rows, orientation="h", texttemplate="%{x:.3f}")
    words = {"tickvals": rows, "ticktext": [plotly_text(word) for word, _ in found], "autorange": "reversed"}
    sentence = f"The {len(found)} words nearest to {found.query}."
    sentence = " ".join([sentence, *found.notes])
    return _picture(sentence, [bar], xaxis_title="Cosine", yaxis=words | {"showgrid": False})


def _picture(sentence: str, traces: list[go.Scatter] | list[go.Bar], **layout: object) -> Picture[ChartSheet]:
    figure = styled(go.Figure(traces), height=_HEIGHT, legend=LEGEND, **layout)
    return Picture(sentence, ChartSheet([Chart("figure", figure, sentence)]), [])
