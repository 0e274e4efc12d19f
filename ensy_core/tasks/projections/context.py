"""Project the words of some sentences at every layer of a model, and score each layer."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.settings import DATA
from ensy_core.geometry.engines import ENGINES, engine_named
from ensy_core.models.loading import handle_of
from ensy_core.spaces.context import Layers, context_spaces, lay_out_layers, read_sentences
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.task import ModelName, Task

EXAMPLE = (DATA / "bank.txt").read_text()


class ContextRequest(Task[Layers]):
    result = Layers
    version = 4
    positional = ("model", "sentences")

    model: ModelName = "bert"
    sentences: str = Field(
        default_factory=lambda: EXAMPLE,
        max_length=20_000,
        description="One a line; else an example on “bank”.",
    )
    word: str = Field(default="", max_length=100, description="The word to follow.")
    engine: str = Field(default="faithful", description=", ".join(ENGINES))
    parameters: dict[str, int | float] = Field(default={}, description="Off-protocol parameters, as JSON.")

    def depends_on(self) -> Any:
        return handle_of(self.model).fingerprint, engine_named(self.engine).settle(self.parameters)

    def check(self, progress: Progress) -> None:
        read_sentences(self.sentences, self.word)
        handle_of(self.model).check()

    def steps(self, progress: Progress) -> Iterator[Layers]:
        spaces = context_spaces(self.model, self.sentences, self.word, progress=progress)
        return lay_out_layers(spaces, self.engine, self.parameters, progress)

    def remarks(self, result: Layers) -> list[str]:
        return result.projections[-1].notes

    def as_json(self, result: Layers) -> Any:
        return {"layers": [ProjectRequest().as_json(projection) for projection in result.projections]}
