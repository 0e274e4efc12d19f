"""Measure the surprisal of each token and word of a text, or of many texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.files.sources import TextSource, open_texts
from ensy_core.generation import examples
from ensy_core.generation.surprisal import MOST_TEXTS, Surprisal, encoded, surprisal
from ensy_core.models.loading import handle_of
from ensy_core.tasks.generation._prompted import Directions, Text
from ensy_core.tasks.task import Many, ModelName, Task


@dataclass(frozen=True)
class TextsRead(Result):
    texts: list[Surprisal]
    by: str  # what its table has a row for

    def table(self) -> Table:
        if self.by == "text":
            return [read.summary() for read in self.texts]
        return [
            ({"text": number} if len(self.texts) > 1 else {}) | row
            for number, read in enumerate(self.texts)
            for row in (read.table() if self.by == "token" else read.word_table())
        ]


class SurprisalRequest(Task[TextsRead]):
    result = TextsRead
    positional = ("model", "text")

    model: ModelName = examples.MODEL
    text: Text | None = Field(default=None, description="The text to read.")
    texts: Many[Text] = Field(default=(), max_length=MOST_TEXTS, description="Or several.")
    file: str | None = Field(default=None, description="Or a table of texts, or a file with one a line.")
    by: Literal["token", "word", "text"] | None = Field(
        default=None,
        description="A row for each token, word or text. Default: token for one text, else text.",
    )
    steer: Directions = ()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.text is not None) + bool(self.texts) + bool(self.file) != 1:
            raise EnsyError("Give one of text, texts and file.")
        return self

    def _texts(self) -> list[str]:
        return open_texts(TextSource(self.file)).labels if self.file else [*(self.texts or [self.text or ""])]

    def depends_on(self) -> Any:
        return handle_of(self.model).fingerprint, digest(self._texts())

    def check(self, progress: Progress) -> None:
        encoded(model := handle_of(self.model), self._texts())
        model.check()

    def steps(self, progress: Progress) -> Iterator[TextsRead]:
        by = self.by or ("text" if self.text is None else "token")
        yield TextsRead([*surprisal(self.model, self._texts(), steer=self.steer, progress=progress)], by)

    def remarks(self, result: TextsRead) -> list[str]:
        first = result.texts[0]
        whole = (
            f"{first.total_bits:.1f} bits in {len(first.bits):,} tokens: perplexity {first.perplexity:,.1f}."
        )
        return [*[whole] * (self.text is not None), *first.notes]
