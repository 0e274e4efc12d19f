"""What the lens, attention and the trace share: the text, the position that is read, and a chosen token."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.generation.passage import Passage, check_range, mask_of, read_passage, tidy_text
from ensy_core.models.handle import Model

if TYPE_CHECKING:
    from torch import Tensor

    from ensy_core.models.network import Network
    from ensy_core.models.tree import PlainTree

Token = str | int  # its text, with any leading space, or its id


@dataclass
class Subject:
    model: Model
    passage: Passage
    notes: list[str]

    @classmethod
    def of(cls, model: Model, prompt: str, response: str, chat: bool, most: int | None = None) -> Subject:
        passage = read_passage(model, prompt, response, chat=chat, ahead=0, or_encoder=True)
        if most and (length := len(passage.context())) > most:
            raise EnsyError(f"The text has {length:,} tokens, and this view takes {most:,}. Shorten it.")
        return cls(model, passage, [*passage.notes, *model.notes])

    @property
    def ids(self) -> Ints:
        return self.passage.context()

    @property
    def causal(self) -> bool:
        return self.model.architecture == "decoder-only"

    def position(self, asked: int | None = None) -> int:
        """By default the last, or an encoder's first blank."""
        if asked is not None:
            check_range("position", asked, 0, len(self.ids) - 1)
            return asked
        blanks = np.flatnonzero(self.ids == mask_of(self.model))
        return int(blanks[0]) if len(blanks) else len(self.ids) - 1

    def answer_position(self) -> int:
        if not self.causal and mask_of(self.model) not in self.ids:
            raise EnsyError(f"{self.model.title} answers by filling a blank. Write ___ where it should.")
        return self.position()

    def predictor(self, progress: Progress) -> Network:
        network = self.model.network(progress)
        if network.module.get_output_embeddings() is None:
            raise EnsyError(f"{self.model.title} has no head to guess tokens with. Choose a language model.")
        return network

    def rerunner(self, ids: Ints, progress: Progress) -> PlainTree:
        """A tree whose trunk can be run again with changes."""
        network = self.predictor(progress)
        from ensy_core.models.tree import RERUN_TOKENS, PlainTree

        if self.causal:
            return self.model.decoder().tree(ids, RERUN_TOKENS + len(ids), 0, progress)
        return PlainTree(network, ids, 0, progress)

    def token_id(self, token: Token) -> int:
        """Of a text that splits, the first token is taken, and a note says so."""
        vocabulary = self.model.vocabulary()
        if not isinstance(token, str):
            check_range("A token's id", token, 0, vocabulary.ids[-1])
            return int(token)
        if not (
            ids := vocabulary.continuation("a", tidy_text(token)) if token[:1] == " " else self._bare(token)
        ):
            raise EnsyError(f"“{token}” is no token of {self.model.title}. Type a word.")
        if len(ids) > 1:
            first = vocabulary.label(ids[0])
            self.notes.append(f"“{token.strip()}” is {len(ids)} tokens, so its first is followed: “{first}”.")
        return ids[0]

    def _bare(self, token: str) -> list[int]:
        return self.model.vocabulary().encode(tidy_text(token), special=False)

    def naming(self, *ids: Any) -> dict[str, Any]:
        """The passage's fields, to start a result that also holds the tokens `ids`."""
        named = self.model.vocabulary().labels(id for part in ids for id in np.ravel(part))
        return vars(self.passage) | {"labels": self.passage.labels | named, "notes": list(self.notes)}

    def without_padding(self, scores: Tensor) -> Tensor:
        """[n, V]: less the rows of the table after the last token."""
        return scores[:, : self.model.vocabulary().ids[-1] + 1]
