"""Map a Word2Vec run's commonest words at every epoch, aligned and clustered."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.tasks.training._word2vec import CheckpointsTask
from ensy_core.training.atlas import Atlas, Engine, Words, chart


class MapRequest(CheckpointsTask[Atlas]):
    result = Atlas
    positional = ("corpus",)

    words: Words = Field(default="nouns", description="nouns (with adjectives) or all.")
    engine: Engine = Field(default="tsne", description="tsne or pca.")

    def steps(self, progress: Progress) -> Iterator[Atlas]:
        return chart(self.checkpoints(progress), self.words, self.engine, progress)

    def remarks(self, result: Atlas) -> list[str]:
        trust = f"Trustworthiness at K = {result.trust_k} is {result.trust[-1]:.3f} in the last epoch."
        return [f"{len(result.words):,} of {result.vocabulary:,} words. {trust}", *result.notes]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(), cls(words="all")]
