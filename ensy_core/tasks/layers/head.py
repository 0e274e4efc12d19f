"""Give one head's attention weights."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.layers.attention import MOST_TOKENS, OneHead, one_head
from ensy_core.tasks.layers._inside import Inside, Off


class HeadRequest(Inside[OneHead]):
    result = OneHead
    most_tokens = MOST_TOKENS

    block: int = Field(default=0, ge=0, description="From 0.")
    head: int = Field(default=0, ge=0, description="From 0.")
    off: Off = ()

    def steps(self, progress: Progress) -> Iterator[OneHead]:
        yield one_head(self.subject(self.handle(progress)), (self.block, self.head), self.off, progress)
