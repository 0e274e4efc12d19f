"""The three ways of drawing a projection on the page."""

import streamlit as st

from ensy_core.geometry.quality import Quality
from ensy_core.spaces.projection import LARGE, Projection
from ensy_core.tasks.projections.probe import ProbeRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change_now
from ensy_core.ui.clicks import clickable
from ensy_core.ui.manifold.figures import cloud
from ensy_core.ui.manifold.flat_map import flat_map
from ensy_core.ui.manifold.payload import detail, k_for
from ensy_core.ui.manifold.pictures import Request
from ensy_core.ui.manifold.views import ManifoldView
from ensy_core.ui.payloads import InspectorData, Scored
from ensy_core.ui.scenes import Scene
from ensy_core.ui.waiting import ask_all, is_current


def show(view: ManifoldView, request: Request, projection: Projection, flight: Scene) -> None:
    data: Scored = flight.data["frames"][0]
    point = view.chosen_row(projection.labels)
    if view.draw == "flight":
        flight.show()
        if len(projection.labels) > LARGE:
            with st.container(key="ensy-unseen-parcel"):  # apart, so that the cloud is not sent again
                quality = _probe(request, projection, point)
                Scene("parcel", quality and detail(projection, quality, data["ks"])).show("0")
        return
    quality, k = _probe(request, projection, point), k_for(projection, view.k)
    near = {
        kind: [row for row, _ in found]
        for kind, found in (quality.probe(point, k) if quality else {}).items()
    }
    picture, side = st.columns([2.8, 1])
    with picture:
        if view.draw == "flat":
            picked = flat_map(projection, data["positions"], point, near)
        else:
            controls.choice("colour", st.radio, horizontal=True, label_visibility="collapsed")
            click = clickable(cloud(projection, data["positions"], k, point, near, view.colour), "cloud", 570)
            picked = click[1] if click and click[0] == 0 else -1
    with side:
        about = detail(projection, quality, data["ks"]) if quality else None
        own: InspectorData = {**data, "point": point, "flat": view.draw == "flat", "detail": about}
        Scene("inspector", own).show()
    if picked in range(len(projection.labels)):
        word = projection.labels[picked]
        change_now(word=word, row=picked if projection.labels.index(word) < picked else None)


def _probe(request: Request, projection: Projection, point: int) -> Quality | None:
    if point < 0:
        return None
    if known := projection.quality.about(point):
        return known
    if not is_current(request):
        return None
    return ask_all([ProbeRequest(of=request, point=point, preview=projection.provisional)], "probe")[0].result
