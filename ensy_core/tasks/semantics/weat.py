"""Test whether the words X lean to A rather than B more than the words Y do (WEAT)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ensy_core.base.progress import Progress
from ensy_core.base.segmenter import split_list
from ensy_core.semantics.views import About, about
from ensy_core.semantics.weat import CAVEAT, Weat, weat
from ensy_core.tasks.semantics._words import Word, WordSpaceTask
from ensy_core.tasks.task import Many


def _split(given: Any) -> Any:
    texts = isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)
    return split_list(",".join(given) + ",") if texts else given


Words = Annotated[
    Many[Word],
    Field(max_length=2000, description="Words, with commas between."),
    BeforeValidator(_split),
]


@dataclass(frozen=True, eq=False)
class WeatInSpace(Weat):
    space: About


class WeatRequest(WordSpaceTask[WeatInSpace]):
    result = WeatInSpace
    positional = ("model",)

    x: Words
    y: Words
    a: Words
    b: Words
    seed: int = Field(default=0, ge=0, description="For lists too long to try every split of.")
    estimates: bool = Field(default=True, description="Take words that the model splits, as estimates.")

    def steps(self, progress: Progress) -> Iterator[WeatInSpace]:
        lists = (self.x, self.y, self.a, self.b)
        space = self.space_with(sum(lists, ()), progress, estimates=self.estimates)
        yield WeatInSpace(
            **vars(weat(space, *lists, seed=self.seed, estimates=self.estimates)), space=about(space)
        )

    def remarks(self, result: WeatInSpace) -> list[str]:
        return [result.finding(), result.verdict(), CAVEAT, *result.notes, *result.space.sentences()]
