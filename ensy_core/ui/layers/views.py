"""The view of the Layers page, and the requests that it stands for."""

import re
from typing import Any, Self

from ensy_core.base.segmenter import UNSPACED, split_list
from ensy_core.generation.passage import MOST_TOKENS
from ensy_core.layers.attention import Head
from ensy_core.layers.lens import MOST_FOLLOWED, PAGE_POSITIONS
from ensy_core.layers.subject import Token
from ensy_core.tasks.layers._inside import FOIL, MODEL, MOST_OFF, OTHER, PROMPT
from ensy_core.tasks.layers.heads import HeadsRequest
from ensy_core.tasks.layers.leave_out import LeaveOutRequest
from ensy_core.tasks.layers.lens import LensRequest
from ensy_core.tasks.layers.trace import TraceRequest
from ensy_core.ui.address.view import Choice, InScene, ModelChoice, Number, Text
from ensy_core.ui.generation.views import CAUSAL, PromptView
from ensy_core.ui.own.sources import usual_model

_IOI = "When Mary and John went to the store, John gave a drink to"
EXAMPLES: dict[str, dict[str, Any]] = {
    "A fact": {"prompt": PROMPT, "prompt2": OTHER},
    "Who gets the drink?": {
        "prompt": _IOI,
        "prompt2": "When Anna and Paul went to the store, Tom gave a drink to",
    }
    | {"target": "Mary", "foil": "John"},
    "A repeated list": {
        "prompt": "cat lamp river seven cat lamp river",
        "prompt2": "cat lamp river apple cat lamp river",
    },
    "One or many?": {
        "prompt": "The keys on the table",
        "prompt2": "The key on the table",
        "target": "are",
        "foil": "is",
    },
    "Counting": {"prompt": "Monday, Tuesday, Wednesday,", "prompt2": "January, February, March,"},
}
_HEAD = re.compile(r"([0-9]{1,3})\.([0-9]{1,3})")
_TOKEN_ID = re.compile(r"#[0-9]{1,7}")
_LONGEST = 100  # characters


class LayersView(PromptView):
    page = "layers"

    show = Choice("Show", {"lens": "Lens", "attention": "Attention", "trace": "Trace"})
    model = ModelChoice("Model", lambda _: usual_model(MODEL, CAUSAL))
    prompt = Text("Prompt", PROMPT)
    response = Text("Response")  # this page reads the prompt alone, and hands the response on
    target = Text("Answer", "", _LONGEST)  # a word, or # and a token's id
    foil = Text(
        "Against", lambda view: FOIL * (view.prompt == PROMPT and view.prompt2 in (None, OTHER)), _LONGEST
    )
    follow = Text("More words to follow", "", _LONGEST)
    position = Number[int | None]("Position", None, 0, MOST_TOKENS, in_scene=True)
    colour = InScene()
    layer = InScene()
    head = InScene()  # such as 9.6
    off = InScene()  # heads, with _ between
    sort = InScene()
    sink = InScene()
    patch = InScene()
    cell = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        effects = super().consequences(before, changed)
        if changed & {"model", "prompt", "prompt2", "chat"}:
            effects |= {"position": None, "cell": None}
        if "prompt" in changed:  # whose answer is another
            effects |= {"target": None, "foil": None}
        if "model" in changed:
            effects |= dict.fromkeys(["head", "off", "layer"])
            effects |= {name: None for name in ("target", "foil") if _TOKEN_ID.fullmatch(self[name])}
        if "compare" in changed and self.prompt2 is None and self.show == "trace":
            effects["prompt2"] = None
        return effects

    @property
    def second_prompt(self) -> str:
        if self.prompt2 is not None:
            return self.prompt2
        return OTHER * (self.prompt == PROMPT) if self.show == "trace" else self.prompt

    @property
    def reads(self) -> bool:
        return self.reading

    def _passages(self) -> list[dict[str, Any]]:
        return [{name: side[name] for name in ("model", "prompt", "chat", "steer")} for side in self.sides()]

    def lenses(self) -> list[LensRequest]:
        """A position or a token's id means nothing to a side with another prompt or model."""
        sides, requests = self._passages(), []
        for side in sides:
            own_tokens, text = side["model"] == self.model, side["prompt"]
            target = _token(self.target, text) if own_tokens or not _TOKEN_ID.fullmatch(self.target) else None
            follow = [_token(word, text) for word in split_list(self.follow)[:MOST_FOLLOWED]]
            position = self.position if own_tokens and text == self.prompt else None
            chosen: dict[str, Any] = {"target": target, "follow": follow, "position": position}
            requests.append(LensRequest(**side, **chosen, last=PAGE_POSITIONS))
        return requests

    def heads(self) -> list[HeadsRequest]:
        off = tuple(heads_in(self.off)[:MOST_OFF])
        return [HeadsRequest(**side, off=off * (side["model"] == self.model)) for side in self._passages()]

    def trace(self) -> TraceRequest | LeaveOutRequest:
        """Of side A's model, with any steering."""
        side: dict[str, Any] = self._passages()[0] | {
            "steer": self.steering(),
            "target": _token(self.target, self.prompt),
        }
        if not self.second_prompt.strip():
            return LeaveOutRequest(**side)
        patch: Any = self.patch if self.patch in ("heads", "mlps") else "states"
        return TraceRequest(
            **side, other=self.second_prompt, foil=_token(self.foil, self.prompt), patch=patch
        )


def heads_in(text: str) -> list[Head]:
    return sorted({(int(block), int(head)) for block, head in _HEAD.findall(text)})


def _token(text: str, prompt: str) -> Token | None:
    """A word is meant with the space that would come before it."""
    if _TOKEN_ID.fullmatch(text):
        return int(text[1:])
    spaced = text[:1].isalnum() and not UNSPACED.match(text) and prompt[-1:].strip()
    return f" {text.rstrip()}" if spaced else text or None
