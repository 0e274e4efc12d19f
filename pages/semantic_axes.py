"""Semantic Axes: type a word, see the axes that it loads on, and wander its neighbourhood."""

import streamlit as st

from ensy_core.ui.exports import export_menu
from ensy_core.ui.pickers import choice
from ensy_core.ui.semantics import controls
from ensy_core.ui.semantics.method import AXES
from ensy_core.ui.semantics.views import VIEWS, draw, exports
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Semantic Axes")
    with st.sidebar:
        name = choice(st.selectbox, "View", {name: view.title for name, view in VIEWS.items()}, "view")
        own_controls = st.container()
        where = controls.space_picker()
        with st.popover("Vectors and bank", width="stretch"):
            where |= controls.cleaning()
            controls.bank_file()
    how_it_works(AXES)
    with own_controls:
        request = VIEWS[name].request(where)

    result = wait_for(request, name)
    say(VIEWS[name].sentence(result))
    view = draw(name, result)

    export_menu(exports(request, result), view, [request])
    notes([*getattr(result, "notes", []), " ".join(result.space.sentences())])


main()
