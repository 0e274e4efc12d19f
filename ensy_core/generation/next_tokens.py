"""What the model may say next, and what each rule of a sampler leaves of that."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.branches import likeliest_of
from ensy_core.generation.passage import Passage, read_passage
from ensy_core.generation.reading import Reading
from ensy_core.generation.sampler import CUTS, Rules, Sampler, entropy, sampler_for
from ensy_core.generation.steering import Steer, steered
from ensy_core.models.handle import AnyModel

_LISTED = 50


@dataclass(frozen=True)
class Cut:
    rule: str
    survivors: int  # tokens, after this rule and those before it
    removed: float  # the mass that this rule takes, of the whole


@dataclass(frozen=True)
class NextTokens(Passage):
    sampler: Sampler
    step: int  # tokens of the response that were read
    probabilities: Floats  # [V] by token id: the model's, at the sampler's temperature
    sampling: Floats  # [V]: what is drawn from
    ids: Ints  # the likeliest by either, in the model's order
    cuts: list[Cut]  # those in use, in order
    entropy: float  # bits, of the model's
    sampling_entropy: float

    def table(self) -> Table:
        return [
            {"token_id": id, "token": self.labels[id]}
            | {"probability": float(self.probabilities[id]), "sampling": float(self.sampling[id])}
            for id in self.ids.tolist()
        ]

    def sentences(self) -> list[str]:
        after = f", and {self.sampling_entropy:.2f} after the sampler" * bool(self.sampler.rules)
        return [
            *(
                f"{cut.rule} removes {cut.removed:.1%} and leaves {cut.survivors:,} tokens."
                for cut in self.cuts
            ),
            f"The entropy is {self.entropy:.2f} bits{after}.",
        ]


def next_tokens(
    model: AnyModel,
    prompt: str = "",
    temperature: float = 1.0,
    *,
    chat: bool = False,
    response: str = "",
    step: int | None = None,
    steer: Steer = (),
    progress: Progress = silent,
    **rules: Unpack[Rules],
) -> NextTokens:
    """The whole distribution after the prompt and the response's first `step` tokens, or all of them.

    `top_k`, `top_p`, `min_p` and `repetition_penalty` set the sampler, or `generation_config=True` takes the
    model's own. Asking again with another sampler runs no model.
    """
    sampler = sampler_for(model := steered(model, steer, progress), temperature, **rules)
    reading = Reading(model, read_passage(model, prompt, response, chat=chat, ahead=0), 0, 0, progress)
    step = reading.passage.checked_step(step)
    given = reading.logits[step, None], reading.decoder.padding_ids, reading.seen(step)
    both, uncut = sampler.both(*given), sampler.uncut(*given)[0].cpu().numpy()
    probabilities, sampling = (chances[0].cpu().numpy() for chances in both)
    ids = np.union1d(*(likeliest_of(chances, _LISTED) for chances in (probabilities, sampling)))
    ids = ids[np.argsort(-probabilities[ids], kind="stable")].astype(np.int32)
    left = [uncut > 0, *((uncut >= floor) & (uncut > 0) for floor in sampler.floors(uncut))]
    return NextTokens(
        **reading.naming(reading.passage, ids, notes=sampler.notes),
        sampler=sampler,
        step=step,
        probabilities=probabilities,
        sampling=sampling.copy(),
        ids=ids,
        cuts=[
            Cut(rule, int(after.sum()), float(uncut[before & ~after].sum()))
            for rule, before, after in zip(CUTS, left, left[1:], strict=False)
            if rule in sampler.rules
        ],
        entropy=float(entropy(both[0])),
        sampling_entropy=float(entropy(both[1])),
    )
