"""The Guide's chapters: the lessons, then the reference."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, Self

import streamlit as st

from ensy_core.ui.address import controls
from ensy_core.ui.address.view import Choice, View
from ensy_core.ui.generation import method as generation
from ensy_core.ui.guide.content import LESSONS, REFERENCE, Lesson
from ensy_core.ui.layers import method as layers
from ensy_core.ui.manifold.method import METHOD
from ensy_core.ui.payloads import FramedData
from ensy_core.ui.scenes import Scene
from ensy_core.ui.semantics.method import AXES, FEATURES

STYLE = Path(__file__).with_name("guide.css")

_WORD2VEC = r"""
Each word has two vectors: $v$ as a centre, and $u$ as context. For each pair of words that stand close in the
text, and a few random **negatives**, one step of gradient descent lowers

$$-\log\sigma(v \cdot u_{\text{context}}) - \sum \log\sigma(-v \cdot u_{\text{negative}})$$

The page's own **How it works** follows one real pair through every stage.
"""
_FORMULAS = {
    "Manifold and Metrics Grid": METHOD,
    "Vector Field": generation.FIELD,
    "Sankey": generation.SANKEY,
    "Thought Sphere": generation.SPHERE,
    "Layers": layers.LENS + layers.ATTENTION + layers.TRACE,
    "Semantic Axes": AXES,
    "Features": FEATURES,
    "Word2Vec": _WORD2VEC,
}


@dataclass(frozen=True)
class Chapter:
    title: str
    about: str
    draw: Callable[[int], None]  # given the step, which only a lesson has


def _lesson(lesson: Lesson, number: int) -> None:
    step = lesson.steps[number - 1]
    words, picture = st.columns([1, 2.9], gap="small")
    with words, st.container(key="ensy-steps"):
        controls.choice("step", st.radio, horizontal=True, label_visibility="collapsed")
        st.html(f'<h2 class="ensy-step">{escape(step.title)}</h2>')
        st.markdown(step.text)
        st.markdown(f"**{step.question}**")
        with st.expander("Answer", key=f"answer:{step.title}", type="compact"):
            st.markdown(step.answer)
        if number == len(lesson.steps):
            st.markdown(f"*On your own.* {lesson.further}")
        st.link_button("Open it with all its controls ↗", step.link())
    with picture:
        Scene("framed", FramedData(link=step.link(present="framed"), title=step.title)).show()


def _terms(name: str) -> None:
    entries = (
        f"<div><dt>{escape(term)}</dt><dd>{escape(meaning)}</dd></div>"
        for term, meaning in REFERENCE[name].items()
    )
    st.html(f'<dl class="ensy-terms">{"".join(entries)}</dl>')


def _formulas() -> None:
    with st.container(key="ensy-formulas"):
        for tab, text in zip(st.tabs(list(_FORMULAS)), _FORMULAS.values(), strict=True):
            tab.markdown(text)


CHAPTERS = {
    name: Chapter(lesson.title, lesson.about, partial(_lesson, lesson)) for name, lesson in LESSONS.items()
} | {
    "glossary": Chapter("Glossary", "The words that ENSy uses.", lambda _: _terms("glossary")),
    "formulas": Chapter("Formulas", "What each page computes.", lambda _: _formulas()),
    "limits": Chapter("Limits", "What these views cannot tell you.", lambda _: _terms("limits")),
}


class GuideView(View):
    page = "guide"

    chapter = Choice("Seven lessons, and a reference", {name: each.title for name, each in CHAPTERS.items()})
    step = Choice("Step", {step: step for step in "1234"})

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        return {"step": None} if "chapter" in changed else {}
