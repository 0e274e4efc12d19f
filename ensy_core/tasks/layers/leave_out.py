"""Show how an answer changes as each token of the prompt is left out."""

from collections.abc import Iterator

from ensy_core.base.progress import Progress
from ensy_core.layers.omissions import Omissions, leave_out
from ensy_core.layers.trace import MOST_TOKENS
from ensy_core.tasks.layers._inside import Inside, Target


class LeaveOutRequest(Inside[Omissions]):
    result = Omissions
    most_tokens = MOST_TOKENS

    target: Target = None

    def steps(self, progress: Progress) -> Iterator[Omissions]:
        yield leave_out(**dict(self), progress=progress)

    def remarks(self, result: Omissions) -> list[str]:
        whole = f"With every token, “{result.labels[result.target_id]}” has {result.probability:.1%}."
        return [whole, *result.notes]
