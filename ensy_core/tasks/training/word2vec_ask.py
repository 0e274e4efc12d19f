"""Follow a word's neighbours, the similarity of two or an analogy of three through a Word2Vec run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.history import (
    Closeness,
    Standings,
    analogy_history,
    neighbor_history,
    similarity_history,
)
from ensy_core.spaces.space import Space
from ensy_core.tasks.task import Many
from ensy_core.tasks.training._word2vec import CheckpointsTask

Question = Literal["neighbors", "similarity", "analogy"]

OPENING: dict[Question, tuple[str, ...]] = {
    "neighbors": ("music",),
    "similarity": ("sodium", "potassium"),
    "analogy": ("son", "father", "mother"),
}


@dataclass(frozen=True)
class EpochHistory(Result):
    epochs: list[int]
    history: Closeness | Standings

    def table(self) -> Table:
        history = self.history
        if isinstance(history, Closeness):
            rows = zip(self.epochs, history.cosines, history.typical, strict=True)
            return [{"epoch": epoch, "cosine": cosine, "typical pair": mean} for epoch, cosine, mean in rows]
        return [
            {"epoch": epoch, "rank": rank, "word": word, "cosine": cosine}
            for epoch, ranking in zip(self.epochs[::-1], history.rankings[::-1], strict=True)
            for rank, (word, cosine) in enumerate(ranking, 1)
        ]


class AskRequest(CheckpointsTask[EpochHistory]):
    result = EpochHistory
    lane = "quick"
    positional = ("question", "words")

    question: Question = Field(description="neighbors, similarity or analogy.")
    words: Many[Annotated[str, Field(max_length=200)]] = Field(
        max_length=3, description="One word, two, or for an analogy A B C, which asks for A - B + C."
    )
    k: int = Field(default=10, ge=1, le=100, description="How many words to list.")

    @model_validator(mode="after")
    def _enough_words(self) -> Self:
        if len(self.words) != (needed := len(OPENING[self.question])):
            raise EnsyError(f"The number of words for {self.question} is {needed}; got {len(self.words)}.")
        if self.question == "similarity":
            self.refuse_unused(["k"], "on the similarity of two words")
        return self

    def steps(self, progress: Progress) -> Iterator[EpochHistory]:
        yield self.answer(self.checkpoints(progress))

    def answer(self, checkpoints: Mapping[int, Space]) -> EpochHistory:
        epochs, spaces, words = list(checkpoints), list(checkpoints.values()), self.words
        if self.question == "neighbors":
            return EpochHistory(epochs, neighbor_history(spaces, words[0], self.k))
        if self.question == "similarity":
            return EpochHistory(epochs, similarity_history(spaces, words[0], words[1]))
        return EpochHistory(epochs, analogy_history(spaces, words[0], words[1], words[2], self.k))

    @classmethod
    def shipped(cls) -> list[Self]:
        """Only the opening panel's. The page's other two get the vectors trained before the first click."""
        return [cls(question="neighbors", words=OPENING["neighbors"])]
