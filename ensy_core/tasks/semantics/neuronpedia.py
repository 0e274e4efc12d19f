"""Have Neuronpedia run a large model on a text. The text leaves this machine, and the site keeps it."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.semantics.bundles import FeatureReading
from ensy_core.tasks.semantics._words import ReadingTask


class NeuronpediaRequest(ReadingTask):
    result = FeatureReading
    positional = ("text", "other")

    text: str = Field(max_length=500, description="A word or short phrase.")
    source: str = Field(
        default="gemma-2-2b/20-gemmascope-res-16k", max_length=200, description="MODEL/SOURCE."
    )
    background: int = Field(
        default=100, ge=10, le=700, description="Fixed words, fetched once, to rank against."
    )

    def steps(self, progress: Progress) -> Iterator[FeatureReading]:
        from ensy_core.semantics.neuronpedia import search_all

        yield search_all(self.source, self.texts, self.background, progress)
