"""Plotly figures of a projection."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from ensy_core.base.arrays import Floats
from ensy_core.geometry.quality import RankMatrix
from ensy_core.spaces.projection import Projection
from ensy_core.ui.manifold.payload import column
from ensy_core.ui.palette import PALETTES, palette, styled
from ensy_core.ui.payloads import ClassColumn
from ensy_core.ui.text import plotly_text

_SYMBOLS = ("circle", "diamond", "square", "cross")
_DASHES = {"true": "solid", "false": "dash", "missing": "dot"}
_MOST_KEYS = 10


def cloud(
    projection: Projection,
    positions: Floats,
    k: int,
    point: int = -1,
    near: dict[str, list[int]] | None = None,
    layer: str = "category",
) -> go.Figure:
    """The layout in 3D, in plain lists. The first trace holds every point, in order."""
    colours, classes = palette(), column(projection)
    labels = [plotly_text(label) for label in projection.labels]
    codes = classes["codes"].tolist() if classes else [0] * len(labels)
    marker = {"size": 3.5 if len(labels) < 3000 else 1.5, "symbol": [_SYMBOLS[code % 4] for code in codes]}
    tints = _class_colours(classes)
    marker |= _colouring(projection, [tints[code % len(tints)] for code in codes], k, layer) | {
        "opacity": 0.6 if point >= 0 else 0.95
    }
    traces = [
        _trace(positions, mode="markers", marker=marker, text=labels, hoverinfo="text", showlegend=False)
    ]
    for code, value in enumerate(classes["values"][:_MOST_KEYS] if classes and layer == "category" else []):
        key = {"color": tints[code], "symbol": _SYMBOLS[code % 4]}
        traces.append(
            go.Scatter3d(x=[None], y=[None], z=[None], mode="markers", marker=key, name=plotly_text(value))
        )
    for kind, found in (near or {}).items():
        rows = [row for other in found for row in (point, other)]
        line = {"color": colours[kind], "dash": _DASHES[kind], "width": 4}
        traces.append(_trace(positions[rows], name=kind, mode="lines", line=line, hoverinfo="skip"))
    if point >= 0:
        style = {"mode": "markers+text", "marker": {"color": colours["ink"], "size": 6}, "hoverinfo": "skip"}
        traces.append(_trace(positions[[point]], text=[labels[point]], showlegend=False, **style))
    axis = {"gridcolor": colours["line"], "zeroline": False, "showspikes": False, "tickfont": {"size": 10}}
    camera = {"eye": {"x": 0.5, "y": -1.45, "z": 0.95}}
    scene = {"xaxis": axis, "yaxis": axis, "zaxis": axis, "aspectmode": "data", "camera": camera}
    return styled(go.Figure(traces), scene=scene, uirevision="kept", legend={"orientation": "h", "y": 0})


def rank_heatmap(matrix: RankMatrix) -> go.Figure:
    """Each bin as the log of its count over what a random layout would give."""
    colours = palette()
    widths = np.diff(matrix.edges)
    ratio = matrix.counts / (matrix.points * np.outer(widths, widths) / widths.sum())
    scale = [colours["background"], *colours["sequential"]]
    ticks = [2**power for power in range(-1, 7) if 2**power <= ratio.max()]
    heatmap = go.Heatmap(
        x=matrix.edges - 0.5,
        y=matrix.edges - 0.5,
        z=np.log2(np.maximum(ratio, 0.5)),
        customdata=matrix.counts,
        colorscale=scale,
        colorbar={"tickvals": np.log2(ticks), "ticktext": [f"{tick:g}×" for tick in ticks], "thickness": 10},
        hovertemplate="model ~%{y:.0f}, layout ~%{x:.0f}: %{customdata} pairs<extra></extra>",
    )
    square = {"showgrid": False, "constrain": "domain", "zeroline": False}
    return styled(
        go.Figure(heatmap),
        xaxis={"title": "Rank in the layout", **square},
        yaxis={"title": "Rank in the model", "autorange": "reversed", "scaleanchor": "x", **square},
    )


def _trace(positions: Floats, **style: Any) -> go.Scatter3d:
    x, y, z = positions.astype(float).round(3).T.tolist()
    return go.Scatter3d(x=x, y=y, z=z, **style)


def _class_colours(classes: ClassColumn | None) -> list[str]:
    colours = palette()
    if not classes or not (ranges := classes["ranges"]):
        return colours["categories"]
    return [
        *sample_colorscale(colours["sequential"], [(i + 1) / ranges for i in range(ranges)]),
        colours["muted"],
    ]


def _colouring(projection: Projection, by_class: list[str], k: int, layer: str) -> dict[str, Any]:
    colours = palette()
    if layer == "category":
        return {"color": by_class}
    if layer == "kept":
        values, low, scale, title = projection.local("qnx_local", k), 0, colours["sequential"], "Share kept"
    else:
        stops = [(stop + 1) / 2 for stop in PALETTES["thermalStops"]]
        scale = list(zip(stops, colours["diverging"], strict=True))
        values, low, title = projection.local("bnx_local", k), -1, "Local B<sub>NX</sub>"
    bar = {"title": {"text": title}, "thickness": 10, "len": 0.6}
    return {
        "color": [np.nan if value is None else value for value in values],
        "cmin": low,
        "cmax": 1,
        "colorscale": scale,
        "colorbar": bar,
    }
