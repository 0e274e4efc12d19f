"""The menu of downloads."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ensy_core.base.spreadsheet import Table, to_csv
from ensy_core.files import vector_bytes
from ensy_core.files.sources import KEPT
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.tasks.script import handed_in, script
from ensy_core.tasks.task import Task
from ensy_core.ui.charts import Sheet
from ensy_core.ui.holding import Held
from ensy_core.ui.pickers import own_files, source_title
from ensy_core.ui.scenes import Mounted
from ensy_core.ui.standalone.page import standalone_page
from ensy_core.ui.text import file_name, literal
from ensy_core.ui.waiting import held_results, sidecar

Export = tuple[str, Callable[[], bytes]]  # the file's name, and what makes its contents on a click


def csv_export(name: str, table: Callable[[], Table]) -> Export:
    return f"{name}.csv", lambda: to_csv(table()).encode("utf-8-sig")


def export_menu(
    exports: Mapping[str, Export], view: Mounted | Sheet | None, requests: Sequence[Task[Any] | str]
) -> None:
    """The menu also offers `view` as a web page, and the Python that repeats `requests` and draws them."""
    title = st.session_state["pages"][st.session_state["page"]].title
    heading = st.session_state["heading"]
    if view:
        page = (f"{title.lower()}.html", lambda: standalone_page(view, title, heading[title]).encode())
        exports = {"This view, interactive offline (HTML)": page, **exports}
    with st.sidebar.popover("Export", width="stretch"), st.container(width=600):
        with st.container(horizontal=True, gap="xsmall"):
            held = Held(exports, made_from=held_results())  # Streamlit keeps what makes a download
            for label, (name, _) in exports.items():
                _button(label, (name, partial(_contents, held, label)))
            files = {name: _file_for(name) for name in handed_in(requests)}
        if requests:
            st.caption("Copy as Python" + (": the numbers, and this picture" if view else ""))
            st.code(script(requests, files, view.view if view else None), wrap_lines=True, height=290)


def _contents(exports: Held[Mapping[str, Export]], label: str) -> bytes:
    return exports.get()[label][1]()


def _file_for(name: str) -> str:
    """The file that the visitor brought; or, where no one file holds it all, one that they can save here."""
    if name in own_files():
        return own_files()[name]
    if not name.startswith(KEPT):
        st.caption("For the script, save your text as corpus.txt.")
        return "corpus.txt"
    file = f"{file_name(source_title(name).rpartition(': ')[2], name[-4:])}.npz"
    fetch = partial(sidecar().run, ConvertRequest(model=name))
    _button(literal(f"{file}, which the script reads"), (file, lambda: vector_bytes(fetch(), ".npz")))
    return file


def _button(label: str, export: Export) -> None:
    stem, _, suffix = export[0].rpartition(".")
    st.download_button(label, export[1], f"{file_name(stem)}.{suffix}", on_click="ignore", width=290)
