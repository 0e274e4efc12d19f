"""The numbers behind each side of a picture, as files."""

from functools import partial
from typing import Any

from ensy_core.ui.exports import Export
from ensy_core.ui.picture import Picture
from ensy_core.ui.waiting import sidecar


def downloads(name: str, picture: Picture[Any], formats: dict[str, str]) -> dict[str, Export]:
    """For each side, a file for each label and suffix. A request runs only when its file is asked for."""

    def export(request: Any, suffix: str) -> bytes:
        return request.export(sidecar().run(request), suffix)

    marks = ("A: ", "B: ") if len(picture.requests) > 1 else ("",)
    return {
        mark + label: (f"{mark}{name}{suffix}", partial(export, request, suffix))
        for mark, request in zip(marks, picture.requests, strict=True)
        for label, suffix in formats.items()
    }
