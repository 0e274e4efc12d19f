"""Score a layout that was made elsewhere, as it is."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.files import add_layout, read_vectors
from ensy_core.files.layouts import placed
from ensy_core.files.sources import is_file, open_space, revision_of
from ensy_core.files.vectors import fingerprint
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.spaces.projection import Projection, score
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.project import ChosenWords, ProjectionTask
from ensy_core.tasks.task import ModelName


class ScoreRequest(ProjectionTask):
    result = Projection
    positional = ("model", "layout")

    model: ModelName
    layout: str | None = Field(
        default=None, description="A file of 2D or 3D positions, or Projector bookmarks."
    )
    pick: str | None = Field(default=None, description="Which layout, where there are several.")
    words: ChosenWords = "lexicon"
    classes: str | None = Field(default=None, description="The silhouette's column; else the first.")

    def depends_on(self) -> Any:
        positions = self.layout and fingerprint(self.layout)
        return revision_of(self.model, self.words), frozen_lexicon().sha256, positions

    def steps(self, progress: Progress) -> Iterator[Projection]:
        yield score(*placed(self._space(progress), self.pick), self.classes, progress)

    def space(self, progress: Progress) -> Space:
        return placed(self._space(progress), self.pick)[0]

    def _space(self, progress: Progress) -> Space:
        if self.layout and is_file(self.model) and self.words == "lexicon":
            # Read together, positions without labels stay in step when a row of zeros is left out.
            return read_vectors(self.model, layout=self.layout, progress=progress)
        space = open_space(self.model, self.words, progress=progress)
        return add_layout(space, self.layout) if self.layout else space
