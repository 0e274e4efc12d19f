"""Find where an answer is carried, by patching one prompt's run into another's."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.layers.trace import MOST_TOKENS, Patch, Trace, trace_stages
from ensy_core.models.loading import handle_of
from ensy_core.tasks.generation._prompted import Text, paced
from ensy_core.tasks.layers._inside import FOIL, MODEL, OTHER, PROMPT, Inside, Target


class TraceRequest(Inside[Trace]):
    result = Trace
    positional = ("model", "prompt", "other")
    most_tokens = MOST_TOKENS

    other: Text = Field(default="", description="The prompt that is run again with each patch.")
    target: Target = None
    foil: Target = None
    patch: Patch = Field(default="states", description="What is carried: states, heads or mlps.")

    def check(self, progress: Progress) -> None:
        super().check(progress)
        self.subject(handle_of(self.model), self.other)

    def steps(self, progress: Progress) -> Iterator[Trace]:
        first, second = self.subject(model := self.handle(progress)), self.subject(model, self.other)
        yield from paced(trace_stages(first, second, self.target, self.foil, self.patch, progress))

    def remarks(self, result: Trace) -> list[str]:
        return [result.stakes(), *result.notes]

    @classmethod
    def shipped(cls) -> list[Self]:
        return [
            cls(model=MODEL, prompt=PROMPT, other=OTHER, foil=f" {FOIL}", patch=patch)
            for patch in ("states", "heads", "mlps")
        ]
