"""Word2Vec: train word vectors, and watch meaning emerge epoch by epoch."""

import streamlit as st

from ensy_core.ui.shell import heading, notes
from ensy_core.ui.training import controls, handover, view


def main() -> None:
    say = heading("Word2Vec")
    with st.sidebar:
        source, action, settings = st.container(), st.container(), st.container()
        with source:
            choice = controls.run_picker(settings)
        request = controls.map_picker(choice.run)
    shown = view.follow(choice, request)
    with action:
        controls.train_button(choice, shown.training)

    say(view.sentence(shown))
    handover.menus(shown, view.draw(shown))
    notes(shown.notes)


main()
