"""The Present menu: the whole window for one view, its embed code, and a talk of several."""

from collections.abc import Callable
from html import escape
from typing import Any
from urllib.parse import urljoin

import streamlit as st

from ensy_core.files import Upload, read_text
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import base_address, change, change_now, go_to, link_to, slide_link, tab
from ensy_core.ui.address.talk import LONGEST_LINE, MOST_SLIDES, Slide, Talk, parse_talk, talk_in
from ensy_core.ui.holding import Held
from ensy_core.ui.offline import standalone_page, talk_page
from ensy_core.ui.own.reading import read_upload, taken_files
from ensy_core.ui.text import literal

_UNSEEN = "To export it as one offline page, first step through the talk once, so that each view is drawn."


def keep_if_slide(drawn: Callable[[], Held[Any]]) -> None:
    """`drawn` gives the drawing, title and sentence of the view on screen, for the talk's offline page."""
    here = tab()
    wanted = {slide.shows for slide in talk_in(here.view).slides}
    here.slides = {shows: held for shows, held in here.slides.items() if shows in wanted}
    if (shows := Slide.of(here.view).shows) in wanted:
        here.slides[shows] = drawn()


def present_menu() -> None:
    view = tab().view
    if view["present"] or view.page not in tab().drawn:
        return
    talk, opened = talk_in(view), list[str]()
    with st.container(key="ensy-present"), st.popover("Present", key="present"), st.container(width=460):
        controls.button("This view, in the whole window (L)", lambda: change_now(present="true", slide=None))
        query = {name: texts for name, texts in view.query().items() if name not in ("talk", "slide")}
        address = urljoin(
            base_address(), link_to(view.page, query | {"present": ["true"], "embed": ["true"]})
        )
        with st.expander("Embed it in a course page"):
            code = f'<iframe src="{escape(address)}" width="100%" height="600"></iframe>'
            st.code(code, language=None, wrap_lines=True)
        line = st.text_input(
            "A talk", key="line", placeholder="A line to show above this view", max_chars=LONGEST_LINE
        )
        slides = (*talk.slides, Slide.of(view, line))
        full = len(slides) > MOST_SLIDES
        controls.button(
            "Add this view to the talk", lambda: change_now(talk=Talk(slides=slides).text()), disabled=full
        )
        if talk.slides:
            _slides(talk)
            start = f"{slide_link(talk.slides[0])}&present=true&slide=1&talk={view['talk']}"
            controls.button("Start the talk", lambda: opened.append(start), type="primary")
            _sharing(talk, urljoin(base_address(), start))
        with taken_files("talk", "Open a saved talk", type="json", max_upload_size=1) as files:
            for file in files:
                change(talk=read_upload(file, _read).text())
    if opened:
        go_to(opened[0])


def _read(file: Upload) -> Talk:
    return parse_talk(read_text(file))


def _slides(talk: Talk) -> None:
    for at, slide in enumerate(talk.slides):
        before, after = talk.slides[:at], talk.slides[at + 1 :]
        orders = {"Up": (*before[:-1], slide, *before[-1:], *after), "Remove": (*before, *after)}
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(literal(f"{at + 1}. {slide.line or slide.page.replace('_', ' ')}"), width="stretch")
            for label, order in orders.items():
                st.button(
                    label, f"{label}:{at}", on_click=_reorder, args=(order,), disabled=order == talk.slides
                )


def _reorder(slides: tuple[Slide, ...]) -> None:
    change(talk=Talk(slides=slides).text())


def _sharing(talk: Talk, link: str) -> None:
    held = [tab().slides.get(slide.shows) for slide in talk.slides]

    def offline() -> bytes:
        drawn = (each.get() for each in held if each)
        pages = [
            standalone_page(drawing, title, slide.line or sentence)
            for slide, (drawing, title, sentence) in zip(talk.slides, drawn, strict=True)
        ]
        return talk_page(pages).encode()

    st.code(link, language=None)
    with st.container(horizontal=True):
        st.download_button("Save the talk", talk.model_dump_json(indent=1), "talk.json", on_click="ignore")
        st.download_button(
            "As one offline page", offline, "talk.html", on_click="ignore", disabled=not all(held)
        )
    if not all(held):
        st.caption(_UNSEEN)
