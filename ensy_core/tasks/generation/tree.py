"""Lay out the likeliest continuations and three decodings as a tree of exact probabilities."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import ConfigDict, Field

from ensy_core.base.progress import Progress
from ensy_core.generation.passage import read_passage
from ensy_core.generation.text_tree import DEEPEST, MOST_GROWN, TextTree, text_tree
from ensy_core.tasks import results
from ensy_core.tasks.generation._prompted import Sampled, Seed
from ensy_core.tasks.generation.decodings import DecodingsRequest
from ensy_core.tasks.generation.likeliest import LikeliestRequest
from ensy_core.tasks.task import Many

MOST_STEPS, MOST_COUNT = 8, 40


class TreeRequest(Sampled[TextTree]):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # `steps` is a method here
    result = TextTree

    length: int = Field(default=4, ge=1, le=MOST_STEPS, alias="steps", description="Tokens in each.")
    count: int = Field(default=10, ge=1, le=MOST_COUNT, description="Continuations to find.")
    seed: Seed = 0
    grown: Many[Annotated[Many[int], Field(max_length=DEEPEST)]] = Field(
        default=(), max_length=MOST_GROWN, description="As JSON: paths of token ids that get more branches."
    )

    def ahead(self) -> int:
        return DEEPEST

    def steps(self, progress: Progress) -> Iterator[TextTree]:
        model, sampler = self.handle(progress), self.sampler()
        best = results.run(self.recast(LikeliestRequest, temperature=sampler.temperature), progress)
        decoded = results.run(self.recast(DecodingsRequest, steps=DecodingsRequest().length), progress)
        passage = read_passage(model, self.prompt, self.response, chat=self.chat, ahead=self.ahead())
        yield text_tree(model, passage, sampler, best, decoded, self.grown, progress)

    def remarks(self, result: TextTree) -> list[str]:
        return [result.verdict, *result.notes]
