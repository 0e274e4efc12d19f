"""Features: a word as a bundle of an autoencoder's features, and the other words that fire each."""

import streamlit as st

from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.semantics.features import request_for, sentence
from ensy_core.ui.semantics.method import FEATURES
from ensy_core.ui.semantics.words import word_box, word_scene
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


def main() -> None:
    say = heading("Features")
    with st.sidebar:
        request = request_for(word_box("Word or phrase"), word_box("Compare with", "versus", ""))
    how_it_works(FEATURES)

    reading = wait_for(request)
    say(sentence(reading))
    view = word_scene(
        "features", reading, reading.bundles[0].text, ("feature",), figures=reading.report.sentence()
    )

    export_menu(
        {
            "Features (CSV)": csv_export("ensy-features", reading.table),
            "With top and similar words (JSON)": ("ensy-features.json", lambda: request.json_bytes(reading)),
        },
        view,
        [request],
    )
    notes(reading.notes)


main()
