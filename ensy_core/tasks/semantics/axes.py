"""Score a bank of axes in a space, and place words on them."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.semantics.views import Placed, place
from ensy_core.tasks.semantics._words import BankTask, Word
from ensy_core.tasks.task import Many


class AxesRequest(BankTask[Placed]):
    result = Placed
    positional = ("model", "words")

    words: Many[Word] = Field(default=(), max_length=5000, description="The words to place.")

    def steps(self, progress: Progress) -> Iterator[Placed]:
        yield place(*self.space_and_bank(self.words, progress), self.words)
