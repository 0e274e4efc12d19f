"""Give every head's attention weights, and score what each does."""

from collections.abc import Iterator

from ensy_core.base.progress import Progress
from ensy_core.layers.attention import Attention, attention
from ensy_core.tasks.layers._inside import Inside, Off


class AttentionRequest(Inside[Attention]):
    result = Attention
    most_tokens = 128  # all the weights of a longer text are too many to store and send; `head` gives one's

    off: Off = ()

    def steps(self, progress: Progress) -> Iterator[Attention]:
        yield attention(**dict(self), progress=progress)
