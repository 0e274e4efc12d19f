"""Plotly figures with their titles, as a page or a standalone file shows them."""

from dataclasses import dataclass, field
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ensy_core.ui.text import literal

_ACROSS = 3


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
class Sheet:
    """A view that is made of charts, as `Scene` is one that the bundle draws."""

    charts: list[Chart]
    view: dict[str, str] = field(default_factory=dict)

    def show(self) -> None:
        for number, chart in enumerate(self.charts):
            if number % _ACROSS == 0:
                places = st.columns(min(_ACROSS, len(self.charts)))
            with places[number % _ACROSS]:
                chart.show()
