"""What the requests about words share."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.files import read_text
from ensy_core.semantics.axes import anchors_of
from ensy_core.semantics.bank import Bank, built_in_bank, parse_bank
from ensy_core.semantics.bundles import FeatureReading
from ensy_core.semantics.words import MOST_REMOVED, word_revision, word_space
from ensy_core.spaces.lookup import look_up
from ensy_core.spaces.space import Space
from ensy_core.tasks.task import ModelName, Task

Word = Annotated[str, Field(max_length=200)]


class QuickTask[R: Result](Task[R]):
    """Answers beside a running job, and sooner than the disk cache could store the answer."""

    lane = "quick"

    @property
    def cached(self) -> bool:  # type: ignore[override]
        return self in self.shipped()


class WordSpaceTask[R: Result](QuickTask[R]):
    model: ModelName = Field(
        default="gpt2", description="A model, a sentence encoder, glove, or a vector file."
    )
    centre: bool | None = Field(
        default=None, description="Subtract the mean word; by default, except from files."
    )
    remove: int | None = Field(
        default=None, ge=0, le=MOST_REMOVED, description="Leading components to take out."
    )

    def depends_on(self) -> Any:
        return word_revision(self.model)

    def space(self, progress: Progress) -> Space:
        return word_space(self.model, centre=self.centre, remove=self.remove, progress=progress)

    def space_with(self, words: Iterable[str], progress: Progress, *, estimates: bool = True) -> Space:
        """Ready for these words. One that needs the model would else load it with no progress to show."""
        look_up(space := self.space(progress), words, progress, estimates=estimates)
        return space


class BankTask[R: Result](WordSpaceTask[R]):
    bank: Bank | Annotated[str, Field(max_length=1000)] | None = Field(
        default=None, description="An axis bank in place of the built-in one: its JSON, or its file."
    )

    def depends_on(self) -> Any:
        return super().depends_on(), self.cached and built_in_bank()

    def space_and_bank(self, words: Iterable[str], progress: Progress) -> tuple[Space, Bank]:
        anchors_of(space := self.space_with(words, progress), bank := self._chosen_bank(), progress)
        return space, bank

    def _chosen_bank(self) -> Bank:
        if isinstance(self.bank, str):
            return parse_bank(read_text(self.bank))
        return self.bank or built_in_bank()

    def remarks(self, result: Any) -> list[str]:
        return [*result.space.sentences(), *result.notes]


class ReadingTask(QuickTask[FeatureReading]):
    text: str = Field(default="king", max_length=500, description="A word or short phrase.")
    other: str | None = Field(default=None, max_length=500, description="Another, to compare it with.")

    @property
    def texts(self) -> list[str]:
        return [self.text, self.other] if self.other and self.other.strip() else [self.text]

    def remarks(self, result: FeatureReading) -> list[str]:
        return result.remarks()
