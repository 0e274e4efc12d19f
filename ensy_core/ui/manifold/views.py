"""The two ways of drawing a projection, and its downloads."""

import streamlit as st

from ensy_core.base.arrays import Floats
from ensy_core.sidecar.tasks.project import TABLE_K, ProjectRequest
from ensy_core.spaces.projection import Projection
from ensy_core.ui.clicks import clickable
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.manifold.figures import cloud
from ensy_core.ui.manifold.payload import scene_data
from ensy_core.ui.pickers import choice
from ensy_core.ui.scenes import Mounted, scene

_REMEMBERED = ("word", "k", "layer", "probe", "camera", "lens", "fov", "mouse", "octant", "show")
_LAYERS = {"category": "Category", "thermal": "Thermal", "kept": "Kept"}


def chosen_k(projection: Projection) -> int:
    """The K that the scene last reported."""
    text = st.query_params.get("k", "")
    return max(1, min(int(text) if text.isdecimal() else TABLE_K, projection.quality.ks[-1]))


def flight_view(projection: Projection, positions: Floats) -> Mounted:
    return scene("manifold", scene_data(projection, positions), remember=_REMEMBERED)


def plotly_view(projection: Projection, positions: Floats) -> None:
    word = st.query_params.get("word")
    point = projection.labels.index(word) if word in projection.labels else -1
    picture, side = st.columns([2.8, 1])
    with picture:
        layer = choice(st.radio, "Colour", _LAYERS, "colour", horizontal=True, label_visibility="collapsed")
        click = clickable(cloud(projection, positions, chosen_k(projection), point, layer), "cloud", 570)
    with side:
        data = scene_data(projection, positions) | {"point": point}
        event = scene("inspector", data, remember=("k",)).event
    picked = click[1] if click and click[0] == 0 else event.get("point", -1)
    if picked in range(len(projection.labels)):
        st.query_params["word"] = projection.labels[picked]
        st.rerun()


def exports(projection: Projection) -> dict[str, Export]:
    name, k = f"{projection.origin.name}-{projection.layout.engine}", chosen_k(projection)
    return {
        "Points and local scores (CSV)": csv_export(f"{name}-points", lambda: projection.points(k)),
        "Scores at every K (CSV)": csv_export(f"{name}-scores", projection.scores),
        "Everything, with the manifest (JSON)": (
            f"{name}.json",
            lambda: ProjectRequest().json_bytes(projection),
        ),
    }
