"""The word that both pages share, the trail that led to it, and the scenes in which it is clicked."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ensy_core.spaces.lookup import split_list
from ensy_core.ui.scenes import Mounted, scene

_TRAIL = 24


def word_box(label: str = "Word", key: str = "word", default: str = "king", most: int = 200) -> str:
    return st.text_input(
        label, default, max_chars=most, key=key, bind="query-params", persist_state="session"
    )


def list_box(label: str, key: str, default: str = "", **options: Any) -> tuple[str, ...]:
    text = st.text_area(label, default, key=key, bind="query-params", persist_state="session", **options)
    return tuple(split_list(text))


def go_to(word: str) -> None:
    """For callbacks: make this the word."""
    st.session_state.update(word=word, clicked=word)


def word_scene(
    name: str, result: Any, word: str | None, remember: Sequence[str] = (), then: str = "", **more: Any
) -> Mounted:
    """Draw a result with the trail, which gains `word`. A click goes to its word, and to the view `then`."""
    trail = st.session_state.setdefault("trail", [])
    if word is not None and word not in trail:
        trail[:] = [*trail, word][-_TRAIL:]

    def on_event(event: dict[str, Any]) -> None:
        if isinstance(event.get("word"), str):
            go_to(event["word"])
            if then:
                st.session_state["view"] = then

    return scene(name, {"result": result, "trail": trail, **more}, remember=remember, on_event=on_event)
