"""The menu of downloads."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ensy_core.base.spreadsheet import Table, to_csv
from ensy_core.sidecar.script import script
from ensy_core.sidecar.task import Task
from ensy_core.ui.files.offline import offline_html
from ensy_core.ui.pickers import own_spaces
from ensy_core.ui.scenes import Mounted
from ensy_core.ui.text import file_name

Export = tuple[str, Callable[[], bytes]]  # the file's name, and what makes its contents on a click


def csv_export(name: str, table: Callable[[], Table]) -> Export:
    return f"{name}.csv", lambda: to_csv(table()).encode("utf-8-sig")


def export_menu(
    exports: Mapping[str, Export],
    view: Mounted | None = None,
    requests: Sequence[Task[Any]] = (),
    figure: str = "",
) -> None:
    """With `view`, the menu also offers that scene as a web page, under the heading now on screen.

    With `requests`, it shows the Python that repeats them; `figure` is code that then draws `result`.
    """
    if view:
        title = st.session_state["pages"][st.session_state["page"]].title
        make_page = partial(offline_html, view, title, st.session_state.get(f"said:{title}", ""))
        exports = {"This view, interactive offline (HTML)": (f"{title.lower()}.html", make_page), **exports}
    with st.sidebar.popover("Export", width="stretch"):
        for label, (name, make) in exports.items():
            stem, _, suffix = name.rpartition(".")
            st.download_button(label, make, f"{file_name(stem)}.{suffix}", on_click="ignore", width="stretch")
        if requests:
            files = {name: title.partition(": ")[2] for name, title in own_spaces().items()}
            st.caption("Copy as Python")
            st.code(script(requests, files, figure), width=560, height=230)
