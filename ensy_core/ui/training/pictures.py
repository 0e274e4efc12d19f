"""Follow a run from training to its map and the visitor's questions, and hand all of it to the scene."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_ask import OPENING, AskRequest, Question
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.training.atlas import Atlas
from ensy_core.training.report import TrainingReport
from ensy_core.ui.address.current import change, tab
from ensy_core.ui.own.openings import OWN
from ensy_core.ui.payloads import Reply, Word2VecData
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene
from ensy_core.ui.training.views import NEW_TEXT, Word2VecView
from ensy_core.ui.waiting import Answer, ask, dim, hold_exports

Answerer = Callable[[list[AskRequest]], list[Answer[Any]]]

_PARAMETERS: dict[Question, tuple[str, ...]] = {
    "neighbors": ("word",),
    "similarity": ("first", "second"),
    "analogy": ("start", "minus", "plus"),
}


@dataclass(frozen=True)
class Shown:
    run: dict[str, Any]
    request: MapRequest
    report: TrainingReport | None  # None for imported checkpoints, and until training starts
    atlas: Atlas | None
    training: bool

    @property
    def notes(self) -> list[str]:
        return [note for part in (self.report, self.atlas) if part for note in part.notes]

    @property
    def title(self) -> str:
        return self.report.corpus if self.report else "Imported checkpoints"


def follow(view: Word2VecView, again: dict[str, Any] | None) -> Shown:
    """What there is so far. Progress lies over the old map, and moves aside once the new one begins.

    While the view has no run, the last one that had stays, dimmed. `again` is a run to train once more.
    """
    missing = view.missing()
    with_run = Word2VecView(tab().drawn.get(view.page, Word2VecView()).query()) if missing else view
    run, request = with_run.run(), with_run.request()
    with st.container(key="ensy-over-word2vec"):
        trained = None if request.imported else ask(TrainRequest(**run, again=run == again), "train")
        mapped = ask(request, "map") if trained is None or trained.status.done or run == again else None
        waiting = any(answer.pending for answer in (trained, mapped) if answer)
        hold_exports(waiting or not (mapped and mapped.result))
        if trained and trained.error and view.corpus.startswith(OWN):
            st.button("Change the text", on_click=change, kwargs={"corpus": NEW_TEXT})
        if missing:
            st.info(missing)
            dim()
        elif waiting and mapped and mapped.result:
            st.html('<i class="ensy-partial"></i>')
    report, training = (trained.result, trained.pending and not missing) if trained else (None, False)
    return Shown(run, request, report, mapped.result if mapped else None, training)


def run_picture(shown: Shown, view: Mapping[str, str], answer: Answerer) -> Picture[Scene]:
    """`view` holds the scene's values, among which are the visitor's questions."""
    scene, hint = Scene("word2vec", _data(shown, view, answer)), "Press play to watch them drift into groups."
    return Picture(_sentence(shown), scene, [shown.request], shown.notes, hint if shown.atlas else "")


def _sentence(shown: Shown) -> str:
    report, atlas = shown.report, shown.atlas
    source = f"{shown.title}, {report.words_read:,} words" if report else shown.title
    if atlas is None:
        return f"{source}: each word's vector learns to predict the words beside it." if report else ""
    kind = "nouns and adjectives" if shown.request.words == "nouns" and not atlas.notes else "words"
    count = f"{len(atlas.words):,} {kind} of {atlas.vocabulary:,} learned"
    return f"{source}: {count}."


def _data(shown: Shown, view: Mapping[str, str], answer: Answerer) -> Word2VecData:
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


def _answers(
    run: dict[str, Any], atlas: Atlas, view: Mapping[str, str], answer: Answerer
) -> dict[Question, Reply]:
    requests = [AskRequest(**run, question=each, words=asked(each, atlas, view)) for each in OPENING]
    return {
        request.question: {
            "words": request.words,
            "history": found.result.history if found.result else None,
            "message": "" if found.status.done else found.message,
        }
        for request, found in zip(requests, answer(requests), strict=True)
    }
