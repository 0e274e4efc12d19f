"""Uploads are read in the app, within the memory that it shares with the sidecar."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ensy_core.base.errors import EnsyError
from ensy_core.files import Upload
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import sidecar

_SMALL = 1_000_000  # bytes
_GROWTH = 8  # times a file's size: its numbers, and the copies made in handing them to the sidecar
one_at_a_time = threading.Lock()  # so that a class that uploads at once needs room for one copy


def read_uploads[T](files: Sequence[UploadedFile], read: Callable[[list[Upload]], T]) -> T:
    with one_at_a_time:
        if (size := sum(file.size for file in files)) > _SMALL:
            sidecar().make_room(_GROWTH * size)
        return read([Upload(file.name, file.getvalue()) for file in files])


def read_upload[T](file: UploadedFile, read: Callable[[Upload], T]) -> T:
    return read_uploads([file], lambda uploads: read(*uploads))


@contextmanager
def taken_files(name: str, label: str, **options: Any) -> Iterator[list[UploadedFile]]:
    """A box whose files are kept elsewhere once they are read. It then empties, so that Back can undo it."""
    emptied = st.session_state.setdefault(f"{name} emptied", 0)
    chosen = st.file_uploader(label, key=f"{name} files {emptied}", **options)
    files = chosen if isinstance(chosen, list) else [chosen] if chosen else []
    try:
        yield files
    except EnsyError as error:
        st.error(literal(str(error)))
        return
    if files:
        release(file.file_id for file in files)
        st.session_state[f"{name} emptied"] += 1
        st.rerun()


def release(file_ids: Iterable[str]) -> None:
    """Streamlit would hold the uploaded bytes until the visit ends."""
    context: Any = get_script_run_ctx()
    for file_id in file_ids:
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)
