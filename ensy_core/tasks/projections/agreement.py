"""Compare models by the neighbours that they give the same words."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.spaces.agreement import Agreement, agreement
from ensy_core.tasks.projections.project import ChosenWords, SpaceTask
from ensy_core.tasks.task import Many, ModelName, Task

COVERS = "This compares the vectors that words start from. For what the layers do, see layer-agreement."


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

    def remarks(self, result: Agreement) -> list[str]:
        return [*result.sentences(), *[COVERS] * (not result.prose)]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls()]
