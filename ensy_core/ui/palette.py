"""The palette of palette.json, which the scenes share, and the look of a Plotly figure."""

import json
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

PALETTES = json.loads(Path(__file__).with_suffix(".json").read_bytes())
MONO = "Fira Code, ui-monospace, monospace"
SERIF = "EB Garamond, Georgia, serif"


def palette() -> dict[str, Any]:
    """The colours for the visitor's theme."""
    return PALETTES[st.context.theme.type or "light"]


def styled(figure: go.Figure, **layout: Any) -> go.Figure:
    """Give a figure ENSy's fonts and colours. Draw it with `show`."""
    colours = palette()
    axis = {"gridcolor": colours["line"], "zerolinecolor": colours["faint"], "automargin": True}
    axis["tickfont"] = {"family": MONO, "size": 11, "color": colours["muted"]}
    figure.update_layout(
        template={"layout": {"xaxis": axis, "yaxis": axis}},
        font={"family": SERIF, "size": 15, "color": colours["ink"]},
        colorway=colours["categories"],
        paper_bgcolor=colours["background"],
        plot_bgcolor=colours["background"],
        hoverlabel={
            "font": {"family": MONO, "size": 12, "color": colours["ink"]},
            "bgcolor": colours["panel"],
        },
        margin={"l": 0, "r": 0, "t": 8, "b": 0},
    )
    return figure.update_layout(**layout)


def show(figure: go.Figure, key: str, alt: str) -> None:
    """Draw a figure, with a text alternative. Its toolbar saves a PNG."""
    config = {"displaylogo": False, "toImageButtonOptions": {"filename": key, "scale": 2}}
    st.plotly_chart(figure, key=key, theme=None, config=config, alt=alt)
