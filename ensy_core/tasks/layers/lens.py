"""Read every layer at every position through the logit lens."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.generation.passage import MOST_TOKENS
from ensy_core.layers.lens import MOST_FOLLOWED, PAGE_POSITIONS, ROUGH, Lens, logit_lens
from ensy_core.tasks.layers._inside import MODEL, PROMPT, Inside, Target, Token
from ensy_core.tasks.task import Many


class LensRequest(Inside[Lens]):
    result = Lens

    target: Target = None
    follow: Many[Token] = Field(default=(), max_length=MOST_FOLLOWED, description="As JSON: more tokens.")
    position: int | None = Field(default=None, ge=0, description="Where the blocks' shares are measured.")
    last: int | None = Field(default=None, ge=1, le=MOST_TOKENS, description="Read only so many positions.")

    def steps(self, progress: Progress) -> Iterator[Lens]:
        yield logit_lens(**dict(self), progress=progress)

    def remarks(self, result: Lens) -> list[str]:
        return [f"The target is “{result.labels[result.target_id]}”.", ROUGH, *result.notes]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(model=MODEL, prompt=PROMPT, last=PAGE_POSITIONS)]
