"""Metrics Grid: every model under every projection, scored on the same words."""

import streamlit as st

from ensy_core.base.errors import EnsyError, left_out
from ensy_core.tasks.projections.shared_words import SharedWordsRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import export_menu
from ensy_core.ui.manifold import grid
from ensy_core.ui.manifold.controls import anchor_for
from ensy_core.ui.manifold.grid_payload import ANCHOR, finished, grid_picture
from ensy_core.ui.manifold.method import METHOD
from ensy_core.ui.manifold.panels import PANELS, sweep_panel
from ensy_core.ui.manifold.views import OPTIONAL_ENGINES, GridView
from ensy_core.ui.own.sources import source_of
from ensy_core.ui.own.words import words_switch
from ensy_core.ui.shell import Heading, how_it_works
from ensy_core.ui.waiting import wait_for


def main() -> None:
    view, heading = open_view(GridView), Heading("Metrics Grid")
    with st.sidebar:
        controls.choice("show")
    if view.show == "sweep":
        heading.say(sweep_panel(view))
        return
    with st.sidebar:
        grid.models_picker(view)
        words = words_switch(view)
        for engine in OPTIONAL_ENGINES if view.show == "projections" else ():
            controls.switch(engine)
    how_it_works(METHOD)
    if not view.models:
        raise EnsyError("Choose at least one model.")

    shared = wait_for(SharedWordsRequest(models=tuple(map(source_of, view.models)), words=words))
    lacking = [left_out(", as not one token in every model", list(shared.without))] if shared.without else []
    if view.show in PANELS and shared.models:
        heading.say(PANELS[view.show](view, shared))
        heading.notes([*lacking, *shared.failures.values()])
        return
    anchor, cells = anchor_for(ANCHOR), grid.ask_cells(shared, view.engines())
    picture = grid_picture(cells, shared, view.engines(), anchor, view.query())
    heading.say(picture.sentence)
    picture.drawing.show()
    grid.details(view, cells, anchor)
    export_menu(grid.exports(finished(cells)), picture)
    heading.notes(lacking)


main()
