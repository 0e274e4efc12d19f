"""The controls that the three pages share."""

import secrets
from typing import Any

import streamlit as st

from ensy_core.generation.examples import EXAMPLES
from ensy_core.generation.swarm import MOST_SEED
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change, change_now
from ensy_core.ui.generation.views import CAUSAL, PromptView
from ensy_core.ui.own.sources import model_picker
from ensy_core.ui.waiting import ask

_GENERATED = 12  # tokens
_CHAT = "Put the prompt in a user's turn, as an instruction-tuned model was trained to see it."
_COMPARE = "Show a second prompt or temperature beside the first, with what changed most."


def prompt_controls(view: PromptView) -> Any:
    """Returns the folded part of the sidebar, for the page's own settings."""
    with st.sidebar:
        model_picker(CAUSAL)
        st.selectbox(
            "Example",
            list(EXAMPLES),
            index=None,
            key="example",
            placeholder="Pick an example",
            label_visibility="collapsed",
            on_change=_take_example,
        )
        controls.text("prompt", st.text_area, height=96)
        with st.container():
            if view.compare:
                controls.text("prompt2", st.text_area, view.second_prompt, height=68)
        controls.text("response", st.text_area, height=68, placeholder="Type one, or generate it")
        with st.container():
            _generate(view)
        more = st.popover("Compare, and more", width="stretch")
    with more:
        controls.switch("compare", help=_COMPARE)
        controls.switch("chat", help=_CHAT)
    return more


def _take_example() -> None:
    if name := st.session_state["example"]:
        change(**vars(EXAMPLES[name]))
        st.session_state["example"] = None


def _generate(view: PromptView) -> None:
    """A response is a swarm of one, at the temperature on screen."""
    side: dict[str, Any] = view.sides()[0] | {"response": ""}
    if st.button("Generate a response", width="stretch"):
        seed = secrets.randbelow(MOST_SEED)
        st.session_state["generating"] = (
            view.query(),
            SwarmRequest(**side, particles=1, steps=_GENERATED, seed=seed),
        )
    pressed_at, request = st.session_state.get("generating", (None, None))
    if request is None or {"model", "prompt", "response", "chat"} & {
        *view.differences(type(view)(pressed_at))
    }:
        st.session_state.pop("generating", None)
    elif (answer := ask(request, "response")).status.done and answer.result:
        del st.session_state["generating"]
        change_now(response=answer.result.texts[0].rstrip("\N{REPLACEMENT CHARACTER}"), generated=True)
