"""Take a selection's rows with their vectors; with --out, write them, to be laid out on their own."""

from collections.abc import Iterator
from dataclasses import replace

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.trust import for_visitor
from ensy_core.files.limits import VISITORS
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.convert import SpaceAnswer
from ensy_core.tasks.projections.select import Selecting


class SubsetRequest(Selecting[Space], SpaceAnswer):
    result = Space

    def steps(self, progress: Progress) -> Iterator[Space]:
        if not len(rows := self.chosen(space := self.of.space(progress), progress)[0]):
            raise EnsyError("No row meets all of that.")
        if for_visitor.get():
            VISITORS.check("This selection", rows=len(rows), dimensions=space.vectors.shape[1])
        part = space.take(rows, f"{len(rows):,} of the {len(space):,} rows of {space.origin.name}.")
        yield replace(part, origin=replace(space.origin, name=f"{space.origin.name}, {len(rows):,} rows"))
