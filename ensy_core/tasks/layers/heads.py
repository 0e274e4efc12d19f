"""Score and sketch every head on a text of any length, with some switched off."""

from collections.abc import Iterator
from typing import Self

from ensy_core.base.progress import Progress
from ensy_core.layers.attention import MOST_TOKENS, Heads, heads
from ensy_core.tasks.layers._inside import MODEL, PROMPT, Inside, Off


class HeadsRequest(Inside[Heads]):
    result = Heads
    most_tokens = MOST_TOKENS

    off: Off = ()

    def steps(self, progress: Progress) -> Iterator[Heads]:
        yield heads(self.subject(self.handle(progress)), self.off, progress)

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(model=MODEL, prompt=PROMPT)]
