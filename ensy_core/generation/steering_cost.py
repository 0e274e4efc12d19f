"""What a steering does to a text, and what it costs, beside a random direction of the same length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ensy_core.base import memo
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.branches import Branches, Path
from ensy_core.generation.passage import Passage, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler
from ensy_core.generation.steering import Steering, at_random, steered
from ensy_core.models.handle import Model


@dataclass(frozen=True)
class SteeredText:
    steering: str  # steered, plain or random
    text: str
    divergence: float  # KL from the plain model in bits, as a mean over this text's tokens
    perplexity: float  # of this text, under the plain model


@dataclass(frozen=True)
class SteeringCost(Passage):
    texts: list[SteeredText]

    def table(self) -> Table:
        return [vars(text) for text in self.texts]


def steering_cost(
    model: Model,
    prompt: str,
    response: str,
    chat: bool,
    steer: Sequence[Steering],
    steps: int,
    sampler: Sampler,
    seed: int,
    progress: Progress,
) -> Iterator[SteeringCost]:
    """Yields after each text. All three are drawn with the same random numbers."""
    passage = read_passage(model, prompt, response, chat=chat, ahead=steps - 1)
    plain = Branches(Reading(model, passage, 3 * steps, steps, progress))
    uniforms, texts, notes = (
        np.random.default_rng(seed).random(steps).tolist(),
        list[SteeredText](),
        list[str](),
    )

    def written(handle: Model) -> tuple[Path, float, float]:
        import torch

        own = Branches(Reading(handle, passage, steps, steps, progress)) if handle.pushes else plain
        path: Path = ()
        for step, uniform in enumerate(uniforms):
            own.reading.report("Writing", (len(texts) + step / steps) / 3)
            path = own.drawn(path, sampler, uniform)
        prefixes = [path[:length] for length in range(len(path))]
        its, usual = (torch.cat([*each.logits(prefixes)]).log_softmax(dim=1) for each in (own, plain))
        divergence = float((its.exp() * (its - usual)).sum(dim=1).mean() / np.log(2))
        return path, max(divergence, 0), float(usual[range(len(path)), path].mean().neg().exp())

    for name, directions in {"steered": steer, "plain": (), "random": at_random(steer)}.items():
        handle = steered(model, directions, progress)
        key = ("steered text", handle.fingerprint, passage.context().tobytes(), steps, sampler, seed)
        path, *costs = memo.get(key, partial(written, handle), most=64)
        texts.append(SteeredText(name, model.vocabulary().decode(path), *costs))
        notes = notes or [*passage.notes, *handle.notes, *sampler.notes]
        yield SteeringCost(**vars(replace(passage, notes=notes)), texts=list(texts))
