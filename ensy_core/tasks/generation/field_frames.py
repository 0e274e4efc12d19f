"""For a page: compute a field for every temperature, along a response and through the layers."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.generation.field import GRID, FieldFrames, field_frames, lay_grid
from ensy_core.tasks.generation._prompted import (
    OPENING,
    FromLayer,
    GridSize,
    MapName,
    Penalty,
    Prompted,
    ToLayer,
    paced,
)


class FieldFramesRequest(Prompted[FieldFrames]):
    result = FieldFrames

    grid: GridSize = GRID
    projection: MapName = "pca"
    from_layer: FromLayer = 0
    to_layer: ToLayer = None
    repetition_penalty: Penalty = 1.0
    sweep: int | None = Field(
        default=None, ge=0, description="The step of the response that gets every layer."
    )

    def steps(self, progress: Progress) -> Iterator[FieldFrames]:
        reading, grid = lay_grid(
            self.handle(progress), self.prompt, self.response, self.chat, self.grid, self.projection, progress
        )
        yield from paced(
            field_frames(reading, grid, self.from_layer, self.to_layer, self.sweep, self.repetition_penalty)
        )

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(**OPENING, sweep=0)]
