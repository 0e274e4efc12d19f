"""Semantic Axes: type a word, see the axes that it loads on, and wander its neighbourhood."""

import streamlit as st

from ensy_core.semantics.weat import CAVEAT
from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import export_menu
from ensy_core.ui.semantics import bias
from ensy_core.ui.semantics.controls import axes_controls, suggest_words, trail_to
from ensy_core.ui.semantics.method import AXES
from ensy_core.ui.semantics.pictures import axes_exports, axes_picture
from ensy_core.ui.semantics.views import AxesView
from ensy_core.ui.shell import Heading, how_it_works
from ensy_core.ui.waiting import wait_for


def main() -> None:
    view, heading = open_view(AxesView), Heading("Semantic Axes")
    with st.sidebar:
        axes_controls(view)
    how_it_works(AXES)

    result = wait_for(request := view.request(), view.view, lambda: suggest_words(view))
    picture = axes_picture(request, result, trail_to)
    if view.view == "bias":
        heading.say(CAVEAT)
        heading.notes(picture.notes)
        bias.show(result, picture.drawing)
    else:
        heading.tell(picture)
        picture.drawing.show()
    export_menu(axes_exports(request, result, view.whole_bank()), picture)


main()
