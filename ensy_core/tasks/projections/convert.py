"""Say what a file of vectors holds; with --out, write it or a model's words in another format.

The ending of --out chooses: .txt, .vec, .bin, .csv, .tsv, .npz, .parquet, .json, or .zip for the Projector.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

from pydantic import Field, model_validator

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.base.trust import for_visitor
from ensy_core.files import read_vectors, vector_bytes
from ensy_core.files.formats import WITH_LAYOUTS, WRITERS
from ensy_core.files.limits import VISITORS
from ensy_core.files.sources import extent_of, is_file, open_space
from ensy_core.geometry.engines import ENGINES, engine_named
from ensy_core.geometry.layout import checked_size
from ensy_core.spaces.space import Space, project
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ChosenWords, ProjectRequest, WordList
from ensy_core.tasks.task import Many, ModelName, Task


class SpaceAnswer(Task[Space]):
    """How a space is printed and sent."""

    cached = False  # the result is as large as its source, and no quicker to read

    def table(self, result: Space) -> Table:
        return []

    def remarks(self, result: Space) -> list[str]:
        return [result.summary(), *result.notes]

    def as_json(self, result: Space) -> Any:
        """The vectors themselves go to a file."""
        described = {name: getattr(result, name) for name in ("origin", "labels", "columns", "notes")}
        return {
            "rows": len(result),
            "dimensions": result.vectors.shape[1],
            **described,
            "layouts": [*result.layouts],
        }

    def export(self, result: Space, suffix: str) -> bytes:
        return vector_bytes(result, suffix)


class ConvertRequest(SpaceAnswer):
    result = Space
    positional = ("model",)

    model: ModelName = Field(description="A file of vectors, or a model.")
    metadata: str | None = Field(default=None, description="A file of labels, one row a vector.")
    label: str | None = Field(default=None, description="The table's column of labels.")
    vectors: str | None = Field(default=None, description="Its column of vectors, or how their names begin.")
    classes: str | None = Field(default=None, description="Its column to colour by.")
    words: ChosenWords = "lexicon"
    without: WordList = Field(default=(), description="A word to leave out.")
    first: int | None = Field(default=None, ge=1, description="Keep only this many rows.")
    engines: Many[str] = Field(
        default=(), max_length=len(ENGINES), description="Add this engine's layout; in a .zip, as a bookmark."
    )
    ready_only: bool = Field(default=False, description="Skip engines whose layout is not in the cache yet.")

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        if not self.engines:
            self.refuse_unused(["ready_only"], "without engines")
        return self

    def check(self, progress: Progress) -> None:
        if for_visitor.get():
            rows, dimensions = extent_of(self.model, self.words, self.without, progress)
            VISITORS.check("This space", rows=(rows := min(rows, self.first or rows)), dimensions=dimensions)
            for engine in () if self.ready_only else self.engines:
                checked_size(engine_named(engine), rows)

    def steps(self, progress: Progress) -> Iterator[Space]:
        space = self._space(progress).first(self.first)
        layouts = {}
        for engine in self.engines:
            title = engine_named(engine).title
            request = ProjectRequest(model=self.model, engine=engine, words=self.words, without=self.without)
            if not (self._reads_anew or self.first) and results.lookup(request, request.key()):
                layouts[title] = results.run(request).layout.coords
            elif not self.ready_only:
                layouts[title] = project(space, engine, progress=progress).coords
        yield replace(space, layouts=layouts | space.layouts)

    @property
    def _reads_anew(self) -> bool:
        return bool(self.metadata or self.label or self.vectors or self.classes)

    def _space(self, progress: Progress) -> Space:
        if not self._reads_anew:
            return open_space(self.model, self.words, self.without, progress)
        if not is_file(self.model) or self.words != "lexicon" or self.without:
            raise EnsyError(
                "--metadata, --label, --vectors and --classes are for a whole file of vectors. Convert "
                "that first, then choose its words."
            )
        return read_vectors(
            self.model,
            self.metadata,
            label=self.label,
            vectors=self.vectors,
            classes=self.classes,
            progress=progress,
        )

    def export(self, result: Space, suffix: str) -> bytes:
        if suffix in WRITERS and suffix not in WITH_LAYOUTS:
            self.refuse_unused(
                ["engines"], f"in {suffix}, which holds no layout. Write {', '.join(WITH_LAYOUTS)}"
            )
        return super().export(result, suffix)
