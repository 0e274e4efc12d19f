"""Manifold: fly through a model's words, and see which neighbours in the picture are real."""

import streamlit as st

from ensy_core.ui.exports import export_menu
from ensy_core.ui.files.downloads import vector_exports
from ensy_core.ui.files.uploads import bring_your_own, own_words
from ensy_core.ui.manifold import controls, views
from ensy_core.ui.manifold.method import KEYS, METHOD
from ensy_core.ui.manifold.payload import posed, sentence
from ensy_core.ui.pickers import model_picker, select_in
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Manifold")
    with st.sidebar:
        model = model_picker("bert", own=True)
        words = own_words()
    vectors = controls.chosen_vectors(model, words)
    with st.sidebar:
        bring_your_own(select_in("model"), words=True, under=vectors)
        request = controls.projection_request(vectors)
        as_plotly = st.toggle("Draw with Plotly", key="plotly", bind="query-params")
    how_it_works(METHOD + KEYS)

    anchor = controls.anchor_for(request)
    projection = wait_for(request)
    say(sentence(projection))
    draw = views.plotly_view if as_plotly else views.flight_view
    view = draw(projection, posed(projection, anchor))

    export_menu(views.exports(projection) | vector_exports(vectors, projection), view)
    notes(controls.record(projection))


main()
