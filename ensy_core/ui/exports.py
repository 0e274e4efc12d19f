"""The menu of downloads."""

from collections.abc import Callable, Mapping

import streamlit as st

from ensy_core.base.spreadsheet import Table, to_csv
from ensy_core.ui.text import file_name

Export = tuple[str, Callable[[], bytes]]  # the file's name, and what makes its contents on a click


def csv_export(name: str, table: Callable[[], Table]) -> Export:
    return f"{name}.csv", lambda: to_csv(table()).encode("utf-8-sig")


def export_menu(exports: Mapping[str, Export]) -> None:
    with st.sidebar.popover("Export", width="stretch"):
        for label, (name, make) in exports.items():
            stem, _, suffix = name.rpartition(".")
            st.download_button(label, make, f"{file_name(stem)}.{suffix}", on_click="ignore", width="stretch")
