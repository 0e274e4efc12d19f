"""Guide: five short lessons that open exact views, then the glossary, the formulas and the limits."""

import streamlit as st

from ensy_core.ui.guide.chapters import CHAPTERS, STYLE
from ensy_core.ui.pickers import choice, select_in
from ensy_core.ui.shell import heading, notes


def main() -> None:
    titles = {name: chapter.title for name, chapter in CHAPTERS.items()}
    with st.sidebar:
        name = choice(st.radio, "Five lessons, and a reference", titles, "chapter")
    notes(
        [
            "A lesson takes about ten minutes. Each view opens in a new tab, so the question stays here.",
            "To share a lesson or any view, copy its address.",
        ]
    )
    heading(titles[name], CHAPTERS[name].about)
    st.html(STYLE)
    CHAPTERS[name].draw()

    for following in list(titles)[list(titles).index(name) + 1 :][:1]:
        st.button(f"Next: {titles[following]} →", on_click=select_in("chapter"), args=(following,))


main()
