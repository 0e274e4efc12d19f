"""Metrics Grid: every model under every projection, scored on the same words."""

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.sidecar.tasks.project import ProjectRequest
from ensy_core.sidecar.tasks.shared_words import SharedWordsRequest
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.files.uploads import own_words
from ensy_core.ui.manifold import grid
from ensy_core.ui.manifold.controls import anchor_for
from ensy_core.ui.manifold.method import METHOD
from ensy_core.ui.manifold.panels import PANELS, rows_of
from ensy_core.ui.manifold.sweep_panel import sweep_panel
from ensy_core.ui.pickers import choice
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Metrics Grid")
    with st.sidebar:
        models = grid.models_picker()
        words = own_words()
        panel = choice(
            st.selectbox, "Show", {name: name.title() for name in ("projections", *PANELS, "sweep")}, "show"
        )
    if panel == "sweep":
        sentence, numbers = sweep_panel()
        say(sentence)
        export_menu({"These numbers (CSV)": csv_export(panel, lambda: numbers)})
        return
    engines = grid.engines_picker() if panel == "projections" else []
    how_it_works(METHOD)
    if not models:
        raise EnsyError("Choose at least one model.")

    shared = wait_for(SharedWordsRequest(models=models, words=words))
    if panel in PANELS and shared.models:
        sentence, found = PANELS[panel](shared)
        say(sentence)
        export_menu(
            {"These numbers (CSV)": csv_export(panel, lambda: rows_of(found))}, None, [r for r, _ in found]
        )
        notes(list(shared.failures.values()))
        return
    say(
        f"How well each projection keeps each model's neighbours, on the N = {shared.count} words "
        "that all these models hold as one token."
    )
    anchor = anchor_for(ProjectRequest())
    cells = grid.ask_cells(shared, engines)
    grid.grid_view(cells, shared, engines, anchor)
    grid.details(cells, anchor)
    export_menu(grid.exports(grid.finished(cells)), None, [cell.request for cell in cells.values()])


main()
