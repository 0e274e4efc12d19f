"""List what changes most under a second model, prompt or sampler."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field, model_validator

from ensy_core.base.progress import Progress
from ensy_core.generation.contrast import Contrast, Side, field_contrast, next_token_contrast
from ensy_core.tasks.generation._prompted import (
    SETTINGS,
    Directions,
    GridSize,
    MapName,
    MinP,
    Penalty,
    Sampled,
    Step,
    Temperature,
    Text,
    ToLayer,
    TopK,
    TopP,
)
from ensy_core.tasks.generation.next_tokens import NextTokensRequest
from ensy_core.tasks.task import ModelName


class ContrastRequest(Sampled[Contrast]):
    result = Contrast
    positional = ("model", "prompt", "prompt2")

    model2: ModelName | None = Field(default=None, description="The second model; the first by default.")
    prompt2: Text | None = Field(default=None, description="The second prompt; the first by default.")
    temperature2: Temperature = 1.0
    top_k2: TopK = 0
    top_p2: TopP = 1.0
    min_p2: MinP = 0.0
    repetition_penalty2: Penalty = 1.0
    steer2: Directions = ()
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
        elif self.model2 not in (None, self.model):
            self.refuse_unused(["to_layer"], "between two models, whose next tokens are compared")
        return self

    def _sides(self) -> list[NextTokensRequest]:
        own = {name: getattr(self, f"{name}2") for name in ("model", "prompt", "steer", *SETTINGS)}
        second = {name: value for name, value in own.items() if value is not None}
        return [self.recast(NextTokensRequest, **changes) for changes in ({}, second)]

    def depends_on(self) -> Any:
        return [side.depends_on() for side in self._sides()]

    def check(self, progress: Progress) -> None:
        for side in self._sides():
            side.check(progress)

    def steps(self, progress: Progress) -> Iterator[Contrast]:
        first, second = (Side(side.handle(progress), side.prompt, side.sampler()) for side in self._sides())
        common = ((first, second), self.response, self.step, self.chat)
        if self.grid is None:
            yield next_token_contrast(*common, progress)
        else:
            yield field_contrast(*common, self.grid, self.projection, self.to_layer, progress)

    def remarks(self, result: Contrast) -> list[str]:
        said = [f"{result.distance:.1%} of the probability moved (total variation)."]
        if result.divergence is not None:
            said.append(f"The KL divergence of the first from the second is {result.divergence:.3f} bits.")
        if result.along:
            widest = max(result.along, key=lambda moment: moment.distance)
            said.append(f"Along the response they differ most at “{widest.token}”, by {widest.distance:.1%}.")
        return said + result.notes
