"""Uploads are read in the app, within the memory that it shares with the sidecar."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from streamlit.runtime.uploaded_file_manager import UploadedFile

from ensy_core.files import Upload
from ensy_core.ui.waiting import sidecar

T = TypeVar("T")

_SMALL = 1_000_000  # bytes
_GROWTH = 8  # times a file's size: its numbers, and the copies made in handing them to the sidecar
one_at_a_time = threading.Lock()  # so that a class that uploads at once needs room for one copy


def read_uploads(files: Sequence[UploadedFile], read: Callable[[list[Upload]], T]) -> T:
    with one_at_a_time:
        if (size := sum(file.size for file in files)) > _SMALL:
            sidecar().make_room(_GROWTH * size)
        return read([Upload(file.name, file.getvalue()) for file in files])


def read_upload(file: UploadedFile, read: Callable[[Upload], T]) -> T:
    return read_uploads([file], lambda uploads: read(*uploads))
