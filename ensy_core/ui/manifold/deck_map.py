"""A 2D layout as a pydeck map, with no tiles."""

from textwrap import shorten
from typing import Any

import numpy as np
import pydeck
import streamlit as st

from ensy_core.base.arrays import Floats
from ensy_core.spaces.projection import Projection
from ensy_core.ui.clicks import once
from ensy_core.ui.manifold.payload import column
from ensy_core.ui.palette import MONO, SERIF, palette

HEIGHT = 640  # pixels
_MOST_POINTS = 60_000  # pydeck sends points as JSON
_ROOM = np.array([720, 0.88 * HEIGHT])  # pixels that the map fills when it opens
_MOST_LABELS = 3_000  # tried


def deck_map(projection: Projection, positions: Floats, point: int, near: dict[str, list[int]]) -> int:
    """Draw the map, with lines from `point` to its neighbours. Returns the point just clicked, or -1."""
    colours, classes = palette(), column(projection)
    tints = [_rgb(colour) for colour in colours["categories"]]
    codes = classes["codes"] if classes else projection.topics[0].of_row if projection.topics else None
    low, high = np.quantile(positions[:, :2], [0.002, 0.998], axis=0)
    pixels = (positions[:, :2] - (low + high) / 2) * (_ROOM / np.maximum(high - low, 1e-9)).min()
    xy, labels = (
        pixels.astype(float).round(1).tolist(),
        [shorten(label, 60, placeholder="…") if len(label) > 60 else label for label in projection.labels],
    )
    shown = range(min(len(labels), _MOST_POINTS))
    rows = [
        {"p": xy[i], "t": labels[i], "c": 0 if codes is None else int(codes[i]) % 10, "i": i} for i in shown
    ]
    radius = float(np.clip(28 / len(labels) ** 0.3, 1.2, 4.5))
    layers = [
        _layer("ScatterplotLayer", f"points-{code}", [row for row in rows if row["c"] == code], pickable=True)
        for code in sorted({row["c"] for row in rows})
    ]
    for layer in layers:
        tint = [*tints[int(layer.id.split("-")[1])], 110 if point >= 0 else 200]
        vars(layer).update(get_fill_color=tint, get_radius=radius, radius_units="pixels")
    links = [{"p": xy[point], "q": xy[i], "c": _rgb(colours[kind])} for kind in near for i in near[kind]]
    layers.append(
        _layer("LineLayer", "links", links, get_source_position="p", get_target_position="q", get_color="c")
    )
    names = [
        (topic.name, topic.centre, "muted", 19) for level in projection.topics[:1] for topic in level.topics
    ]
    wanted = [(labels[point], point, "ink", 16)] if point >= 0 else []
    wanted += [(labels[i], i, kind, 12) for kind in near for i in near[kind]] + names
    wanted += [(labels[i], i, "ink", 12) for i in shown[: 0 if names else _MOST_LABELS]]
    layers += _text_layers(_apart([(text, xy[i], colours[colour], size) for text, i, colour, size in wanted]))
    deck = pydeck.Deck(
        layers,
        views=[pydeck.View("OrthographicView", controller=True, flip_y=False)],
        initial_view_state=pydeck.ViewState(target=[0, 0, 0], zoom=0),
        map_provider=None,
        map_style=None,
        tooltip={"text": "{t}"},
    )
    picked = st.pydeck_chart(deck, height=HEIGHT, on_select="rerun", key="flat-map").selection["objects"]
    if len(shown) < len(labels):
        st.caption(f"The first {len(shown):,} of {len(labels):,} points. The flat map draws them all.")
    click = once(next((found[0]["i"] for found in picked.values() if found), None), "flat-map")
    return -1 if click is None else click


def _layer(kind: str, name: str, rows: list[dict[str, Any]], **options: Any) -> pydeck.Layer:
    return pydeck.Layer(kind, rows, id=name, get_position="p", **options)


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def _apart(labels: list[tuple[str, list[float], str, int]]) -> list[dict[str, Any]]:
    """Those that do not overlap an earlier one when the map opens. Zooming in only moves them apart."""
    kept, boxes = [], np.empty((0, 4))
    for text, (x, y), colour, size in labels:
        box = np.array([x, y + size, 0.31 * size * len(text) + 3, 0.6 * size])
        if not (np.abs(boxes[:, :2] - box[:2]) < boxes[:, 2:] + box[2:]).all(axis=1).any():
            boxes = np.vstack([boxes, box])
            kept.append({"t": text, "p": [x, y], "c": _rgb(colour), "s": size, "o": [0, -size]})
    return kept


def _text_layers(labels: list[dict[str, Any]]) -> list[pydeck.Layer]:
    style = {"get_text": "t", "get_color": "c", "get_size": "s", "get_pixel_offset": "o", "background": True}
    halo = [*_rgb(palette()["background"]), 190]
    return [
        _layer(
            "TextLayer",
            f"labels-{large}",
            [label for label in labels if (label["s"] > 16) == large],
            font_family=pydeck.types.String(font),
            character_set=pydeck.types.String("auto"),
            get_background_color=halo,
            **style,
        )
        for large, font in ((False, MONO), (True, SERIF))
        if any((label["s"] > 16) == large for label in labels)
    ]
