"""Follow a run from training to its map and the visitor's questions, and hand all of it to the scene."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_ask import OPENING, AskRequest, Question
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.training.atlas import Atlas
from ensy_core.training.report import Report
from ensy_core.ui.scenes import Mounted, scene
from ensy_core.ui.training.controls import Choice
from ensy_core.ui.waiting import Answer, ask, ask_all

Answerer = Callable[[list[AskRequest]], list[Answer[Any]]]

_PARAMETERS: dict[Question, tuple[str, ...]] = {
    "neighbors": ("word",),
    "similarity": ("first", "second"),
    "analogy": ("start", "minus", "plus"),
}
_REMEMBERED = ("epoch", "panel", "trails", "hide", "camera", *(n for ns in _PARAMETERS.values() for n in ns))


@dataclass(frozen=True)
class Shown:
    run: dict[str, Any]
    request: MapRequest
    report: Report | None  # None for imported checkpoints, and until training starts
    atlas: Atlas | None
    training: bool

    @property
    def notes(self) -> list[str]:
        return [note for part in (self.report, self.atlas) if part for note in part.notes]

    @property
    def title(self) -> str:
        return self.report.corpus if self.report else "Imported checkpoints"


def follow(choice: Choice, request: MapRequest) -> Shown:
    """What there is so far. Progress lies over the old map, and moves aside once the new one begins."""
    with st.container(key="ensy-over-word2vec"):
        trained = None if request.imported else ask(TrainRequest(**choice.run, again=choice.again), "train")
        ready = trained is None or trained.status.done or choice.again
        mapped = ask(request, "map") if ready else None
        answers = [answer for answer in (trained, mapped) if answer]
        waiting = any(answer.pending for answer in answers)
        if waiting and mapped and mapped.result:
            st.html('<i class="ensy-partial"></i>')
        elif choice.hint and not waiting:
            st.info(choice.hint)
            st.html('<i class="ensy-stale"></i>')
    report, training = (trained.result, trained.pending) if trained else (None, False)
    return Shown(choice.run, request, report, mapped.result if mapped else None, training)


def sentence(shown: Shown) -> str:
    report, atlas = shown.report, shown.atlas
    source = f"{shown.title}, {report.words_read:,} words" if report else shown.title
    if atlas is None:
        return f"{source}: each word's vector learns to predict the words beside it." if report else ""
    kind = "nouns and adjectives" if shown.request.words == "nouns" and not atlas.notes else "words"
    count = f"{len(atlas.words):,} {kind} of {atlas.vocabulary:,} learned"
    return f"{source}: {count}. Press play to watch them drift into groups."


def draw(shown: Shown) -> Mounted:
    data = scene_data(shown, st.query_params, lambda questions: ask_all(questions, "questions"))
    return scene("word2vec", data, remember=_REMEMBERED)


def scene_data(shown: Shown, view: Mapping[str, str], answer: Answerer) -> dict[str, Any]:
    atlas = shown.atlas
    return {
        "title": shown.title,
        "engine": shown.request.engine,
        "epochs": atlas.epochs if atlas else list(range(shown.run.get("epochs", 0) + 1)),
        "training": shown.training,
        "report": shown.report,
        "atlas": atlas,
        "answers": _answers(shown.run, atlas, view, answer) if atlas else None,
    }


def asked(question: Question, atlas: Atlas, view: Mapping[str, str]) -> tuple[str, ...]:
    """The words in the view; else the opening ones or, if this map lacks them, some of its own."""
    usual = OPENING[question]
    if not set(usual) <= set(atlas.words):
        usual = tuple(dict.fromkeys([*atlas.cluster_words[0], *atlas.words[:3]]))
    return tuple(view.get(name, usual[i])[:200] for i, name in enumerate(_PARAMETERS[question]))


def _answers(run: dict[str, Any], atlas: Atlas, view: Mapping[str, str], answer: Answerer) -> dict[str, Any]:
    requests = [AskRequest(**run, question=each, words=asked(each, atlas, view)) for each in OPENING]
    return {
        request.question: {
            "words": request.words,
            "history": found.result and found.result.history,
            "message": "" if found.status.done else found.message,
        }
        for request, found in zip(requests, answer(requests), strict=True)
    }
