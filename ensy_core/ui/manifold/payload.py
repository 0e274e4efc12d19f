"""A projection as the Manifold and inspector scenes take it."""

from typing import Any

import numpy as np
import streamlit as st

from ensy_core.base.arrays import Floats
from ensy_core.geometry.align import fitted, rotation, widest_first
from ensy_core.geometry.engines import ENGINES
from ensy_core.models.vocabulary import SPACE
from ensy_core.spaces.classes import classes_of
from ensy_core.spaces.lexicon import CATEGORIES
from ensy_core.spaces.projection import Projection

RADIUS = 14  # scene units; the camera's presets and speed are set for a cloud of this size
_ENOUGH_SHARED = 20
_WORD_PAGES = ("semantic_axes", "features")


def posed(projection: Projection, anchor: Projection | None) -> Floats:
    """The layout centred, scaled and turned to face as the anchor does.

    One fixed anchor, not the previous picture, makes a morph show only what really moved and lets a link
    restore the view.
    """
    coords = fitted(projection.layout.coords, RADIUS)
    if anchor is None:
        return coords
    target = anchor.layout.coords @ widest_first(anchor.layout.coords)
    if projection.labels == anchor.labels:  # labels may repeat
        return (coords @ rotation(coords, target)).astype(np.float32)
    rows = {label: row for row, label in enumerate(projection.labels)}
    pairs = [(rows.get(SPACE + label, rows.get(label)), row) for row, label in enumerate(anchor.labels)]
    shared = np.array([pair for pair in pairs if pair[0] is not None])
    if len(shared) < min(_ENOUGH_SHARED, len(anchor.labels)):
        return coords
    return (coords @ rotation(coords[shared[:, 0]], target[shared[:, 1]])).astype(np.float32)


def column(projection: Projection) -> dict[str, Any] | None:
    """The classes as their distinct values and each point's index among them."""
    if projection.classes is None:
        return None
    found = classes_of(projection.classes, projection.columns[projection.classes])
    values = (
        [CATEGORIES[value] for value in found.values]
        if set(found.values) <= set(CATEGORIES)
        else found.values
    )
    return {"name": projection.classes, "values": values, "codes": found.codes, "ranges": found.ranges}


def caption(projection: Projection) -> str:
    return f"{projection.origin.name}, {projection.engine_title}, N = {len(projection.labels):,}"


def sentence(projection: Projection) -> str:
    engine = ENGINES.get(projection.layout.engine)
    summary = engine.summary if engine else "was made elsewhere"
    return (
        f"{projection.origin.name}: {len(projection.labels):,} points, from {projection.dimensions} "
        f"dimensions to {2 + int(projection.layout.coords[:, 2].any())}. {projection.engine_title} {summary}."
    )


def scene_data(projection: Projection, positions: Floats) -> dict[str, Any]:
    quality, pages = projection.quality, st.session_state["pages"]
    return {
        "caption": caption(projection),
        "labels": projection.labels,
        "columns": [classes] if (classes := column(projection)) else [],
        "positions": positions,
        "coords": projection.layout.coords,
        "tokenIds": projection.token_ids,
        "ks": quality.ks,
        "curves": {name: list(curve.values()) for name, curve in quality.curves().items()},
        "silhouette": projection.silhouette,
        "kept": quality.kept_counts.astype(np.uint8),
        "balance": quality.balance_counts.astype(np.int8),
        "original": quality.original,
        "layout": quality.layout,
        "elsewhere": {path: pages[path].title for path in _WORD_PAGES if path in pages},
    }
