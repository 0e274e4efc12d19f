"""List one point's true, false and missing neighbours, also where the layout was scored on a sample."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from ensy_core.base import memo
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.quality import TABLE_K, Quality
from ensy_core.spaces.projection import every_k, preview_layout
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.score import ScoreRequest
from ensy_core.tasks.task import Task


def _task_of(request: Any) -> str:
    given = request if isinstance(request, dict) else getattr(request, "__dict__", {})
    return "score" if {"layout", "pick"} & given.keys() else "project"


class ProbeRequest(Task[Quality]):
    result = Quality
    lane = "quick"
    cached = False
    positional = ("of", "point")

    of: Annotated[ProjectRequest, Tag("project")] | Annotated[ScoreRequest, Tag("score")] = Field(
        discriminator=Discriminator(_task_of), description="The projection's request, as JSON."
    )
    point: int = Field(ge=0, description="The point's row.")
    preview: bool = Field(default=False, description="In the PCA that shows while the engine runs.")

    def steps(self, progress: Progress) -> Iterator[Quality]:
        from ensy_core.geometry.coranking import coranking

        def coords() -> Floats:
            return (
                preview_layout(space, flat) if self.preview else results.run(self.of, progress).layout
            ).coords

        flat = isinstance(self.of, ProjectRequest) and self.of.flat
        space = self.of.space(progress)
        if self.point >= len(space):
            raise EnsyError(f"There is no row {self.point}: the rows are 0 to {len(space) - 1}.")
        layout = memo.get(("probed layout", self.of.key(), self.preview), coords)
        yield coranking(space.vectors, layout, every_k(space), rows=[self.point])

    def table(self, result: Quality) -> Table:
        found = result.probe(self.point, min(TABLE_K, result.ks[-1]))
        return [{"kind": kind, "row": row, "cosine": cosine} for kind in found for row, cosine in found[kind]]
