"""List the words nearest to a word."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.similarity import Ranking, neighbors
from ensy_core.tasks.semantics._words import Word, WordSpaceTask


@dataclass(frozen=True)
class NeighborsInSpace(Result):
    neighbors: Ranking
    notes: list[str]

    def table(self) -> Table:
        return [{"word": word, "cosine": cosine} for word, cosine in self.neighbors]


class NeighborsRequest(WordSpaceTask[NeighborsInSpace]):
    result = NeighborsInSpace
    positional = ("model", "word")

    word: Word = "king"
    k: int = Field(default=10, ge=1, le=10_000, description="How many.")

    def steps(self, progress: Progress) -> Iterator[NeighborsInSpace]:
        found = neighbors(self.space_with([self.word], progress), self.word, self.k)
        yield NeighborsInSpace(found, found.notes)

    def remarks(self, result: NeighborsInSpace) -> list[str]:
        return result.notes
