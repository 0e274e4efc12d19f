"""Manifold: fly through a model's words, and see which neighbours in the picture are real."""

import streamlit as st

from ensy_core.sidecar.tasks.project import ProjectRequest
from ensy_core.ui.exports import export_menu
from ensy_core.ui.manifold import controls, views
from ensy_core.ui.manifold.method import KEYS, METHOD
from ensy_core.ui.manifold.payload import posed, sentence
from ensy_core.ui.pickers import model_picker
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Manifold")
    with st.sidebar:
        model = model_picker("bert", own=True)
        engine = controls.engine_picker()
        parameters = controls.explore(engine)
        as_plotly = st.toggle("Draw with Plotly", key="plotly", bind="query-params")
    how_it_works(METHOD + KEYS)

    request = ProjectRequest(
        model=model, engine=engine, parameters=parameters, without=controls.unshared_words()
    )
    anchor = controls.anchor_for(request)
    projection = wait_for(request)
    say(sentence(projection))
    draw = views.plotly_view if as_plotly else views.flight_view
    draw(projection, posed(projection, anchor))

    export_menu(views.exports(projection))
    notes(controls.record(projection))


main()
