"""Measure how unevenly a model's vectors fill their space: the embeddings, or every layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field, model_validator

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.settings import DATA
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.anisotropy import Anisotropy, anisotropy
from ensy_core.models.in_context import word_states
from ensy_core.models.loading import handle_of
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.tasks.projections.project import SpaceTask

SENTENCES = (DATA / "sentences.txt").read_text().splitlines()


@dataclass(frozen=True)
class Profile(Result):
    layers: list[Anisotropy]  # from layer 0, the embedding table

    def table(self) -> Table:
        return [{"layer": number} | layer.table()[0] for number, layer in enumerate(self.layers)]


class AnisotropyRequest(SpaceTask[Profile]):
    result = Profile
    positional = ("model",)

    layers: bool = Field(default=False, description="At every layer, on the words of 40 everyday sentences.")

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        if self.layers:
            self.refuse_unused(
                ["words", "without"], "at every layer, where the words are those of fixed sentences"
            )
        return self

    def check(self, progress: Progress) -> None:
        handle_of(self.model).check() if self.layers else self.checked_rows(progress)

    def depends_on(self) -> Any:
        return handle_of(self.model).fingerprint if self.layers else super().depends_on(), SENTENCES

    def steps(self, progress: Progress) -> Iterator[Profile]:
        if self.layers:
            yield Profile([*map(anisotropy, word_states(handle_of(self.model), SENTENCES, progress).states)])
        else:
            yield Profile([anisotropy(self.space(progress).vectors)])

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(model=model, layers=layers) for model in DEFAULT_MODELS for layers in (False, True)]
