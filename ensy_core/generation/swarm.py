"""The particle swarm behind the Sankey diagram: many sampled continuations of one prompt."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Unpack

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.base.stages import last
from ensy_core.generation.bands import ENDED, OTHER, Column, column
from ensy_core.generation.passage import Passage, check_range, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Rules, Sampler, sampler_for, softmax
from ensy_core.generation.steering import Steer, steered
from ensy_core.models.handle import AnyModel
from ensy_core.models.loading import handle_of

if TYPE_CHECKING:
    import pandas

    from ensy_core.generation.particles import Particles

MOST_PARTICLES, MOST_STEPS, MOST_ROWS, MOST_SEED = 20_000, 64, 40, 2**32 - 1
ROWS = 9
_COMMONEST = 10
_BROKEN = "\N{REPLACEMENT CHARACTER}"


@dataclass(frozen=True)
class Continuation:
    text: str
    count: int
    probability: float  # the model's, for exactly these tokens


@dataclass(frozen=True)
class Swarm(Passage):
    particles: int  # as asked for; a partial result may hold fewer of these, and fewer steps
    steps: int
    temperature: float
    sampler: Sampler
    tokens: Ints  # [particles, steps]: the end token is kept, and -1 follows it
    chances: Floats  # [particles, steps]: the model's probability of each token drawn, given its past
    sampling: Floats  # [particles, steps]: the sampler's
    texts: list[str]  # [particles]
    columns: list[Column]  # [steps]
    continuations: list[list[Continuation]]  # [steps]: the commonest of each length
    response_probabilities: Floats  # [R]

    def text_through(self, step: int, token: int) -> str:
        """The commonest way to this token, in whole characters.

        A token may be part of one. It is then completed as most particles went on, or else left off.
        """
        path = next(band.path for band in self.columns[step].bands if band.token == token)
        whole, broken, _ = path.partition(_BROKEN)
        passing = (
            text for text, drawn in zip(self.texts, self.tokens[:, step], strict=True) if drawn == token
        )
        endings = Counter(
            text[len(whole) : len(whole) + 1] for text in passing if broken and text.startswith(whole)
        )
        del endings[_BROKEN]
        return whole + "".join(ending for ending, _ in endings.most_common(1))

    def band_table(self, side: str) -> Table:
        names = self.labels | {OTHER: "(other)", ENDED: "(ended)"}
        return [
            {"side": side, "position": position, "token_id": band.token, "token": names[band.token]}
            | {"particles": band.count, "living": one.living, "mean_probability": band.probability}
            for position, one in enumerate(self.columns, 1)
            for band in one.bands
        ]

    def table(self) -> Table:
        return [
            {
                "continuation": one.text,
                "particles": one.count,
                "of": len(self.tokens),
                "probability": one.probability,
            }
            for one in self.continuations[-1]
        ]

    def to_pandas(self) -> pandas.DataFrame:
        """One row a particle, with the model's probability of exactly its tokens."""
        import pandas

        odds = np.where(self.tokens == ENDED, 1, self.chances).prod(axis=1, dtype=float)
        ids = [path[path != ENDED].tolist() for path in self.tokens]
        return pandas.DataFrame({"continuation": self.texts, "probability": odds, "token_ids": ids})


def swarm(
    model: AnyModel,
    prompt: str = "",
    particles: int = 200,
    steps: int = 8,
    temperature: float = 1.0,
    seed: int = 0,
    *,
    rows: int = ROWS,
    chat: bool = False,
    response: str = "",
    steer: Steer = (),
    progress: Progress = silent,
    **rules: Unpack[Rules],
) -> Swarm:
    """Sample continuations, with a sampler as in `next_tokens`. Each column names its `rows` likeliest."""
    model = steered(model, steer, progress)
    stages = swarm_stages(
        model, prompt, particles, steps, temperature, seed, rows, chat, response, progress, **rules
    )
    return last(stages)()


def swarm_stages(
    model: AnyModel,
    prompt: str,
    particles: int,
    steps: int,
    temperature: float,
    seed: int,
    rows: int,
    chat: bool,
    response: str,
    progress: Progress,
    **rules: Unpack[Rules],
) -> Iterator[Callable[[], Swarm]]:
    """Yields after each column and each later wave of particles. Calling a stage gives the swarm so far."""
    check_range("particles", particles, 1, MOST_PARTICLES)
    check_range("steps", steps, 1, MOST_STEPS)
    check_range("seed", seed, 0, MOST_SEED)
    check_range("rows", rows, 1, MOST_ROWS)
    sampler = sampler_for(model := handle_of(model), temperature, **rules)
    passage = read_passage(model, prompt, response, chat=chat, ahead=steps - 1)
    reading = Reading(model, passage, 0, steps, progress)
    model.network(progress)  # first, since it imports PyTorch its own way
    from ensy_core.generation.particles import Particles

    crowd = Particles(reading, particles, steps, sampler, seed)
    for count, reached in crowd.run():
        yield partial(_gather, reading, crowd, count, reached, rows)


def _gather(reading: Reading, crowd: Particles, count: int, steps: int, rows: int) -> Swarm:
    vocabulary, said = reading.model.vocabulary(), reading.passage.response_ids
    tokens, chances = crowd.tokens[:count, :steps].copy(), crowd.chances[:count, :steps].copy()
    means = crowd.totals[:steps] / np.maximum((crowd.tokens[:, :steps] != ENDED).sum(axis=0), 1)[:, None]
    columns = [column(tokens, t, means[t], rows, said[t : t + 1], vocabulary) for t in range(steps)]
    named = np.array([band.token for one in columns for band in one.bands])
    expected = (
        softmax(reading.own_logits[: len(said)], crowd.sampler.temperature, reading.decoder.padding_ids)
        .cpu()
        .numpy()
    )

    def text(path: Ints) -> str:
        return vocabulary.decode(path[path != ENDED])

    def commonest(length: int) -> list[Continuation]:
        keys = [path.tobytes() for path in tokens[:, :length]]
        one_of = {key: particle for particle, key in enumerate(keys)}
        odds = np.where(tokens == ENDED, 1, chances)[:, :length].prod(axis=1, dtype=float)
        counts = Counter(keys)
        best = sorted(counts, key=lambda key: (-counts[key], -odds[one_of[key]]))[:_COMMONEST]
        return [
            Continuation(text(tokens[one_of[k], :length]), counts[k], float(odds[one_of[k]])) for k in best
        ]

    return Swarm(
        **reading.naming(reading.passage, tokens[tokens >= 0], named[named >= 0], notes=crowd.sampler.notes),
        particles=len(crowd.tokens),
        steps=crowd.tokens.shape[1],
        temperature=crowd.sampler.temperature,
        sampler=crowd.sampler,
        tokens=tokens,
        chances=chances,
        sampling=crowd.sampling[:count, :steps].copy(),
        texts=[text(path) for path in tokens],
        columns=columns,
        continuations=[commonest(length + 1) for length in range(steps)],
        response_probabilities=expected[np.arange(len(said)), said],
    )
