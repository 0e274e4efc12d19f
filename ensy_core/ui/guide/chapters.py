"""The Guide's chapters: the lessons, then the reference."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path

import streamlit as st

from ensy_core.ui.address.view import Choice, View
from ensy_core.ui.generation import method as generation
from ensy_core.ui.guide.content import LESSONS, REFERENCE, Lesson, Step
from ensy_core.ui.manifold.method import METHOD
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
    "Semantic Axes": AXES,
    "Features": FEATURES,
    "Word2Vec": _WORD2VEC,
}


@dataclass(frozen=True)
class Chapter:
    title: str
    about: str
    draw: Callable[[], None]


def _lesson(lesson: Lesson) -> None:
    with st.container(key="ensy-steps"):
        for number, step in enumerate(lesson.steps, 1):
            with st.container(border=True, gap="xsmall", height="stretch"):
                _step(number, step)
    st.markdown(f"*On your own.* {lesson.further}")


def _step(number: int, step: Step) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<h2 class="ensy-step"><span>{number}</span> {escape(step.title)}</h2>')
        # In a new tab, so that the question stays open.
        st.link_button(f"View {number} ↗", step.link, type="primary")
    st.markdown(step.text)
    st.markdown(f"**{step.question}**")
    with st.expander("Answer", key=f"answer:{step.title}", type="compact"):
        st.markdown(step.answer)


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
    "glossary": Chapter("Glossary", "The words that ENSy uses.", partial(_terms, "glossary")),
    "formulas": Chapter("Formulas", "What each page computes.", _formulas),
    "limits": Chapter("Limits", "What these views cannot tell you.", partial(_terms, "limits")),
}


class GuideView(View):
    page = "guide"

    chapter = Choice("Six lessons, and a reference", {name: each.title for name, each in CHAPTERS.items()})
