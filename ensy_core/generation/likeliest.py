"""The most probable continuations of a prompt, exactly, by best-first search."""

from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.bands import ENDED
from ensy_core.generation.branches import Branches, Path, likeliest_of
from ensy_core.generation.passage import Passage, check_range, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import Sampler
from ensy_core.generation.steering import Steer, steered
from ensy_core.models.handle import AnyModel

MOST_STEPS, MOST_COUNT, BUDGET, MOST_BUDGET = 32, 200, 3000, 50_000
_AT_ONCE = 96  # prefixes

Scored = tuple[float, Path]


@dataclass(frozen=True)
class Likeliest(Passage):
    temperature: float
    tokens: Ints  # [count, steps], the likeliest first: the end token is kept, and -1 follows it
    probabilities: Floats  # [count]
    texts: list[str]
    proved: bool  # that no other continuation is likelier than the last of these
    searched: int  # prefixes

    @property
    def paths(self) -> list[Path]:
        return [tuple(row[row != ENDED].tolist()) for row in self.tokens]

    @property
    def verdict(self) -> str:
        if self.proved:
            return (
                f"Proved: a search of {self.searched:,} prefixes left none that could lead to a likelier one."
            )
        return (
            f"Not proved: the search stopped after {self.searched:,} prefixes, so a likelier one may exist."
        )

    def table(self) -> Table:
        return [
            {"continuation": text, "probability": probability}
            for text, probability in zip(self.texts, self.probabilities.tolist(), strict=True)
        ]


def likeliest(
    model: AnyModel,
    prompt: str = "",
    steps: int = 4,
    count: int = 20,
    temperature: float = 1.0,
    *,
    budget: int = BUDGET,
    chat: bool = False,
    response: str = "",
    steer: Steer = (),
    progress: Progress = silent,
) -> Likeliest:
    """The `count` likeliest continuations of prompt and response that have `steps` tokens, or end sooner.

    A beam search finds some. Then up to `budget` prefixes are tried that are likelier than the last of those.
    """
    check_range("steps", steps, 1, MOST_STEPS)
    check_range("count", count, 1, MOST_COUNT)
    check_range("budget", budget, 1, MOST_BUDGET)
    Sampler(temperature)
    model = steered(model, steer, progress)
    passage = read_passage(model, prompt, response, chat=chat, ahead=steps - 1)
    reading = Reading(model, passage, budget + count * steps, steps, progress)
    branches = Branches(reading)

    def is_whole(path: Path) -> bool:
        return len(path) == steps or branches.has_ended(path)

    found: list[Scored] = [(1.0, ())]
    for _ in range(steps):
        found = beam_step(branches, found, count, temperature)
    waiting: list[Scored] = [(1.0, ())]
    searched = 0
    while waiting and searched < budget:
        reading.report("Searching", searched / budget)
        batch = waiting[: min(_AT_ONCE, budget - searched)]
        waiting, searched = waiting[len(batch) :], searched + len(batch)
        # More than can still be tried are kept, so that an empty list is a proof.
        room, bar = budget - searched + 1, found[-1][0] * (len(found) == count)
        floor = waiting[room - 1][0] if len(waiting) >= room else bar
        whole = {path: p for p, path in found}
        for (p, path), chances in zip(
            batch, branches.chances([path for _, path in batch], temperature), strict=True
        ):
            last = len(path) + 1 == steps
            ends = [id for id in reading.decoder.end_ids if id < len(chances) and p * chances[id] > bar]
            for id in {
                *likeliest_of(chances, count if last else room + len(ends), (bar if last else floor) / p),
                *ends,
            }:
                if is_whole(child := (*path, id)):
                    whole[child] = p * float(chances[id])
                else:
                    waiting.append((p * float(chances[id]), child))
        found = nlargest(count, ((p, path) for path, p in whole.items()))
        bar = found[-1][0] * (len(found) == count)
        waiting = nlargest(room, (scored for scored in waiting if scored[0] > bar))
    tokens = np.array([[*path, *[ENDED] * (steps - len(path))] for _, path in found], np.int32)
    return Likeliest(
        **reading.naming(passage, tokens[tokens >= 0]),
        temperature=temperature,
        tokens=tokens,
        probabilities=np.array([p for p, _ in found]),
        texts=[model.vocabulary().decode(path) for _, path in found],
        proved=not waiting,
        searched=searched,
    )


def beam_step(branches: Branches, beams: list[Scored], width: int, temperature: float) -> list[Scored]:
    """The likeliest of all that are one token longer. One that has ended stays in the race as it is."""
    living = [(p, path) for p, path in beams if not branches.has_ended(path)]
    rows = branches.chances([path for _, path in living], temperature) if living else ()
    longer = [
        (p * float(chances[id]), (*path, id))
        for (p, path), chances in zip(living, rows, strict=True)
        for id in likeliest_of(chances, width)
    ]
    return nlargest(width, [*longer, *(beam for beam in beams if beam not in living)])
