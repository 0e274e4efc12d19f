"""The controls that the three pages share. What they hold follows the visitor from page to page."""

import secrets
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ensy_core.generation.examples import EXAMPLES, MODEL, OPENING
from ensy_core.generation.forecast import HOTTEST, TEMPERATURES
from ensy_core.generation.swarm import MOST_SEED
from ensy_core.models.menu import MENU, title_of
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.ui.pickers import model_picker
from ensy_core.ui.waiting import ask

_WIDGETS = ("model", "prompt", "response", "chat", "compare", "prompt2")
_SCRUBBED = ("temperature", "temperature2")
REMEMBERED = (*_SCRUBBED, "step", "camera")  # by every scene
_GENERATED = 12  # tokens


@dataclass(frozen=True)
class Side:
    fields: dict[str, Any]  # what every request about a prompt takes
    temperature: float  # as the scene last reported it


def prompt_controls(page: str) -> tuple[list[Side], Any]:
    """One side, or two to compare; and the folded part of the sidebar, for the page's own settings."""
    _arrive(page)
    with st.sidebar:
        model = model_picker(MODEL, [name for name, entry in MENU.items() if entry.causal])
        st.selectbox(
            "Example",
            list(EXAMPLES),
            index=None,
            key="example",
            placeholder="Pick an example",
            label_visibility="collapsed",
            on_change=_take_example,
        )
        prompts = [_text("Prompt", "prompt", OPENING.prompt, 96, on_change=_drop_example_response)]
        second = st.container()
        response = _text("Response", "response", OPENING.response, 68, placeholder="Type one, or generate it")
        generating = st.container()
        more = st.popover("Compare, and more", width="stretch")
    if more.toggle("Compare", key="compare", bind="query-params", on_change=_copy_prompt, help=_COMPARE):
        with second:
            prompts.append(_text("Prompt B", "prompt2", OPENING.prompt, 68))
    chat = more.toggle("Chat template", key="chat", bind="query-params", help=_CHAT)
    sides = [
        Side({"model": model, "prompt": prompt, "response": response, "chat": chat}, _temperature(name))
        for prompt, name in zip(prompts, _SCRUBBED, strict=False)
    ]
    with generating:
        _generate(sides[0])
    st.session_state["carried"] = {key: st.session_state[key] for key in _WIDGETS if key in st.session_state}
    st.session_state["carried scrubbers"] = _scrubbers()
    return sides, more


def scrubbed(name: str, default: float, low: float, high: float) -> float:
    """The value that one of the scene's controls last reported."""
    try:
        return max(low, min(float(st.query_params[name]), high))
    except (KeyError, ValueError):
        return default


def rewrite(**values: Any) -> None:
    """Change controls that this run has already drawn."""
    st.session_state["rewritten"] = values
    st.rerun()


def _arrive(page: str) -> None:
    """Fill the controls from the visitor's last page, unless a link says otherwise."""
    state = st.session_state
    if state.get("carried from") != page or "prompt" not in state:
        carried = {"model": title_of(MODEL)} | state.get("carried", {})
        state.update({key: value for key, value in carried.items() if key not in st.query_params})
        st.query_params.update(state.get("carried scrubbers", {}) | _scrubbers())
    if "prompt" in st.query_params and "response" not in st.query_params and "carried" not in state:
        _drop_example_response()
    state.update(state.pop("rewritten", {}), **{"carried from": page})


def _scrubbers() -> dict[str, str]:
    return {key: st.query_params[key] for key in _SCRUBBED if key in st.query_params}


def _text(label: str, key: str, default: str, height: int, **options: Any) -> str:
    return st.text_area(label, default, height=height, key=key, bind="query-params", **options)


def _temperature(name: str) -> float:
    stop = TEMPERATURES[0]
    return round(round(scrubbed(name, 1, 0, HOTTEST) / stop) * stop, 2)


def _take_example() -> None:
    if name := st.session_state["example"]:
        st.session_state.update(vars(EXAMPLES[name]), example=None)


def _drop_example_response() -> None:
    """An example's response belongs to the example's prompt; one that the visitor typed stays."""
    if st.session_state.get("response", OPENING.response) in (e.response for e in EXAMPLES.values()):
        st.session_state["response"] = ""


def _copy_prompt() -> None:
    st.session_state["prompt2"] = st.session_state["prompt"]


def _generate(side: Side) -> None:
    """A response is a swarm of one, at the temperature on screen."""
    if st.button("Generate a response", width="stretch"):
        fields: dict[str, Any] = {**side.fields, "response": "", "temperature": side.temperature}
        seed = secrets.randbelow(MOST_SEED)
        st.session_state["generating"] = SwarmRequest(**fields, particles=1, steps=_GENERATED, seed=seed)
    request = st.session_state.get("generating")
    if request is None or (request.model, request.prompt) != (side.fields["model"], side.fields["prompt"]):
        st.session_state.pop("generating", None)
    elif (answer := ask(request, "response")).status.done and answer.result:
        del st.session_state["generating"]
        rewrite(response=answer.result.texts[0].rstrip("\N{REPLACEMENT CHARACTER}"))


_CHAT = "Put the prompt in a user's turn, as an instruction-tuned model was trained to see it."
_COMPARE = "Show a second prompt or temperature beside the first, with what changed most."
