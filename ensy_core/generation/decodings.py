"""One prompt continued in three ways: greedily, by a beam search and by a sampler."""

from dataclasses import dataclass, replace

import numpy as np

from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.branches import Branches, Path
from ensy_core.generation.likeliest import Scored, beam_step
from ensy_core.generation.passage import Passage, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler
from ensy_core.models.handle import Model

WIDTH = 4  # of the beam


@dataclass(frozen=True)
class Decoding:
    method: str
    text: str
    tokens: Path
    bits: float  # its surprisal, at temperature 1


@dataclass(frozen=True)
class Decodings(Passage):
    ways: list[Decoding]

    def table(self) -> Table:
        return [{"method": way.method, "continuation": way.text, "bits": way.bits} for way in self.ways]


def decodings(
    model: Model,
    prompt: str,
    response: str,
    chat: bool,
    steps: int,
    sampler: Sampler,
    seed: int,
    progress: Progress,
) -> Decodings:
    """Greedy decoding takes the sampler's penalty, and the beam search none of its settings."""
    passage = read_passage(model, prompt, response, chat=chat, ahead=steps - 1)
    reading = Reading(model, passage, (WIDTH + 2) * steps, steps, progress)
    branches = Branches(reading)
    beams: list[Scored] = [(1.0, ())]
    greedy: Path = ()
    sampled: Path = ()
    for step, uniform in enumerate(np.random.default_rng(seed).random(steps).tolist()):
        reading.report("Decoding", step / steps)
        branches.logits([greedy, sampled, *(path for _, path in beams)])  # so that they share one pass
        greedy = branches.drawn(greedy, replace(sampler, temperature=0.0), 0)
        sampled = branches.drawn(sampled, sampler, uniform)
        beams = beam_step(branches, beams, WIDTH, 1)

    def described(method: str, path: Path) -> Decoding:
        rows = branches.chances([path[:length] for length in range(len(path))], 1)
        bits = -sum(float(np.log2(chances[id])) for id, chances in zip(path, rows, strict=True))
        return Decoding(method, model.vocabulary().decode(path), path, bits)

    ways = [*map(described, ("greedy", "beam", "sample"), (greedy, beams[0][1], sampled), strict=True)]
    named = reading.naming(passage, *(np.array(way.tokens) for way in ways), notes=sampler.notes)
    return Decodings(**named, ways=ways)
