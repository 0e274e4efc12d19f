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
from ensy_core.ui.generation.steering import axis_ends, title_of
from ensy_core.ui.generation.views import CAUSAL, MASKED, PromptView
from ensy_core.ui.own.sources import model_picker
from ensy_core.ui.waiting import ask

_GENERATED = 12  # tokens
_CHAT = "Put the prompt in a user's turn, as an instruction-tuned model was trained to see it."
_COMPARE = "Show a second model, prompt or sampler beside the first, with what changed most."
_READING = "Read prompt and response, and colour each token by the bits that it cost."
_DIRECTIONS = (
    "Each is added to the model’s state. Semantic Axes and Features offer more, under Steer with this."
)
_TYPED = "Words with commas between, or a sentence on each line."
_RANDOM = "Show a random direction of the same length in place of the plain model, as a control."
_PENALTY = "Above 1, a token that has come before is less likely to be drawn."
_OWN = "Set the sliders as the model's generation_config does. Unless that says otherwise, it is greedy."


def prompt_controls(view: PromptView) -> Any:
    """Returns the folded part of the sidebar, for the page's own settings."""
    with st.sidebar:
        model_picker([*CAUSAL, *MASKED])
        example_picker({name: vars(example) for name, example in EXAMPLES.items()})
        controls.text("prompt", st.text_area, height=96)
        with st.container():
            if view.compare:
                controls.text("prompt2", st.text_area, view.second_prompt, height=68)
        controls.text("response", st.text_area, height=68, placeholder="Type one, or generate it")
        with st.container():
            if not view.reads:
                _generate(view)
        steering_controls(view)
        more = st.popover("Compare, and more", width="stretch")
    with more:
        compare_controls(view)
        controls.switch("reading", help=_READING)
        if not view.reads:
            controls.switch("chat", help=_CHAT)
            for mark in ("", "2")[: 1 + view.compare]:
                controls.slider(f"repetition_penalty{mark}", help=_PENALTY)
            _take_own_sampler(view)
    return more


def example_picker(examples: dict[str, dict[str, Any]]) -> None:
    def take() -> None:
        if name := st.session_state["example"]:
            change(**examples[name])
            st.session_state["example"] = None

    options: dict[str, Any] = {"placeholder": "Pick an example", "label_visibility": "collapsed"}
    st.selectbox("Example", list(examples), index=None, key="example", on_change=take, **options)


def compare_controls(view: PromptView) -> None:
    controls.switch("compare", help=_COMPARE)
    with st.container():
        if view.compare:
            model_picker([*CAUSAL, *MASKED], name="model2")


def steering_controls(view: PromptView) -> None:
    with st.popover("Steer", width="stretch"), st.container(width=420):
        titles = {entry: title_of(entry) for entry in (*view.steer, *axis_ends())}
        controls.choices("steer", titles, placeholder="Pick an axis", help=_DIRECTIONS)
        with st.container(horizontal=True):
            controls.text("toward", st.text_area, placeholder="ocean, ship, sailor", height=68, help=_TYPED)
            controls.text("away", st.text_area, placeholder="Optional", height=68)
        controls.number("steer_layer", placeholder="Half way up")
        controls.switch("random", help=_RANDOM)
        if view.reads:
            controls.slider("strength")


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


def _generate(view: PromptView) -> None:
    """A response is a swarm of one, by the sampler and the steering on screen."""
    side: dict[str, Any] = view.sides()[0] | {"response": "", "steer": view.steering() * (not view.compare)}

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
