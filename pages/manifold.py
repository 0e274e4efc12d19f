"""Manifold: fly through a model's words, and see which neighbours in the picture are real."""

from collections.abc import Callable

import streamlit as st

from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.files.downloads import vector_exports
from ensy_core.ui.files.uploads import bring_your_own, own_words
from ensy_core.ui.manifold import controls, views
from ensy_core.ui.manifold.method import KEYS, METHOD
from ensy_core.ui.manifold.payload import layers_sentence, sentence
from ensy_core.ui.pickers import choice, model_picker, select_in
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Manifold")
    with st.sidebar:
        model = model_picker("bert", own=True)
        words = own_words() or controls.words_picker(model)
    if words == "context":
        through_the_layers(model, say)
        return
    vectors = controls.chosen_vectors(model, words)
    with st.sidebar:
        drawing = choice(st.selectbox, "Drawing", controls.DRAWINGS, "draw")
        request = controls.projection_request(vectors, flat=drawing == "flat")
        bring_your_own(select_in("model"), words=True, under=vectors)
    how_it_works(METHOD + KEYS)

    request, forecast = controls.announce(request)
    projection = wait_for(request)
    anchor = controls.anchor_for(request)
    say(sentence(projection))
    if drawing == "flight":
        view = views.flight_view(request, projection, anchor)
    else:
        view = views.still_view(request, projection, anchor, drawing)

    export_menu(views.exports(projection) | vector_exports(vectors, projection), view, [request])
    notes(forecast * projection.provisional + controls.record(projection))


def through_the_layers(model: str, say: Callable[[str], None]) -> None:
    with st.sidebar:
        request = controls.context_request(model)
    how_it_works(METHOD + KEYS)

    layers = wait_for(request)
    say(layers_sentence(layers))
    view = views.layers_view(layers)

    numbers = {
        "Scores by layer (CSV)": csv_export("layers", lambda: request.table(layers)),
        "Everything (JSON)": ("layers.json", lambda: request.json_bytes(layers)),
    }
    export_menu(numbers, view, [request])
    notes(layers.projections[0].notes)


main()
