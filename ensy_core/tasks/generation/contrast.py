"""List what changes most under a second prompt or temperature."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from ensy_core.base.progress import Progress
from ensy_core.generation.contrast import Contrast, field_contrast, next_token_contrast
from ensy_core.tasks.generation._prompted import (
    GridSize,
    MapName,
    Prompted,
    Step,
    Temperature,
    Text,
    ToLayer,
    check_prompt,
)


class ContrastRequest(Prompted[Contrast]):
    result = Contrast
    positional = ("model", "prompt", "prompt2")

    prompt2: Text | None = Field(default=None, description="The second prompt; the first by default.")
    temperature: Temperature = 1.0
    temperature2: Temperature = 1.0
    step: Step = None
    grid: GridSize | None = Field(default=None, description="Compare fields on this grid, not next tokens.")
    projection: MapName = "pca"
    to_layer: ToLayer = None

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        if self.grid is None:
            self.refuse_unused(
                ["projection", "to_layer"], "on the next tokens. Add a grid, to compare fields"
            )
        return self

    def check(self, progress: Progress) -> None:
        super().check(progress)
        check_prompt(self.model, self.prompt2 or self.prompt, self.response, self.chat, self.ahead())

    def steps(self, progress: Progress) -> Iterator[Contrast]:
        second = self.prompt if self.prompt2 is None else self.prompt2
        sides = ((self.prompt, self.temperature), (second, self.temperature2))
        common = (self.model, sides, self.response, self.step, self.chat)
        if self.grid is None:
            yield next_token_contrast(*common, progress)
        else:
            yield field_contrast(*common, self.grid, self.projection, self.to_layer, progress)

    def remarks(self, result: Contrast) -> list[str]:
        return [f"{result.distance:.1%} of the probability moved (total variation)."]
