"""Train Word2Vec, and report the loss and WordSim-353 of each epoch.

--out with .txt or .bin writes the last epoch's vectors in word2vec's format.
"""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from ensy_core.base.progress import Progress, silent
from ensy_core.tasks.training._word2vec import RunTask
from ensy_core.training.report import TrainingReport


class TrainRequest(RunTask[TrainingReport]):
    result = TrainingReport
    positional = ("corpus",)

    again: bool = Field(default=False, description="Train even if this run is stored.")

    @property
    def cached(self) -> bool:  # type: ignore[override]
        return not self.again

    def steps(self, progress: Progress) -> Iterator[TrainingReport]:
        return (run.report for run in self.train(progress))

    def remarks(self, result: TrainingReport) -> list[str]:
        return [
            f"{result.corpus}: {result.words_read:,} words, a vocabulary of {result.vocabulary:,}.",
            f"Subsampling at {result.settings.subsample:.2g}; {result.wordsim[0].pairs} WordSim pairs held.",
            *result.notes,
        ]

    def export(self, result: TrainingReport, suffix: str) -> bytes:
        if suffix in (".csv", ".json"):
            return super().export(result, suffix)
        from ensy_core.files import vector_bytes

        return vector_bytes(self.run(silent).checkpoints[-1], suffix)

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls()]
