"""Features: a word as a bundle of an autoencoder's features, and the other words that fire each."""

import streamlit as st

from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.semantics.controls import features_controls, trail_to
from ensy_core.ui.semantics.method import FEATURES
from ensy_core.ui.semantics.pictures import features_picture
from ensy_core.ui.semantics.views import FeaturesView
from ensy_core.ui.shell import Heading, how_it_works
from ensy_core.ui.waiting import wait_for


def main() -> None:
    view, heading = open_view(FeaturesView), Heading("Features")
    with st.sidebar:
        request = view.request(features_controls(view))
    how_it_works(FEATURES)

    reading = wait_for(request)
    picture = features_picture(request, reading, trail_to)
    heading.tell(picture)
    picture.drawing.show()

    numbers = {
        "Features (CSV)": csv_export("ensy-features", reading.table),
        "With top and similar words (JSON)": ("ensy-features.json", lambda: request.json_bytes(reading)),
    }
    export_menu(numbers, picture)


main()
