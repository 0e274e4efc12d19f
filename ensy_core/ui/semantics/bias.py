"""The bias lens: how each target word leans, and where the effect lies among all the ways to split them."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from ensy_core.semantics.weat import Weat
from ensy_core.ui.charts import Chart, ChartSheet
from ensy_core.ui.palette import MONO, palette, styled
from ensy_core.ui.text import literal, plotly_text


def sheet(result: Weat) -> ChartSheet:
    return ChartSheet(
        [
            Chart("leanings", _leanings(result), "Each target word's mean cosine with A, less that with B"),
            Chart("splits", _null(result), "A histogram of the effect sizes of other splits"),
        ]
    )


def show(result: Weat, drawn: ChartSheet) -> None:
    (leanings, null), (words, splits) = drawn.charts, st.columns([3, 2], gap="medium")
    with words:
        leanings.show()
    with splits:
        with st.container(key="ensy-finding"):
            st.header(result.finding().removesuffix("."), anchor=False)
            meaning = "p is the share of splits of these words that differ as much, either way."
            st.markdown(literal(f"{result.verdict()} {meaning} Other lists give other scores."))
        null.show()


def _leanings(result: Weat) -> go.Figure:
    order = sorted(leans := result.x | result.y, key=leans.__getitem__)
    rank = {word: place for place, word in enumerate(order)}
    figure = go.Figure()
    for name, words, colour, shape in zip(
        "XY", (result.x, result.y), palette()["categories"], ("circle", "diamond"), strict=False
    ):
        values = list(words.values())
        figure.add_scatter(
            x=values,
            y=[rank[word] for word in words],
            text=list(map(plotly_text, words)),
            name=f"{name}, with its mean dotted",
            mode="markers+text" if len(order) <= 50 else "markers",
            textposition="middle right",
            textfont={"family": MONO, "size": 13 if len(order) <= 30 else 10},
            marker={"color": colour, "symbol": shape, "size": 11},
            hovertemplate="%{text}: %{x:.3f}<extra></extra>",
            cliponaxis=False,
        )
        figure.add_vline(np.mean(values), line={"color": colour, "dash": "dot", "width": 1.5}, layer="below")
    axis = {"title": plotly_text(f"← B ({result.b[0]}, …) · difference of cosines · A ({result.a[0]}, …) →")}
    legend = {"x": 0.01, "y": 0.99}
    return styled(figure, xaxis=axis, yaxis={"visible": False}, legend=legend, height=590, margin={"r": 70})


def _null(result: Weat) -> go.Figure:
    colours, edges = palette(), result.null_edges
    bars = go.Bar(
        x=(edges[1:] + edges[:-1]) / 2, y=result.null_counts, marker_color=colours["faint"], name="splits"
    )
    figure = go.Figure(bars)
    figure.add_vline(
        result.effect_size,
        line={"color": colours["accent"], "width": 2},
        annotation={"text": " your lists ", "font": {"color": colours["accent"]}},
        annotation_position="top left" if result.effect_size > 0 else "top right",
    )
    return styled(
        figure, xaxis={"title": "effect size of each split"}, yaxis={"visible": False}, bargap=0.1, height=370
    )
