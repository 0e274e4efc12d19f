"""Give each of a model's tokens its place on the sphere."""

from collections.abc import Iterator
from typing import Self

from ensy_core.base.progress import Progress
from ensy_core.generation.atlas import SphereLayout, lay_out_sphere, layout_key
from ensy_core.generation.examples import MODEL
from ensy_core.models.loading import handle_of
from ensy_core.tasks.task import ModelName, Task


class SphereLayoutRequest(Task[SphereLayout]):
    result = SphereLayout
    positional = ("model",)

    model: ModelName = MODEL

    def key(self) -> str:
        """The key under which a sphere finds its layout, so that both are the very same."""
        return layout_key(handle_of(self.model))

    def steps(self, progress: Progress) -> Iterator[SphereLayout]:
        yield lay_out_sphere(handle_of(self.model), progress)

    def remarks(self, result: SphereLayout) -> list[str]:
        return [str(result.quality)]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls()]
