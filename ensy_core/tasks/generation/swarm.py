"""Sample many continuations of a prompt, and list the commonest."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import ConfigDict, Field

from ensy_core.base.progress import Progress
from ensy_core.generation.swarm import (
    MOST_PARTICLES,
    MOST_ROWS,
    MOST_STEPS,
    ROWS,
    Swarm,
    swarm_stages,
)
from ensy_core.tasks.generation._prompted import OPENING, Sampled, Seed, paced


class SwarmRequest(Sampled[Swarm]):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # `steps` is a method here
    result = Swarm

    particles: int = Field(default=200, ge=1, le=MOST_PARTICLES, description="Continuations to sample.")
    length: int = Field(default=8, ge=1, le=MOST_STEPS, alias="steps", description="Tokens in each.")
    seed: Seed = 0
    rows: int = Field(default=ROWS, ge=1, le=MOST_ROWS, description="Tokens named at each position.")

    def ahead(self) -> int:
        return self.length - 1

    def steps(self, progress: Progress) -> Iterator[Swarm]:
        arguments: dict[str, Any] = self.model_dump(exclude={"steer"}) | {"model": self.handle(progress)}
        yield from paced(swarm_stages(**arguments, progress=progress))

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(**OPENING)]
