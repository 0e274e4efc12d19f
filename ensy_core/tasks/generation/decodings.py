"""Continue a prompt greedily, by a beam search and by one sample."""

from collections.abc import Iterator

from pydantic import ConfigDict, Field

from ensy_core.base.progress import Progress
from ensy_core.generation.decodings import Decodings, decodings
from ensy_core.generation.swarm import MOST_STEPS
from ensy_core.tasks.generation._prompted import Sampled, Seed


class DecodingsRequest(Sampled[Decodings]):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # `steps` is a method here
    result = Decodings

    length: int = Field(default=24, ge=1, le=MOST_STEPS, alias="steps", description="Tokens in each.")
    seed: Seed = 0

    def ahead(self) -> int:
        return self.length - 1

    def steps(self, progress: Progress) -> Iterator[Decodings]:
        passage = self.handle(progress), self.prompt, self.response, self.chat
        yield decodings(*passage, self.length, self.sampler(), self.seed, progress)
