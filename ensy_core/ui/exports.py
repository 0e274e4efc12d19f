"""The menu of downloads."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from ensy_core.base.spreadsheet import Table, to_csv
from ensy_core.files import vector_bytes
from ensy_core.files.kept import KEPT
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.tasks.script import handed_in, script
from ensy_core.ui.address.current import tab
from ensy_core.ui.bundle import component
from ensy_core.ui.holding import Held
from ensy_core.ui.offline import STILL_SIZE, standalone_page
from ensy_core.ui.own.things import opened
from ensy_core.ui.picture import Picture
from ensy_core.ui.presenting import keep_if_slide
from ensy_core.ui.text import file_name, literal
from ensy_core.ui.waiting import held_results, is_finished, sidecar

Export = tuple[str, Callable[[], bytes]]  # the file's name, and what makes its contents on a click


def csv_export(name: str, table: Callable[[], Table]) -> Export:
    return f"{name}.csv", lambda: to_csv(table()).encode("utf-8-sig")


def export_menu(exports: Mapping[str, Export], picture: Picture[Any], title: str = "") -> None:
    """The menu also offers the picture as a web page and as SVG, and the Python that repeats and draws it.

    It is shut while the picture is not whole, or not the view's. `title` is the page's by default.
    """
    menu = st.sidebar.popover("Export", width="stretch", key="export", disabled=not is_finished())
    if not is_finished():
        return
    view = tab().view
    tab().drawn[view.page] = view
    title, sentence = title or st.session_state["pages"][view.page].title, picture.caption()
    drawing = picture.drawing_at(view.scene_values())
    keep_if_slide(lambda: Held((drawing, title, sentence), made_from=held_results()))
    page = (
        f"{title.lower()}.html",
        lambda: standalone_page(drawing, title, f"{sentence} {picture.hint}".strip()).encode(),
    )
    exports = {"This view, interactive offline (HTML)": page, **exports}
    with menu, st.container(width=600):
        with st.container(horizontal=True, gap="xsmall"):
            held = Held(exports, made_from=held_results())  # Streamlit keeps what makes a download
            for label, (name, _) in exports.items():
                _button(label, (name, partial(_contents, held, label)))
            wants_svg = st.button("This picture, in vectors (SVG)", width=290)
            files = {name: _file_for(name) for name in handed_in(picture.requests)}
        if picture.requests:
            st.caption("Copy as Python: the numbers, and this picture")
            st.code(script(picture.requests, files, drawing.view), wrap_lines=True, height=290)
    if wants_svg:  # outside the menu, which would save it again each time it opened
        _save_svg(standalone_page(drawing, title, sentence, still=True), f"{file_name(title.lower())}.svg")


def _save_svg(still_page: str, name: str) -> None:
    """The visitor's browser draws the file, as a headless one does for `Figure.save`."""
    width, height = STILL_SIZE
    with st.container(key="ensy-unseen-svg"):
        component("printer")(
            key="svg", data={"page": still_page, "name": name, "width": width, "height": height}
        )


def _contents(exports: Held[dict[str, Export]], label: str) -> bytes:
    return exports.get()[label][1]()


def _file_for(name: str) -> str:
    """The file that the visitor brought; or, where no one file holds it all, one that they can save here."""
    if (item := opened()[name]).files:
        return item.files[item.names.index(name)]
    if not name.startswith(KEPT):
        st.caption("For the script, save your text as corpus.txt.")
        return "corpus.txt"
    file = f"{file_name(item.title, name[-4:])}.npz"
    fetch = partial(sidecar().run, ConvertRequest(model=name))
    _button(literal(f"{file}, which the script reads"), (file, lambda: vector_bytes(fetch(), ".npz")))
    return file


def _button(label: str, export: Export) -> None:
    stem, _, suffix = export[0].rpartition(".")
    st.download_button(label, export[1], f"{file_name(stem)}.{suffix}", on_click="ignore", width=290)
