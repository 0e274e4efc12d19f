"""How an answer changes as each token of the prompt is left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.generation.passage import Passage
from ensy_core.generation.steering import Steer, steered
from ensy_core.layers.subject import Subject, Token
from ensy_core.layers.trace import MOST_TOKENS
from ensy_core.models.handle import AnyModel


@dataclass(frozen=True)
class Omissions(Passage):
    target_id: int
    probability: float  # the target's, after the whole text
    positions: Ints  # [n]: those left out, which are all but an encoder's blank
    probabilities: Floats  # [n]: the target's without each
    likeliest_ids: Ints  # [n]: the answer without each

    def table(self) -> Table:
        return [
            {"position": at, "left_out": self.labels[self.context()[at]], "probability": p}
            | {"likeliest": self.labels[id]}
            for at, p, id in zip(
                self.positions.tolist(), self.probabilities.tolist(), self.likeliest_ids.tolist(), strict=True
            )
        ]


def leave_out(
    model: AnyModel,
    prompt: str,
    target: Token | None = None,
    *,
    chat: bool = False,
    response: str = "",
    steer: Steer = (),
    progress: Progress = silent,
) -> Omissions:
    """Run the prompt once without each of its tokens. `target` is by default the model's own answer."""
    subject = Subject.of(steered(model, steer, progress), prompt, response, chat, MOST_TOKENS)
    ids, answered = subject.ids, subject.answer_position()
    if len(ids) < 2:
        raise EnsyError("The prompt is one token, so none can be left out. Write a longer one.")
    network = subject.predictor(progress)
    state = network.run(ids[None], [network.layers]).states[network.layers][:, answered]
    whole = subject.without_padding(network.unembed(state).softmax(dim=1))[0]
    target_id = int(whole.argmax()) if target is None else subject.token_id(target)
    tree, places = subject.rerunner(ids[:-1], progress), np.arange(len(ids), dtype=np.int32)
    # The answer moves one place to the left when a token before it goes.
    groups = (
        {-1: places}
        if subject.causal
        else {answered - 1: places[:answered], answered: places[answered + 1 :]}
    )
    probabilities, likeliest = [], []
    for position, gone in groups.items():

        def change(runs: Ints, positions: Ints, gone: Ints = gone) -> dict[str, Any]:
            return {"ids": ids[positions + (positions >= gone[runs])]}

        for ends in tree.rerun(np.minimum(gone, len(ids) - 2), change, position) if len(gone) else ():
            chances = subject.without_padding(network.unembed(ends).softmax(dim=1))
            probabilities += chances[:, target_id].tolist()
            likeliest += chances.argmax(dim=1).tolist()
    return Omissions(
        **subject.naming(target_id, likeliest),
        target_id=target_id,
        probability=float(whole[target_id]),
        positions=np.concatenate([*groups.values()]),
        probabilities=np.array(probabilities, np.float32),
        likeliest_ids=np.array(likeliest, np.int32),
    )
