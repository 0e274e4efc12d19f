"""List one point's true, false and missing neighbours, also where the layout was scored on a sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import Discriminator, Field, Tag, field_validator

from ensy_core.base import memo
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.job import Lane
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.quality import TABLE_K, Quality
from ensy_core.spaces.projection import every_k, preview_layout
from ensy_core.spaces.topics import Level, Topics, topics
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.score import ScoreRequest
from ensy_core.tasks.task import Task


def _task_of(request: Any) -> str:
    given = request if isinstance(request, dict) else getattr(request, "__dict__", {})
    return "score" if {"layout", "pick"} & given.keys() else "project"


@dataclass(frozen=True)
class LaidOut:
    coords: Floats
    levels: list[Level]


class OnLayout[R: Result](Task[R]):
    """A quick question about a finished layout."""

    lane: ClassVar[Lane] = "quick"
    cached = False

    of: Annotated[ProjectRequest, Tag("project")] | Annotated[ScoreRequest, Tag("score")] = Field(
        discriminator=Discriminator(_task_of),
        description="A file of vectors or a model, or a projection's request as JSON.",
    )

    @field_validator("of", mode="before")
    @classmethod
    def _named(cls, of: Any) -> Any:
        return {"model": of} if isinstance(of, str) else of

    def laid_out(self, progress: Progress) -> LaidOut:
        def read() -> LaidOut:
            return LaidOut((found := results.run(self.of, progress)).layout.coords, found.topics)

        return memo.get(("laid out", self.of.key()), read)

    def topics(self, progress: Progress) -> Topics:
        """A small layout of words comes with none, so they are found now."""
        found = self.laid_out(progress)
        return (
            Topics(found.levels)
            if found.levels
            else topics(self.of.space(progress), found.coords, progress=progress)
        )


class ProbeRequest(OnLayout[Quality]):
    result = Quality
    positional = ("of", "point")

    point: int = Field(ge=0, description="The point's row.")
    preview: bool = Field(default=False, description="In the PCA that shows while the engine runs.")

    def steps(self, progress: Progress) -> Iterator[Quality]:
        from ensy_core.geometry.coranking import coranking

        flat = isinstance(self.of, ProjectRequest) and self.of.flat
        space = self.of.space(progress)
        if self.point >= len(space):
            raise EnsyError(f"There is no row {self.point}: the rows are 0 to {len(space) - 1}.")
        if self.preview:
            coords = memo.get(("previewed", self.of.key()), lambda: preview_layout(space, flat).coords)
        else:
            coords = self.laid_out(progress).coords
        yield coranking(space.cloud, coords, every_k(space), rows=[self.point])

    def table(self, result: Quality) -> Table:
        found = result.probe(self.point, min(TABLE_K, result.ks[-1]))
        return [{"kind": kind, "row": row, "cosine": cosine} for kind in found for row, cosine in found[kind]]
