"""Solve an analogy: the words nearest to WORD - MINUS + PLUS."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.semantics.views import Analogy, worked_analogy
from ensy_core.tasks.semantics._words import Word, WordSpaceTask


class AnalogyRequest(WordSpaceTask[Analogy]):
    result = Analogy
    positional = ("model", "word", "minus", "plus")

    word: Word = "king"
    minus: Word = "man"
    plus: Word = "woman"
    k: int = Field(default=10, ge=1, le=1000, description="How many answers.")

    def steps(self, progress: Progress) -> Iterator[Analogy]:
        words = (self.word, self.minus, self.plus)
        yield worked_analogy(self.space_with(words, progress), *words, self.k)

    def remarks(self, result: Analogy) -> list[str]:
        return [result.caveat(), *result.notes, *result.space.sentences()]
