"""The controls that the three pages share."""

import secrets
from typing import Any

import streamlit as st

from ensy_core.generation.examples import EXAMPLES
from ensy_core.generation.swarm import MOST_SEED
from ensy_core.tasks.generation.own_sampler import OwnSamplerRequest
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change, change_now
from ensy_core.ui.generation.views import CAUSAL, MASKED, PromptView
from ensy_core.ui.own.sources import model_picker
from ensy_core.ui.waiting import ask

_GENERATED = 12  # tokens
_CHAT = "Put the prompt in a user's turn, as an instruction-tuned model was trained to see it."
_COMPARE = "Show a second model, prompt or sampler beside the first, with what changed most."
_READING = "Read prompt and response, and colour each token by the bits that it cost."
_PENALTY = "Above 1, a token that has come before is less likely to be drawn."
_OWN = "Set the sliders as the model's generation_config does. Unless that says otherwise, it is greedy."


def prompt_controls(view: PromptView) -> Any:
    """Returns the folded part of the sidebar, for the page's own settings."""
    with st.sidebar:
        model_picker([*CAUSAL, *MASKED])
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
            if not view.reads:
                _generate(view)
        more = st.popover("Compare, and more", width="stretch")
    with more:
        controls.switch("compare", help=_COMPARE)
        with st.container():
            if view.compare:
                model_picker([*CAUSAL, *MASKED], name="model2")
        controls.switch("reading", help=_READING)
        if not view.reads:
            controls.switch("chat", help=_CHAT)
            for mark in ("", "2")[: 1 + view.compare]:
                controls.slider(f"repetition_penalty{mark}", help=_PENALTY)
            _take_own_sampler(view)
    return more


def _take_own_sampler(view: PromptView) -> None:
    pressed = {"taking sampler": view.query()}
    controls.button("Take the model’s own sampler", lambda: st.session_state.update(pressed), help=_OWN)
    if st.session_state.get("taking sampler") != view.query():
        st.session_state.pop("taking sampler", None)
        return
    marks = ("", "2")[: 1 + view.compare]
    found = {
        mark: ask(OwnSamplerRequest(model=view[f"model{mark}"]), f"sampler{mark}").result for mark in marks
    }
    if all(found.values()):
        del st.session_state["taking sampler"]
        change_now(
            **{
                name + mark: value
                for mark, own in found.items()
                if own
                for name, value in vars(own.sampler).items()
            }
        )


def _take_example() -> None:
    if name := st.session_state["example"]:
        change(**vars(EXAMPLES[name]))
        st.session_state["example"] = None


def _generate(view: PromptView) -> None:
    """A response is a swarm of one, by the sampler on screen."""
    side: dict[str, Any] = view.sides()[0] | {"response": ""}

    def begin() -> None:
        swarm = SwarmRequest(**side, particles=1, steps=_GENERATED, seed=secrets.randbelow(MOST_SEED))
        st.session_state["generating"] = view.query(), swarm

    controls.button("Generate a response", begin)
    pressed_at, request = st.session_state.get("generating", (None, None))
    if request is None or {"model", "prompt", "response", "chat"} & {
        *view.differences(type(view)(pressed_at))
    }:
        st.session_state.pop("generating", None)
    elif (answer := ask(request, "response")).status.done and answer.result:
        del st.session_state["generating"]
        change_now(response=answer.result.texts[0].rstrip("\N{REPLACEMENT CHARACTER}"), generated=True)
