"""Plotly figures with their titles, as a page or a standalone file shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from ensy_core.ui.palette import MONO, palette, styled
from ensy_core.ui.text import literal, plotly_text

_ACROSS = 3
_LONGEST_TICK = 40  # characters


@dataclass(frozen=True)
class Chart:
    key: str  # also the name of the PNG that its toolbar saves
    figure: go.Figure
    alt: str
    title: str = ""

    @property
    def config(self) -> dict[str, Any]:
        saved = {"filename": self.key, "scale": 2}
        return {"displaylogo": False, "responsive": True, "toImageButtonOptions": saved}

    def show(self) -> None:
        if self.title:
            st.markdown(f"**{literal(self.title)}**")
        st.plotly_chart(self.figure, key=self.key, theme=None, config=self.config, alt=self.alt)


@dataclass(frozen=True)
class ChartSheet:
    """A view that is made of charts, as `Scene` is one that the bundle draws."""

    charts: list[Chart]
    view: dict[str, str] = field(default_factory=dict)

    def show(self) -> None:
        for number, chart in enumerate(self.charts):
            if number % _ACROSS == 0:
                places = st.columns(min(_ACROSS, len(self.charts)))
            with places[number % _ACROSS]:
                chart.show()


def shaded_grid(
    rows: Iterable[str],
    columns: Iterable[str],
    values: Iterable[float],
    labels: list[list[str]] | None,
    limits: tuple[float, float],
    text_size: int = 13,
) -> go.Figure:
    """Each cell's row, column, value and lines of text. It is made of bars: Plotly's heatmap is an image."""
    (y, down), (x, across), colours = _places(rows), _places(columns), palette()
    scale = {"colorscale": [colours["panel"], *colours["sequential"]], "cmin": limits[0], "cmax": limits[1]}
    cells = go.Bar(
        orientation="h",
        y=y,
        base=x - 0.5,
        x=np.ones(len(x)),
        width=1,
        marker={
            "color": [*values],
            **scale,
            "showscale": not labels,
            "line": {"color": colours["background"], "width": 3},
        },
        text=["<br>".join(map(plotly_text, lines)) for lines in labels or []],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"family": MONO, "size": text_size},
        hovertemplate="%{marker.color:.4g}<extra></extra>",
    )
    height = int(np.clip(110 + 70 * len(down["tickvals"]), 300, 1200))
    return styled(go.Figure(cells), xaxis=across, yaxis=down | {"range": down["range"][::-1]}, height=height)


def _places(names: Iterable[str]) -> tuple[np.ndarray, dict[str, Any]]:
    """Each name's place on an axis of the distinct ones, and that axis."""
    places: dict[str, int] = {}
    found = np.array([places.setdefault(name, len(places)) for name in names])
    ticks = [
        plotly_text(name if len(name) <= _LONGEST_TICK else f"…{name[1 - _LONGEST_TICK :]}")
        for name in places
    ]
    axis = {"tickvals": [*places.values()], "ticktext": ticks, "range": [-0.5, len(places) - 0.5]}
    return found, axis | {"showgrid": False, "zeroline": False, "title_standoff": 16}
