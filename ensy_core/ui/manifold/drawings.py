"""The ways of drawing a projection on the page: by ENSy's own scenes, by Plotly and by pydeck."""

import numpy as np
import streamlit as st

from ensy_core.files.sources import TextSource
from ensy_core.geometry.quality import Quality
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.probe import ProbeRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change_now
from ensy_core.ui.clicks import clickable
from ensy_core.ui.manifold.deck_map import deck_map
from ensy_core.ui.manifold.figures import cloud
from ensy_core.ui.manifold.payload import detail, k_for
from ensy_core.ui.manifold.pictures import Request
from ensy_core.ui.manifold.selecting import shown_rows
from ensy_core.ui.manifold.views import ManifoldView
from ensy_core.ui.payloads import InspectorData, Parcel, Scored, Selected
from ensy_core.ui.scenes import Scene
from ensy_core.ui.waiting import ask_all, is_current


def show(
    view: ManifoldView, request: Request, projection: Projection, scene: Scene, selected: Selected | None
) -> None:
    data: Scored = scene.data["frames"][0]
    point = view.chosen_row(projection.row_table)
    if not view.draws_scene:
        _beside_inspector(view, projection, data, point, _probe(request, projection, point))
        return
    hovered = scene.show().get("hovered")
    with st.container(key="ensy-unseen-parcel"):  # apart, so that the cloud is not sent again
        quality = None if data["detail"] else _probe(request, projection, point)
        wanted = [row for row in (point, hovered) if isinstance(row, int) and 0 <= row < projection.size]
        if quality and not data["labels"]:
            wanted += np.union1d(quality.original.indices, quality.layout.indices).tolist()
        parcel: Parcel = {
            "caption": data["caption"],
            "detail": detail(projection, quality, data["ks"]) if quality else None,
            "rows": shown_rows(projection, wanted),
            "selected": selected,
        }
        Scene("parcel", parcel).show("0")


def _beside_inspector(
    view: ManifoldView, projection: Projection, data: Scored, point: int, quality: Quality | None
) -> None:
    k = k_for(projection, view.k)
    near = {
        kind: [row for row, _ in found]
        for kind, found in (quality.probe(point, k) if quality else {}).items()
    }
    picture, side = st.columns([2.8, 1])
    with picture:
        if view.draw == "deck":
            picked = deck_map(projection, data["positions"], point, near)
        else:
            controls.choice("colour", st.radio, horizontal=True, label_visibility="collapsed")
            click = clickable(cloud(projection, data["positions"], k, point, near, view.colour), "cloud", 570)
            picked = click[1] if click and click[0] == 0 else -1
    with side:
        about = detail(projection, quality, data["ks"]) if quality else None
        own: InspectorData = {
            **data,
            "labels": projection.labels,
            "point": point,
            "flat": view.draw == "deck",
            "detail": about,
        }
        Scene("inspector", own).show()
    if picked in range(projection.size):
        word = None if data["prose"] else projection.labels[picked]
        change_now(word=word, row=picked if word is None or projection.labels.index(word) < picked else None)


def _probe(request: Request, projection: Projection, point: int) -> Quality | None:
    if point < 0:
        return None
    if known := projection.quality.about(point):
        return known
    if not is_current(request) or (projection.provisional and isinstance(request.words, TextSource)):
        return None
    return ask_all([ProbeRequest(of=request, point=point, preview=projection.provisional)], "probe")[0].result
