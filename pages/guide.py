"""Guide: short lessons beside their views, then the glossary, the formulas and the limits."""

import streamlit as st

from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change, open_view
from ensy_core.ui.guide.chapters import CHAPTERS, STYLE, GuideView
from ensy_core.ui.shell import Heading


def main() -> None:
    name = (view := open_view(GuideView)).chapter
    with st.sidebar:
        controls.choice("chapter", st.radio)
    Heading(CHAPTERS[name].title, CHAPTERS[name].about).notes(
        [
            "A lesson takes about ten minutes.",
            "To share a lesson or any view, copy its address.",
        ]
    )
    st.html(STYLE)
    CHAPTERS[name].draw(int(view.step))

    for following in list(CHAPTERS)[list(CHAPTERS).index(name) + 1 :][:1]:
        st.sidebar.button(
            f"Next: {CHAPTERS[following].title} →", on_click=change, kwargs={"chapter": following}
        )


main()
