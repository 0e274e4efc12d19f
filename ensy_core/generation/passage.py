"""A prompt and a response as the model reads them."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.result import Result
from ensy_core.models.handle import Model
from ensy_core.models.menu import title_of

MOST_CHARACTERS = 100_000
MOST_TOKENS = 8192
MOST_RESPONSE = 128  # tokens
_BLANK = re.compile(r"_{3,}|\[MASK\]|<mask>")

_TRAILING_SPACE = (
    "The prompt ends in a space. A word's token begins with its own space, so the model now expects "
    "something unusual, such as a digit."
)
_JOINED = "The response does not begin with a space, so it continues the prompt's last word."


@dataclass(frozen=True)
class Passage(Result):
    model: str  # as a request names it
    text: str  # the prompt, with the chat template or the start token that stands in for an empty one
    prompt_ids: Ints  # [L]
    response_ids: Ints  # [R]
    labels: dict[int, str]  # of every token id in the result
    notes: list[str]
    dtype: str = field(default="float32", kw_only=True)  # of the weights; logits are always float32

    @property
    def title(self) -> str:
        return title_of(self.model)

    def context(self, step: int | None = None) -> Ints:
        """The prompt and the response's first `step` tokens, or all of them."""
        return np.concatenate([self.prompt_ids, self.response_ids[:step]])

    def checked_step(self, step: int | None) -> int:
        """How many of the response's tokens are read: all, unless `step` says fewer."""
        check_range("step", step or 0, 0, len(self.response_ids))
        return len(self.response_ids) if step is None else step


def read_passage(
    model: Model, prompt: str, response: str, *, chat: bool, ahead: int, or_encoder: bool = False
) -> Passage:
    """Tokenise, and refuse before any weights are loaded. The view needs `ahead` more positions."""
    if (kind := model.architecture) == "encoder-only" and or_encoder and not chat:
        prompt, response = with_masks(model, tidy_text(prompt) + tidy_text(response)), ""
    elif kind != "decoder-only":
        raise EnsyError(
            f"{model.title} is an {kind} model: it does not continue a text token by token. "
            "Choose a causal model, such as smollm2 or gpt2, or read the text's surprisal."
        )
    prompt, response = tidy_text(prompt), tidy_text(response)
    config, vocabulary = model.config, model.vocabulary()
    text = model.as_chat(prompt) if chat else prompt
    ids = vocabulary.encode(text, special=not chat)
    if not ids:
        ids = [_start_token(model, config)]
        text = vocabulary.decode(ids)
    answer = vocabulary.continuation(text, response)
    _check_length(model, len(ids), len(answer), ahead)
    if max(ids + answer) >= config.get("vocab_size", np.inf):
        raise EnsyError(f"The text holds a special token that {model.title} has no embedding for. Remove it.")
    notes = [_TRAILING_SPACE] if text.endswith(" ") else []
    if text[-1:].isalpha() and response[:1].isalpha() and " " in text:
        notes.append(_JOINED)
    labels = vocabulary.labels(ids + answer)
    prompt_ids, response_ids = np.array(ids, np.int32), np.array(answer, np.int32)
    return Passage(model.name, text, prompt_ids, response_ids, labels, notes, dtype=model.dtype)


def mask_of(model: Model) -> int | None:
    """The token that an encoder fills in."""
    ids = map(model.vocabulary().tokenizer.token_to_id, ("[MASK]", "<mask>"))
    return next((id for id in ids if id is not None), None) if model.architecture == "encoder-only" else None


def with_masks(model: Model, text: str) -> str:
    """Each blank, such as ___, as an encoder's own mask token."""
    return text if (mask := mask_of(model)) is None else _BLANK.sub(model.vocabulary().text(mask), text)


def context_of(model: Model) -> int:
    """The most tokens that are read."""
    names = ("max_position_embeddings", "n_positions", "max_seq_len")
    return min(MOST_TOKENS, *(model.config.get(name) or MOST_TOKENS for name in names))


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Bounds that are ints ask for a whole number."""
    kinds = (int, np.integer) if isinstance(low, int) else (int, float, np.integer, np.floating)
    if not (isinstance(value, kinds) and low <= value <= high):
        kind = "a whole number" if isinstance(low, int) else "a number"
        raise EnsyError(f"{name} must be {kind} from {low:,} to {high:,}; got {value!r}.")


def tidy_text(text: str) -> str:
    if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
        raise EnsyError(f"A prompt or response must be text of at most {MOST_CHARACTERS:,} characters.")
    return text.encode(errors="replace").decode()  # half of an emoji, as from a cut-off paste


def _start_token(model: Model, config: dict[str, Any]) -> int:
    for name in ("bos_token_id", "eos_token_id"):
        if config.get(name) is not None:
            return int(np.ravel(config[name])[0])
    raise EnsyError(f"{model.title} has no start token, so it cannot begin from nothing. Type a prompt.")


def _check_length(model: Model, prompt: int, response: int, ahead: int) -> None:
    if response > MOST_RESPONSE:
        raise EnsyError(
            f"The response has {response:,} tokens, and at most {MOST_RESPONSE} can be played. "
            "Move its beginning into the prompt."
        )
    if (excess := prompt + response + ahead - (context := context_of(model))) > 0:
        raise EnsyError(
            f"The prompt is too long for {model.title}'s context of {context:,} tokens: it has {prompt:,}, "
            f"and {response + ahead} more must follow it. Shorten it by {excess:,}."
        )
