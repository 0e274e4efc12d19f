"""Metrics Grid: every model under every projection, scored on the same words."""

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.tasks.projections.shared_words import SharedWordsRequest
from ensy_core.ui.exports import export_menu
from ensy_core.ui.files.uploads import own_words
from ensy_core.ui.manifold import grid
from ensy_core.ui.manifold.controls import anchor_for
from ensy_core.ui.manifold.grid_payload import ANCHOR, finished, sentence
from ensy_core.ui.manifold.method import METHOD
from ensy_core.ui.manifold.panels import PANELS, sweep_panel
from ensy_core.ui.pickers import choice
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Metrics Grid")
    titles = {name: name.title() for name in ("projections", *PANELS, "sweep")}
    if (panel := choice(st.sidebar.selectbox, "Show", titles, "show")) == "sweep":
        say(sweep_panel())
        return
    with st.sidebar:
        models = grid.models_picker()
        words = own_words()
    engines = grid.engines_picker() if panel == "projections" else []
    how_it_works(METHOD)
    if not models:
        raise EnsyError("Choose at least one model.")

    shared = wait_for(SharedWordsRequest(models=models, words=words))
    if panel in PANELS and shared.models:
        say(PANELS[panel](shared))
        notes(list(shared.failures.values()))
        return
    say(sentence(shared))
    anchor = anchor_for(ANCHOR)
    cells = grid.ask_cells(shared, engines)
    view = grid.grid_view(cells, shared, engines, anchor)
    grid.details(cells, anchor)
    export_menu(grid.exports(finished(cells)), view, [cell.request for cell in cells.values()])


main()
