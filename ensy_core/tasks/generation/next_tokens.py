"""List the likeliest next tokens, and what a sampler leaves of them."""

from collections.abc import Iterator

from ensy_core.base.progress import Progress
from ensy_core.generation.next_tokens import NextTokens, next_tokens
from ensy_core.tasks.generation._prompted import Sampled, Step


class NextTokensRequest(Sampled[NextTokens]):
    result = NextTokens

    step: Step = None

    def ahead(self) -> int:
        return 0

    def steps(self, progress: Progress) -> Iterator[NextTokens]:
        yield next_tokens(**dict(self), progress=progress)

    def remarks(self, result: NextTokens) -> list[str]:
        return [*result.sentences(), *result.notes]
