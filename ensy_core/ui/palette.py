"""The palette of palette.json, which the scenes share, and the look of a Plotly figure."""

import json
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

PALETTES = json.loads(Path(__file__).with_suffix(".json").read_bytes())
MONO = "Fira Code, ENSy Scripts, ui-monospace, monospace"
SERIF = "EB Garamond, ENSy Scripts, Georgia, serif"


def palette() -> dict[str, Any]:
    """The colours for the visitor's theme; in a script, the light ones."""
    return PALETTES[(get_script_run_ctx(suppress_warning=True) and st.context.theme.type) or "light"]


def styled(figure: go.Figure, **layout: Any) -> go.Figure:
    """Give a figure ENSy's fonts and colours. Draw it as a `Chart`."""
    colours = palette()
    axis = {"gridcolor": colours["line"], "zerolinecolor": colours["faint"], "automargin": True}
    axis["tickfont"] = {"family": MONO, "size": 12, "color": colours["muted"]}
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
