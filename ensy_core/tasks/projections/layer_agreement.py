"""Compare models at every layer, by the neighbours that they give the words of some sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from pydantic import Field

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.models.loading import handle_of
from ensy_core.spaces.agreement import layer_overlaps
from ensy_core.tasks.projections.anisotropy import SENTENCES
from ensy_core.tasks.task import Many, ModelName, Task

MOST_CHARACTERS = 30_000


@dataclass(frozen=True)
class LayerOverlaps:
    first: str
    second: str
    layers: list[tuple[int, int]]  # of each; where their depths differ, those at the same share of it
    overlaps: list[float]
    words: int


@dataclass(frozen=True)
class LayerAgreement(Result):
    pairs: list[LayerOverlaps]
    k: int

    def table(self) -> Table:
        return [
            {"first": pair.first, "second": pair.second, "first_layer": layers[0], "second_layer": layers[1]}
            | {"overlap": overlap, "words": pair.words}
            for pair in self.pairs
            for layers, overlap in zip(pair.layers, pair.overlaps, strict=True)
        ]


class LayerAgreementRequest(Task[LayerAgreement]):
    result = LayerAgreement
    positional = ("models",)

    models: Many[ModelName] = Field(min_length=2, max_length=8, description="Two or more.")
    sentences: Many[str] = Field(default=(), max_length=500, description="Default: 40 everyday ones.")
    k: int = Field(default=10, ge=1, le=50, description="How many neighbours count.")

    def depends_on(self) -> Any:
        return [handle_of(model).fingerprint for model in self.models], SENTENCES

    def check(self, progress: Progress) -> None:
        if (size := sum(map(len, self.sentences))) > MOST_CHARACTERS:
            raise EnsyError(f"The sentences have {size:,} characters, and may have {MOST_CHARACTERS:,}.")
        for model in self.models:
            handle_of(model).check()

    def steps(self, progress: Progress) -> Iterator[LayerAgreement]:
        models = [*map(handle_of, self.models)]
        words, overlaps = layer_overlaps(models, [*(self.sentences or SENTENCES)], self.k, progress)
        pairs = [
            LayerOverlaps(first.title, second.title, [*found], [*found.values()], words)
            for (first, second), found in zip(combinations(models, 2), overlaps, strict=True)
        ]
        yield LayerAgreement(pairs, self.k)
