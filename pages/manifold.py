"""Manifold: fly through a model's words, and see which neighbours in the picture are real."""

import streamlit as st

from ensy_core.models.menu import ENCODERS, MENU
from ensy_core.ui.address.controls import choice
from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.manifold import controls, drawings
from ensy_core.ui.manifold.downloads import projection_exports, selection_exports, vector_exports
from ensy_core.ui.manifold.method import KEYS, METHOD
from ensy_core.ui.manifold.pictures import layers_picture, layout_picture, live_scene
from ensy_core.ui.manifold.views import ManifoldView
from ensy_core.ui.own.sources import model_picker
from ensy_core.ui.own.uploads import bring_your_own
from ensy_core.ui.own.words import words_switch
from ensy_core.ui.shell import Heading, how_it_works
from ensy_core.ui.waiting import wait_for


def main() -> None:
    view, heading = open_view(ManifoldView), Heading("Manifold")
    with st.sidebar:
        model_picker(ENCODERS if view.texts else tuple(MENU), own=not view.texts)
        with st.container():
            words = words_switch(view) or controls.words_picker(view)
    if words == "context":
        through_the_layers(view, heading)
        return
    vectors = controls.chosen_vectors(view, words)
    with st.sidebar:
        choice("draw")
        with st.container():
            request = controls.projection_request(view, vectors)
        bring_your_own(under=vectors)
    how_it_works(METHOD + KEYS)

    request, forecast = controls.announce(request)
    projection = wait_for(request)
    added = controls.added_words(view, request, projection)
    scene = live_scene(request, projection, anchor := controls.anchor_for(request), added)
    selected = controls.selection(view, request, projection, scene.data["frames"][0]["positions"])
    picture = layout_picture(request, projection, anchor, added, selected)
    heading.say(picture.sentence)
    drawings.show(view, request, projection, scene, selected)

    exports = projection_exports(projection, view.k) | vector_exports(vectors, projection)
    exports |= {"Added words (CSV)": csv_export("added-words", added.table)} if added else {}
    export_menu((selection_exports(projection) if selected else {}) | exports, picture)
    heading.notes([*forecast * projection.provisional, *picture.notes])


def through_the_layers(view: ManifoldView, heading: Heading) -> None:
    with st.sidebar:
        controls.context_controls()
    how_it_works(METHOD + KEYS)

    layers = wait_for(request := view.context_request())
    heading.tell(picture := layers_picture(request, layers))
    picture.drawing.show(key="layers")

    numbers = {
        "Scores by layer (CSV)": csv_export("layers", lambda: request.table(layers)),
        "Everything (JSON)": ("layers.json", lambda: request.json_bytes(layers)),
    }
    export_menu(numbers, picture)


main()
