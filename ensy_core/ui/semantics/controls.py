"""The sidebars of Semantic Axes and Features."""

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.semantics.words import is_glove
from ensy_core.tasks.semantics.suggest import SuggestRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change, change_now
from ensy_core.ui.own import things
from ensy_core.ui.own.reading import read_upload, taken_files
from ensy_core.ui.own.sources import model_picker
from ensy_core.ui.own.uploads import bring_your_own
from ensy_core.ui.semantics.views import BUILT_IN, REMOTE, SPACES, AxesView, FeaturesView, read_bank
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask_all

_BOXES = {"wander": ["word"], "pair": ["word", "other"], "analogy": ["word", "minus", "plus"]}
_TRAIL = 24  # words


def axes_controls(view: AxesView) -> None:
    controls.choice("view")
    with st.container():
        for name in _BOXES.get(view.view, ()):
            controls.text(name)
        for name in "xyab" * (view.view == "bias"):
            controls.text(name, st.text_area, height=68)
        if view.view == "bank":
            controls.text("words", st.text_area, height=110)
            _axis_builder(view)
    model_picker(SPACES, own=True)
    with st.container():
        if is_glove(view.model):
            st.caption("GloVe is an 822 MB download, made once.")
        bring_your_own()
    with st.popover("Vectors and bank", width="stretch"):
        controls.choice("vectors", st.radio)
        if view.view == "bias":
            controls.switch("estimates", help="Off, words that the model splits are left out of the test.")
        _bank_file(view)


def suggest_words(view: AxesView) -> None:
    """Other words to click, for each that the space does not hold."""
    names = [name for name in _BOXES.get(view.view, []) if view[name].strip()]
    answers = ask_all([SuggestRequest(word=view[n], **view.space()) for n in names], "suggest")
    for name, answer in zip(names, answers, strict=True):
        with st.container(horizontal=True, gap="xsmall"):
            for word in answer.result.words if answer.result and not answer.result.held else ():
                st.button(literal(word), key=f"try:{name}:{word}", on_click=change, kwargs={name: word})


def trail_to(word: str | None) -> list[str]:
    """The words that this visit has passed, which now include this one."""
    trail: list[str] = st.session_state.setdefault("trail", [])
    if word is not None and word not in trail:
        trail[:] = [*trail, word][-_TRAIL:]
    return list(trail)


def features_controls(view: FeaturesView) -> bool:
    """Returns the consent to ask Neuronpedia. It is never in the address, so no link can give it."""
    controls.text("word")
    controls.text("versus")
    about = "Or type a published one as OWNER/REPO/FOLDER."
    controls.choice("sae", accept_new_options=True, help=about)
    if view.sae == BUILT_IN:
        model_picker()
        return False
    if view.sae != REMOTE:
        return st.toggle("Ask Neuronpedia", help="For explanations and links. It learns which features fire.")
    if not st.toggle("Send my words to Neuronpedia"):
        raise EnsyError(
            "Neuronpedia keeps the text that it is sent. To go on, switch on “Send my words to Neuronpedia”."
        )
    return True


def _keep_axis(view: AxesView) -> None:
    if view.draft():
        change_now(kept=[*dict.fromkeys([view.draft(), *view.kept])], low="", high="")


def _axis_builder(view: AxesView) -> None:
    opened = st.session_state.setdefault("builder opened", bool(view.low or view.high or view.kept))
    with st.expander("Build an axis", expanded=opened, key="builder"):
        controls.text("low", st.text_area, placeholder="tame, gentle, docile", height=68)
        controls.text("high", st.text_area, placeholder="wild, fierce, savage", height=68)
        # Never disabled: the click that leaves the last box comes before the page knows its text.
        controls.button("Keep this axis", lambda: _keep_axis(view))
        for text in view.kept:
            rest = {"kept": [other for other in view.kept if other != text]}
            name = "–".join(end.partition(",")[0].strip() for end in text.split("|"))
            st.button(
                literal(f"Remove {name}"),
                f"remove:{text}",
                literal(text),
                change,
                kwargs=rest,
                width="stretch",
            )


def _bank_file(view: AxesView) -> None:
    with taken_files("bank", "Load an axis bank", type="json", max_upload_size=2) as files:
        for file in files:
            read_upload(file, read_bank)
            change(bank=things.keep_file("bank", file.name, file.getvalue()))
    if view.bank:
        st.button("Back to the built-in bank", on_click=change, kwargs={"bank": None})
