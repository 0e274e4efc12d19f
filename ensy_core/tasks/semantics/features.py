"""Read a word or short phrase as a bundle of sparse-autoencoder features."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.models.loading import handle_of
from ensy_core.semantics.bundles import FeatureReading
from ensy_core.tasks.semantics._words import ReadingTask
from ensy_core.tasks.task import ModelName


class FeaturesRequest(ReadingTask):
    result = FeatureReading
    positional = ("model", "text", "other")

    model: ModelName | None = Field(default=None, description="By default the autoencoder's own, else gpt2.")
    sae: str | None = Field(
        default=None, max_length=1000, description="A published autoencoder: OWNER/REPO/FOLDER, or a folder."
    )
    layer: int | None = Field(default=None, ge=0, description="Blocks below the states; by default half.")
    neuronpedia: bool = Field(
        default=False, description="Send the features' numbers there, for explanations."
    )

    def depends_on(self) -> Any:
        return self.cached and handle_of("gpt2").fingerprint

    def steps(self, progress: Progress) -> Iterator[FeatureReading]:
        from ensy_core.semantics.features import read_features

        yield read_features(
            self.model,
            self.texts,
            sae=self.sae,
            layer=self.layer,
            neuronpedia=self.neuronpedia,
            progress=progress,
        )

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(model="gpt2")]
