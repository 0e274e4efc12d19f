"""The Semantic Axes page's choice of space and of axis bank."""

from typing import Any

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.files import read_text
from ensy_core.models.menu import MENU
from ensy_core.semantics.bank import Axis, Bank, axis_between, built_in_bank, parse_bank
from ensy_core.semantics.words import GLOVE_TITLE, is_glove
from ensy_core.tasks.semantics.suggest import SuggestRequest
from ensy_core.ui.files.reading import read_upload
from ensy_core.ui.files.uploads import bring_your_own
from ensy_core.ui.pickers import choice, model_picker, select_in
from ensy_core.ui.semantics.words import go_to, list_box, word_box
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask_all

Where = dict[str, Any]  # the fields of a request that name the space

_OPENING: Where = {"model": "gpt2"}
_CLEANING: dict[str, tuple[str, Where]] = {
    "auto": ("The default for it", {}),
    "stored": ("As stored", {"centre": False}),
    "centred": ("Centred", {"centre": True, "remove": 0}),
    "trimmed": ("Centred, less 3 components", {"remove": 3}),
}


def space_picker() -> Where:
    model = model_picker(_OPENING["model"], (*MENU, GLOVE_TITLE), own=True, label="Space")
    if is_glove(model):
        st.caption("GloVe is an 822 MB download, made once.")
    bring_your_own(select_in("model"))
    return {"model": model}


def cleaning() -> Where:
    titles = {name: title for name, (title, _) in _CLEANING.items()}
    return _CLEANING[choice(st.radio, "Vectors", titles, "vectors")][1]


def checked_word(where: Where) -> str:
    """The word's box, with other words to click if the space does not hold it."""
    word = word_box()
    if st.session_state.get("where", _OPENING) != where:
        st.session_state.update(where=where, clicked=None)
    if word != st.session_state.get("clicked", "king"):  # a click is spared this round trip
        found = ask_all([SuggestRequest(word=word, **where)], "suggest")[0].result
        with st.container(horizontal=True, gap="xsmall"):
            for other in found.words if found and not found.held else ():
                st.button(literal(other), key=f"try:{other}", on_click=go_to, args=(other,))
    return word


def current_bank(*drafts: Axis) -> Bank | None:
    """The loaded bank with this visitor's own axes first; None for the built-in one alone."""
    loaded, own = st.session_state.get("bank"), [*drafts, *st.session_state.get("own axes", [])]
    return (loaded or built_in_bank()).with_axes(own) if own else loaded


def axis_builder() -> list[Axis]:
    """The axis being typed, once both its ends have words."""
    with st.expander("Build an axis", expanded="high" in st.query_params):
        low = list_box("One end", "low", placeholder="tame, gentle, docile", height=68)
        high = list_box("The other", "high", placeholder="wild, fierce, savage", height=68)
        drafts = [axis_between(high, low)] if high and low else []
        st.button("Keep this axis", disabled=not drafts, on_click=_keep, args=(drafts,), width="stretch")
    return drafts


def bank_file() -> None:
    st.file_uploader("Load an axis bank", "json", key="bank file", on_change=_load, max_upload_size=2)
    if fault := st.session_state.pop("bank fault", None):
        st.error(literal(fault))
    if "bank" in st.session_state:
        st.button("Back to the built-in bank", on_click=st.session_state.pop, args=("bank",))


def _keep(drafts: list[Axis]) -> None:
    own = st.session_state.get("own axes", [])
    for axis in drafts:
        namesakes = sum(other.name.partition(" (")[0] == axis.name for other in own)
        own = [
            axis.model_copy(update={"name": f"{axis.name} ({namesakes + 1})"}) if namesakes else axis,
            *own,
        ]
    st.session_state.update({"own axes": own, "low": "", "high": ""})


def _load() -> None:
    if file := st.session_state["bank file"]:
        try:
            st.session_state["bank"] = parse_bank(read_upload(file, read_text))
        except EnsyError as error:
            st.session_state["bank fault"] = str(error)
