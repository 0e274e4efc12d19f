"""Search a map by meaning or text, or select by column, topic or place; say what sets those rows apart."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.lasso import inside
from ensy_core.spaces.search import cosines_to, highest
from ensy_core.spaces.selection import Selection, containing, described, meeting
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.probe import OnLayout
from ensy_core.tasks.task import Many

HITS = 100
Line = Annotated[str, Field(max_length=2000)]


class Selecting[R: Result](OnLayout[R]):
    """A task on the rows that meet all of these."""

    positional = ("of",)

    like: Line | None = Field(default=None, description="Keep those nearest in meaning to this text.")
    k: int = Field(default=HITS, ge=1, le=10_000, description="How many of those.")
    contains: Line | None = Field(default=None, description="Keep those that hold this text, in any case.")
    where: Many[Line] = Field(default=(), max_length=100, description="A condition, such as 'stars >= 4'.")
    topic: tuple[int, int] | None = Field(default=None, description="As JSON: its level and its number.")
    lasso: Many[tuple[float, float]] = Field(
        default=(), max_length=200, description="As JSON: the corners of a shape in the layout's x and y."
    )
    camera: Many[float] = Field(
        default=(), max_length=12, description="For a shape drawn in 3D: the 3 x 4 matrix onto its plane."
    )

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        if not self.like:
            self.refuse_unused(["k"], "without like")
        if not self.lasso:
            self.refuse_unused(["camera"], "without a lasso")
        if len(self.lasso) in (1, 2) or len(self.camera) not in (0, 12):
            raise EnsyError("A lasso has three corners or more, and a camera twelve numbers.")
        return self

    def chosen(self, space: Space, progress: Progress) -> tuple[Ints, Floats | None]:
        """The rows; and of a search by meaning, their cosines."""
        kept = meeting(space, self.where)
        if self.contains:
            kept &= containing(space, self.contains)
        if self.lasso:
            camera = np.reshape(self.camera, (3, 4)) if self.camera else None
            kept &= inside(self.laid_out(progress).coords, np.array(self.lasso), camera)
        if self.topic:
            kept &= self._in_topic(*self.topic, progress)
        rows = np.flatnonzero(kept)
        if not (self.like and len(rows)):
            return rows, None
        cosines = cosines_to(space, self.like, progress)
        rows = rows[highest(cosines[rows], self.k)]
        return rows, cosines[rows]

    def _in_topic(self, depth: int, number: int, progress: Progress) -> np.ndarray:
        levels = self.topics(progress).levels
        if depth not in range(len(levels)) or number not in range(len(levels[depth].topics)):
            raise EnsyError(f"This layout has no topic {number} at level {depth}.")
        return levels[depth].of_row == number


class SelectRequest(Selecting[Selection]):
    result = Selection

    def steps(self, progress: Progress) -> Iterator[Selection]:
        space = self.of.space(progress)
        yield described(space, *self.chosen(space, progress))

    def table(self, result: Selection) -> Table:
        return result.with_rows(self.of.space(silent).row_table)

    def remarks(self, result: Selection) -> list[str]:
        return result.sentences()
