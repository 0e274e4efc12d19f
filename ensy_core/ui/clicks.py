"""Clicks on a Plotly 3D figure, which Streamlit's own chart does not deliver."""

import plotly.graph_objects as go
import streamlit as st


def clickable(figure: go.Figure, key: str, height: int) -> tuple[int, int] | None:
    """Draw the figure, and return the trace and point of a new click.

    The figure must hold plain lists: the component's plotly.js draws nothing for NumPy arrays.
    """
    from streamlit_plotly_events import plotly_events

    points = plotly_events(figure.update_layout(height=height), override_height=height, key=key)
    click = (points[0]["curveNumber"], points[0]["pointNumber"]) if points else None
    handled, st.session_state[f"{key}:handled"] = st.session_state.get(f"{key}:handled"), click
    return None if click == handled else click
