"""Continue a prompt steered, plain and with a random direction, and measure what the steering costs."""

from collections.abc import Iterator

from pydantic import ConfigDict, Field

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.generation.steering_cost import SteeringCost, steering_cost
from ensy_core.generation.swarm import MOST_STEPS
from ensy_core.models.loading import handle_of
from ensy_core.tasks.generation._prompted import Sampled, Seed


class SteeringRequest(Sampled[SteeringCost]):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # `steps` is a method here
    result = SteeringCost

    length: int = Field(default=20, ge=1, le=MOST_STEPS, alias="steps", description="Tokens in each.")
    seed: Seed = 0

    def ahead(self) -> int:
        return self.length - 1

    def check(self, progress: Progress) -> None:
        if not self.steer:
            raise EnsyError('Give a direction to steer by, such as steer=[{"axis": "happiness"}].')
        super().check(progress)

    def steps(self, progress: Progress) -> Iterator[SteeringCost]:
        passage = handle_of(self.model), self.prompt, self.response, self.chat
        yield from steering_cost(*passage, self.steer, self.length, self.sampler(), self.seed, progress)
