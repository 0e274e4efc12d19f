"""Clicks on Plotly's and pydeck's pictures."""

import plotly.graph_objects as go
import streamlit as st


def once[T](click: T | None, key: str) -> T | None:
    """These components report their last click in every run. This gives it in the first only."""
    handled, st.session_state[f"{key}:handled"] = st.session_state.get(f"{key}:handled"), click
    return None if click == handled else click


def clickable(figure: go.Figure, key: str, height: int) -> tuple[int, int] | None:
    """Draw a 3D figure, and return the trace and point of a new click, which Streamlit's chart cannot.

    The figure must hold plain lists: the component's plotly.js draws nothing for NumPy arrays.
    """
    from streamlit_plotly_events import plotly_events

    points = plotly_events(figure.update_layout(height=height), override_height=height, key=key)
    return once((points[0]["curveNumber"], points[0]["pointNumber"]) if points else None, key)
