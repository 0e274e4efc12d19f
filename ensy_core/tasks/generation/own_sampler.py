"""For a page: show the sampler that a model's generation_config asks for."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.sampler import Sampler, sampler_for
from ensy_core.models.loading import handle_of
from ensy_core.tasks.task import ModelName, Task


@dataclass(frozen=True)
class OwnSampler(Result):
    sampler: Sampler

    def table(self) -> Table:
        return [asdict(self.sampler)]


class OwnSamplerRequest(Task[OwnSampler]):
    result = OwnSampler
    lane = "quick"
    positional = ("model",)

    model: ModelName

    def depends_on(self) -> Any:
        return handle_of(self.model).generation_config

    def steps(self, progress: Progress) -> Iterator[OwnSampler]:
        yield OwnSampler(sampler_for(handle_of(self.model), 1, generation_config=True))
