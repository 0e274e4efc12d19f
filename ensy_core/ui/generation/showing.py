"""What the three pages do alike with results: wait for each side, and export the numbers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ensy_core.generation.passage import MOST_RESPONSE, Passage
from ensy_core.tasks.task import R, Task
from ensy_core.ui.exports import Export
from ensy_core.ui.generation.prompt import scrubbed
from ensy_core.ui.waiting import sidecar, wait_for


def wait_for_each(requests: Sequence[Task[R]]) -> list[R]:
    return [wait_for(request, f"side-{number}") for number, request in enumerate(requests)]


def chosen_step(result: Passage | None = None) -> int:
    return round(scrubbed("step", 0, 0, len(result.response_ids) if result else MOST_RESPONSE))


def downloads(name: str, requests: Sequence[Task[Any]], formats: dict[str, str]) -> dict[str, Export]:
    """For each side, a file for each label and suffix. A request runs only when its file is asked for."""

    def export(request: Task[Any], suffix: str) -> bytes:
        return request.export(sidecar().run(request), suffix)

    marks = ("A: ", "B: ") if len(requests) > 1 else ("",)
    return {
        mark + label: (f"{mark}{name}{suffix}", partial(export, request, suffix))
        for mark, request in zip(marks, requests, strict=True)
        for label, suffix in formats.items()
    }
