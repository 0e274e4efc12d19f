"""What a page shows. One function makes it for the page and for `ensy.figure` alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ensy_core.base.errors import PROMINENT
from ensy_core.tasks.task import Task
from ensy_core.ui.charts import ChartSheet
from ensy_core.ui.scenes import Scene


@dataclass(frozen=True)
class Picture[D: Scene | ChartSheet]:
    sentence: str  # says what is on screen
    drawing: D
    requests: Sequence[Task[Any] | str]  # those that give its numbers, or the name of a sweep's table
    notes: Sequence[str] = ()
    hint: str = ""  # what to do with it, which a still picture leaves out

    def caption(self) -> str:
        """For an exported page, which has no other place for the words left out or estimated."""
        return " ".join([self.sentence, *(note for note in self.notes if note.startswith(PROMINENT))])

    def drawing_at(self, view: dict[str, str]) -> Scene | ChartSheet:
        """With these values of the address, but for those that the requests decide."""
        drawing: Scene | ChartSheet = self.drawing
        return replace(drawing, view=view | drawing.view)
