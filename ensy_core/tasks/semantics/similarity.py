"""Set two words side by side: their cosine, their neighbours, and the axes that part them."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.semantics.views import Pair, pair
from ensy_core.tasks.semantics._words import BankTask, Word


class SimilarityRequest(BankTask[Pair]):
    result = Pair
    positional = ("model", "word", "other")

    word: Word = "king"
    other: Word = "queen"
    k: int = Field(default=30, ge=1, le=200, description="Neighbours of each word.")

    def steps(self, progress: Progress) -> Iterator[Pair]:
        yield pair(*self.space_and_bank([self.word, self.other], progress), self.word, self.other, self.k)

    def remarks(self, result: Pair) -> list[str]:
        shared = result.near.all(axis=1).sum()
        return [f"Cosine {result.cosine:.4f}; {shared} shared neighbours.", *super().remarks(result)]
