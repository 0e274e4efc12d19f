"""Compare models by the neighbours that they give the same words."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.spaces.agreement import Agreement, agreement
from ensy_core.tasks.projections.project import ChosenWords, SpaceTask
from ensy_core.tasks.task import Many, ModelName, Task


class AgreementRequest(Task[Agreement]):
    result = Agreement
    positional = ("models",)

    models: Many[ModelName] = Field(default=DEFAULT_MODELS, max_length=12, description="Two or more.")
    words: ChosenWords = "lexicon"
    k: int = Field(default=10, ge=1, le=50, description="How many neighbours count.")

    def _sources(self) -> list[SpaceTask[Any]]:
        return [SpaceTask(model=model, words=self.words) for model in self.models]

    def depends_on(self) -> Any:
        return [source.depends_on() for source in self._sources()]

    def check(self, progress: Progress) -> None:
        for source in self._sources():
            source.check(progress)

    def steps(self, progress: Progress) -> Iterator[Agreement]:
        yield agreement([source.space(progress) for source in self._sources()], self.k, progress=progress)

    def table(self, result: Agreement) -> Table:
        return [
            {"word": dispute.word, "overlap": dispute.overlap}
            | {name: ", ".join(near) for name, near in zip(result.names, dispute.neighbours, strict=True)}
            for dispute in result.disputes
        ]

    def remarks(self, result: Agreement) -> list[str]:
        return [
            f"{first} and {second} share {result.overlap[a, b]:.1%} of a word's {result.k} neighbours."
            for a, first in enumerate(result.names)
            for b, second in enumerate(result.names[:a])
        ]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls()]
