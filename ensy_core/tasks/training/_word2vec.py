"""Shared by the Word2Vec tasks: a run is named by its corpus and settings, and retrained if it is gone."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ensy_core.base import disk, memo
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import pack, unpack
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.stages import last
from ensy_core.files import sources
from ensy_core.spaces.space import Space
from ensy_core.tasks.task import Many, Task
from ensy_core.training import texts
from ensy_core.training.corpus import prepare
from ensy_core.training.report import Run
from ensy_core.training.settings import Settings

Name = Annotated[str, Field(max_length=1000)]


class RunTask[R: Result](Task[R], Settings):
    corpus: Name = Field(
        default="wikipedia", description="wikipedia, wikitext-2, a text file, or a name from word2vec_text."
    )

    def depends_on(self) -> Any:
        return RunTask.version, texts.revision_of(self.corpus)

    def check(self, progress: Progress) -> None:
        def count() -> int:
            return len(prepare(texts.open_text(self.corpus, progress), self.min_count, progress).vocabulary)

        key = disk.key(
            "vocabulary", RunTask.version, self.corpus, texts.revision_of(self.corpus), self.min_count
        )
        self._settings().checked_size(
            memo.get(("vocabulary size", key), lambda: disk.remember(key, int, count))
        )

    def train(self, progress: Progress) -> Iterator[Run]:
        """The run as it grows. Once whole, it is stored."""
        from ensy_core.training.word2vec import train

        text = texts.open_text(self.corpus, progress)
        for run in train(texts.title_of(self.corpus), text, self._settings(), progress):
            yield run
        disk.write(key := self._run_key(), pack(run))
        memo.get(("run", key), lambda: run, most=2)

    def run(self, progress: Progress) -> Run:
        """The stored run. The opening one ships without vectors: all who need them share one training."""

        def find(report: Progress) -> Run:
            return unpack(data, Run) if (data := disk.read(key)) else last(self.train(report))

        key = self._run_key()
        return memo.load(("run", key), find, progress, most=2)

    def _settings(self) -> Settings:
        return Settings(**self.model_dump(include=set(Settings.model_fields)))

    def _run_key(self) -> str:
        return disk.key(
            "word2vec run", RunTask.version, self.corpus, self._settings(), texts.revision_of(self.corpus)
        )


class CheckpointsTask[R: Result](RunTask[R]):
    imported: Many[Name] = Field(
        default=(), max_length=101, description="A checkpoint file to use in place of a run; one an epoch."
    )

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        if self.imported:
            self.refuse_unused(["corpus", *Settings.model_fields], "on imported checkpoints")
        return self

    def check(self, progress: Progress) -> None:
        if not self.imported:
            super().check(progress)

    def depends_on(self) -> Any:
        return list(map(sources.revision_of, self.imported)) or super().depends_on()

    def checkpoints(self, progress: Progress) -> dict[int, Space]:
        """By epoch, in order. Imported files that state no epoch are numbered as they were given."""
        if not self.imported:
            return dict(enumerate(self.run(progress).checkpoints))
        found: dict[int, Space] = {}
        for number, name in enumerate(self.imported, 1):
            space = sources.open_space(name, "all", progress=progress)
            epoch = number if space.origin.epoch is None else space.origin.epoch
            if (other := found.setdefault(epoch, space)) is not space:
                names = f"{other.origin.name} and {space.origin.name}"
                raise EnsyError(f"{names} are both epoch {epoch}. Import one checkpoint an epoch.")
        return dict(sorted(found.items()))
