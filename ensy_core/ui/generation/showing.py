"""What the three pages do alike with results: wait for each side, compare two, and export the numbers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from ensy_core.generation.passage import MOST_RESPONSE, Passage
from ensy_core.sidecar.task import R, Task
from ensy_core.sidecar.tasks.contrast import ContrastRequest
from ensy_core.ui.exports import Export
from ensy_core.ui.generation.prompt import Side, scrubbed
from ensy_core.ui.waiting import ask, sidecar, wait_for


def wait_for_each(requests: Sequence[Task[R]]) -> list[R]:
    return [wait_for(request, f"side-{number}") for number, request in enumerate(requests)]


def chosen_step(result: Passage | None = None) -> int:
    return round(scrubbed("step", 0, 0, len(result.response_ids) if result else MOST_RESPONSE))


def contrast_of(
    sides: list[Side], results: Sequence[Passage], about: str, **options: Any
) -> dict[str, Any] | None:
    """What changed most, with the state of the scene's controls that it holds for."""
    if len(sides) == 1:
        return None
    first, second = sides
    step = min(map(chosen_step, results))
    view: dict[str, Any] = {
        "temperature": first.temperature,
        "temperature2": second.temperature,
        "step": step,
    }
    request = ContrastRequest(**first.fields, **view, **options, prompt2=second.fields["prompt"])
    with st.sidebar:
        found = ask(request, "contrast").result
    layer = {"to": request.to_layer} if request.to_layer else {}
    return {"found": found, "about": about, "view": view | layer} if found else None


def downloads(name: str, requests: Sequence[Task[Any]], formats: dict[str, str]) -> dict[str, Export]:
    """For each side, a file for each label and suffix. A request runs only when its file is asked for."""
    client = sidecar()

    def export(request: Task[Any], suffix: str) -> bytes:
        return request.export(client.run(request), suffix)

    marks = ("A: ", "B: ") if len(requests) > 1 else ("",)
    return {
        mark + label: (f"{mark}{name}{suffix}", partial(export, request, suffix))
        for mark, request in zip(marks, requests, strict=True)
        for label, suffix in formats.items()
    }
