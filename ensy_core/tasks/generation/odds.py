"""Give a prompt's entropy and the probability of a chosen response in one row, as a sweep needs them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.passage import read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import entropy
from ensy_core.tasks.generation._prompted import Sampled


@dataclass(frozen=True)
class Odds(Result):
    entropy: float  # bits, of the token after the prompt
    likeliest: str
    tokens: int  # of the response
    probability: float  # the model's, of exactly those tokens
    sampling: float  # the sampler's

    def table(self) -> Table:
        return [asdict(self)]


class OddsRequest(Sampled[Odds]):
    result = Odds

    def ahead(self) -> int:
        return 0

    def steps(self, progress: Progress) -> Iterator[Odds]:
        passage = read_passage(
            model := self.handle(progress), self.prompt, self.response, chat=self.chat, ahead=0
        )
        reading, said = Reading(model, passage, 0, 0, progress), passage.response_ids
        both = self.sampler().both(
            reading.logits, reading.decoder.padding_ids, reading.seen(np.arange(len(said) + 1))
        )
        own, drawn = (float(chances[np.arange(len(said)), said].double().prod()) for chances in both)
        likeliest = model.vocabulary().label(int(both[0][0].argmax()))
        yield Odds(float(entropy(both[0][0])), likeliest, len(said), own, drawn)
