"""Vector Field: where each token on a map of the vocabulary would lead next."""

import streamlit as st

from ensy_core.ui.address import controls
from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.downloads import downloads
from ensy_core.ui.generation.method import FIELD
from ensy_core.ui.generation.pictures import field_picture
from ensy_core.ui.generation.prompt import prompt_controls
from ensy_core.ui.generation.reading import show_reading
from ensy_core.ui.generation.views import FieldView
from ensy_core.ui.shell import Heading, how_it_works


def main() -> None:
    view, heading = open_view(FieldView), Heading("Vector Field")
    more = prompt_controls(view)
    if view.reads:
        show_reading(view, heading)
        return
    with more:
        controls.choice("map", st.radio, horizontal=True)
        controls.slider("grid")
    how_it_works(FIELD)

    picture = field_picture(view.requests(), OnPage())
    heading.tell(picture)
    picture.drawing.show()
    export_menu(downloads("field", picture, {"Arrows (CSV)": ".csv", "Everything (JSON)": ".json"}), picture)


main()
