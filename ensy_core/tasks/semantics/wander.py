"""Find the axes that a word loads on, its neighbours, and the directions that they vary along."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.semantics.views import Wander, wander
from ensy_core.tasks.semantics._words import BankTask, Word


class WanderRequest(BankTask[Wander]):
    result = Wander
    positional = ("model", "word")

    word: Word = "king"
    k: int = Field(default=50, ge=1, le=200, description="How many neighbours.")

    def steps(self, progress: Progress) -> Iterator[Wander]:
        yield wander(*self.space_and_bank([self.word], progress), self.word, self.k)

    def remarks(self, result: Wander) -> list[str]:
        directions = [
            f"Direction {number}, {found.share:.0%} of the variance nearby: {', '.join(found.low)} to "
            f"{', '.join(found.high)}{f' (like {found.resembles})' if found.resembles else ''}."
            for number, found in enumerate(result.directions, 1)
        ]
        return [f"Nearest: {', '.join(result.labels[1:11])}.", *directions, *super().remarks(result)]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls()]
