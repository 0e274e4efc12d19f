"""Map a model's whole vocabulary to the plane."""

from collections.abc import Iterator
from typing import Self

from ensy_core.base.progress import Progress
from ensy_core.generation.atlas import PROJECTIONS, TokenMap, draw_map, map_key
from ensy_core.generation.examples import MODEL
from ensy_core.models.loading import handle_of
from ensy_core.tasks.generation._prompted import MapName
from ensy_core.tasks.task import ModelName, Task


class TokenMapRequest(Task[TokenMap]):
    result = TokenMap
    positional = ("model", "projection")

    model: ModelName = MODEL
    projection: MapName = "pca"

    def key(self) -> str:
        """The key under which a field finds its map, so that both are the very same."""
        return map_key(handle_of(self.model), self.projection)

    def steps(self, progress: Progress) -> Iterator[TokenMap]:
        yield draw_map(handle_of(self.model), self.projection, progress)

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls.model_validate({"projection": projection}) for projection in PROJECTIONS]
