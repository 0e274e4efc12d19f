"""For a page: hand the server a text to train on. The name that comes back is a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.tasks.task import Task
from ensy_core.training.texts import MOST_CHARACTERS, keep_text


@dataclass(frozen=True)
class KeptText(Result):
    corpus: str

    def table(self) -> Table:
        return [{"corpus": self.corpus}]


class TextRequest(Task[KeptText]):
    result = KeptText
    lane = "quick"
    cached = False  # the text may have expired, and must then be stored again
    positional = ("text",)

    text: str = Field(max_length=MOST_CHARACTERS, description="Running text.")

    def steps(self, progress: Progress) -> Iterator[KeptText]:
        yield KeptText(keep_text(self.text))
