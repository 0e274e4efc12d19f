"""Show where each token on a grid over the vocabulary would lead next."""

from collections.abc import Iterator

import pydantic

from ensy_core.base.progress import Progress
from ensy_core.generation.field import GRID, MOST_TOP, TOP, Field, vector_field
from ensy_core.tasks.generation._prompted import (
    FromLayer,
    GridSize,
    MapName,
    Sampled,
    Step,
    ToLayer,
)


class FieldRequest(Sampled[Field]):
    result = Field

    grid: GridSize = GRID
    top: int = pydantic.Field(default=TOP, ge=1, le=MOST_TOP, description="Targets for each source.")
    projection: MapName = "pca"
    from_layer: FromLayer = 0
    to_layer: ToLayer = None
    step: Step = None

    def steps(self, progress: Progress) -> Iterator[Field]:
        yield vector_field(**dict(self), progress=progress)

    def remarks(self, result: Field) -> list[str]:
        named = ", ".join(f"“{result.labels[id]}” {count}" for id, count in result.attractors.items())
        filled = f"{len(result.source_ids)} of {result.grid**2} vertices have a token"
        return [f"{filled}. Attractors: {named}.", *result.notes]
