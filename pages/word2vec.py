"""Word2Vec: train word vectors, and watch meaning emerge epoch by epoch."""

import streamlit as st

from ensy_core.ui.address.current import open_view
from ensy_core.ui.shell import Heading
from ensy_core.ui.training import controls, handover, pictures
from ensy_core.ui.training.views import Word2VecView
from ensy_core.ui.waiting import ask_all


def main() -> None:
    view, heading = open_view(Word2VecView), Heading("Word2Vec")
    with st.sidebar:
        action = controls.run_controls(view)
    shown = pictures.follow(view, st.session_state.get(controls.AGAIN))
    with action:
        controls.train_button(view, shown.training)

    picture = pictures.run_picture(shown, view.scene_values(), lambda asked: ask_all(asked, "questions"))
    heading.tell(picture)
    picture.drawing.show()
    handover.menus(view, shown, picture)


main()
