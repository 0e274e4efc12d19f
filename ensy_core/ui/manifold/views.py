"""The ways of drawing a projection, and its downloads."""

from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from ensy_core.geometry.quality import Quality
from ensy_core.spaces.context import Layers
from ensy_core.spaces.projection import LARGE, Projection
from ensy_core.tasks.projections.probe import ProbeRequest
from ensy_core.tasks.projections.project import TABLE_K, ProjectRequest
from ensy_core.ui.clicks import clickable
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.manifold.controls import Request
from ensy_core.ui.manifold.figures import cloud
from ensy_core.ui.manifold.flat_map import flat_map
from ensy_core.ui.manifold.payload import caption, detail, layers_data, posed, scene_data
from ensy_core.ui.pickers import choice
from ensy_core.ui.scenes import Mounted, scene
from ensy_core.ui.waiting import ask_all, is_current

_REMEMBERED = ("word", "k", "layer", "probe", "camera", "lens", "fov", "mouse", "octant", "show")
_LAYERS = {"category": "Category", "thermal": "Thermal", "kept": "Kept"}

_scenes: WeakKeyDictionary[Projection, dict[str | None, dict[str, Any]]] = WeakKeyDictionary()


def chosen_k(projection: Projection) -> int:
    """The K that the scene last reported."""
    text = st.query_params.get("k", "")
    return max(1, min(int(text[:9]) if text.isdecimal() else TABLE_K, projection.quality.ks[-1]))


def flight_view(request: Request, projection: Projection, anchor: Projection | None) -> Mounted:
    data = _prepared(projection, anchor)
    view = scene("manifold", {"frames": [data]}, remember=_REMEMBERED)
    if len(projection.labels) > LARGE:
        point = st.session_state["probed"] = view.event.get("probe", st.session_state.get("probed", -1))
        with st.container(key="ensy-unseen-parcel"):  # apart, so that the cloud is not sent again
            quality = _probe(request, projection, point)
            scene("parcel", quality and detail(projection, quality, data["ks"]), height="0")
    return view


def layers_view(layers: Layers) -> Mounted:
    return scene("manifold", layers_data(layers), remember=(*_REMEMBERED, "depth"), key="layers")


def still_view(request: Request, projection: Projection, anchor: Projection | None, drawing: str) -> Mounted:
    """Plotly or the flat map, beside the inspector. Returns the same layout as the flight view has it."""
    word, k, data = st.query_params.get("word"), chosen_k(projection), _prepared(projection, anchor)
    point = projection.labels.index(word) if word in projection.labels else -1
    quality = _probe(request, projection, point)
    near = {
        kind: [row for row, _ in found]
        for kind, found in (quality.probe(point, k) if quality else {}).items()
    }
    picture, side = st.columns([2.8, 1])
    with picture:
        if drawing == "flat":
            picked = flat_map(projection, data["positions"], point, near)
        else:
            layer = choice(
                st.radio, "Colour", _LAYERS, "colour", horizontal=True, label_visibility="collapsed"
            )
            click = clickable(cloud(projection, data["positions"], k, point, near, layer), "cloud", 570)
            picked = click[1] if click and click[0] == 0 else -1
    with side:
        own = {
            "point": point,
            "flat": drawing == "flat",
            "detail": quality and detail(projection, quality, data["ks"]),
        }
        picked = scene("inspector", data | own, remember=("k",)).event.get("point", picked)
    if picked in range(len(projection.labels)):
        st.query_params["word"] = projection.labels[picked]
        st.rerun()
    return Mounted("manifold", {"frames": [data]}, {"k": str(k)} | ({"word": word} if word else {}))


def _prepared(projection: Projection, anchor: Projection | None) -> dict[str, Any]:
    """Made once for all who look at the same result: at 150,000 points it takes a good part of a second."""
    by_anchor = _scenes.setdefault(projection, {})
    if (key := caption(anchor) if anchor else None) not in by_anchor:
        by_anchor[key] = scene_data(projection, posed(projection, anchor))
    return by_anchor[key]


def _probe(request: Request, projection: Projection, point: int) -> Quality | None:
    if point not in range(len(projection.labels)):
        return None
    if known := projection.quality.about(point):
        return known
    if not is_current(request):
        return None
    return ask_all([ProbeRequest(of=request, point=point, preview=projection.provisional)], "probe")[0].result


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
