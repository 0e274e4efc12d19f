"""Find the most probable continuations of a prompt, exactly."""

from collections.abc import Iterator

from pydantic import ConfigDict, Field

from ensy_core.base.progress import Progress
from ensy_core.generation.likeliest import BUDGET, MOST_BUDGET, MOST_COUNT, MOST_STEPS, Likeliest, likeliest
from ensy_core.tasks.generation._prompted import Prompted, Temperature


class LikeliestRequest(Prompted[Likeliest]):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # `steps` is a method here
    result = Likeliest

    length: int = Field(default=4, ge=1, le=MOST_STEPS, alias="steps", description="Tokens in each.")
    count: int = Field(default=20, ge=1, le=MOST_COUNT, description="Continuations to find.")
    temperature: Temperature = 1.0
    budget: int = Field(default=BUDGET, ge=1, le=MOST_BUDGET, description="Prefixes to try, at most.")

    def ahead(self) -> int:
        return self.length - 1

    def steps(self, progress: Progress) -> Iterator[Likeliest]:
        yield likeliest(**self.model_dump(), progress=progress)

    def remarks(self, result: Likeliest) -> list[str]:
        return [result.verdict, *result.notes]
