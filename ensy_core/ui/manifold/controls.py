"""The Manifold page's own controls, and the requests that they stand for."""

from typing import Any

import streamlit as st

from ensy_core.base.arrays import Floats
from ensy_core.files import WordList
from ensy_core.files.kept import KEPT
from ensy_core.files.sources import TextSource
from ensy_core.geometry.engines import ENGINES, usual_engine
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.tasks.projections.forecast import ForecastRequest
from ensy_core.tasks.projections.place import Added
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.score import ScoreRequest
from ensy_core.tasks.projections.select import SelectRequest
from ensy_core.tasks.projections.shared_words import SharedWordsRequest
from ensy_core.tasks.projections.subset import SubsetRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change
from ensy_core.ui.manifold.pictures import Request, anchor_request, place_request
from ensy_core.ui.manifold.selecting import SELECTING, select_request, selected
from ensy_core.ui.manifold.views import ManifoldView
from ensy_core.ui.own import things
from ensy_core.ui.own.sources import own_layouts, source_of, source_title
from ensy_core.ui.payloads import Selected
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask, ask_all, dim, hold_exports, is_current, sidecar, wait_for

_UNASKED = 100  # seconds
_FEWEST = 5  # rows that can be laid out


def words_picker(view: ManifoldView) -> str | int:
    """`"lexicon"`, `"all"`, `"context"`, a word set or a count."""
    controls.choice(view.menu_of_words)
    if (chosen := view[view.menu_of_words]) != "common":
        return chosen
    controls.number("n")
    return view.n


def context_controls() -> None:
    controls.text("follow")
    with st.popover("Sentences", width="stretch"):
        about = "One a line. A line that ends in a colon names the group below it."
        controls.text("sentences", st.text_area, label=about, height=420, width=480)
    controls.choice("by")


def announce(request: Request) -> tuple[Request, list[str]]:
    """Say what a large job will take. One of several minutes starts only on a click.

    Returns the request to draw, which until then is the one before, dimmed; and what to say while it runs.
    """
    said: list[str] = []
    if isinstance(request, ProjectRequest) and (request.words != "lexicon" or request.model.startswith(KEPT)):
        with st.container(key="ensy-over-forecast"):
            forecast = ask(ForecastRequest(of=request), "forecast").result
            long = forecast and forecast.seconds > _UNASKED and st.session_state.get("agreed") != request
            if forecast and long:
                st.info(literal(forecast.sentence))
                st.button("Start", type="primary", on_click=lambda: st.session_state.update(agreed=request))
            if forecast is None or long:
                dim()
                return st.session_state.get("announced", ProjectRequest()), said
        said = [forecast.sentence] if forecast.seconds > 10 else []
    st.session_state["announced"] = request
    return request, said


def projection_request(view: ManifoldView, vectors: ConvertRequest) -> Request:
    """The choice of an engine and its parameters, or of a layout that came with the vectors."""
    engine, layouts = view.chosen_engine(), own_layouts(view.model)
    controls.choice(
        "engine", st.radio, {key: literal(title) for key, title in view.engines().items()}, engine
    )
    chosen: dict[str, Any] = {
        "model": vectors.model,
        "words": vectors.words,
        "classes": _classes(view, vectors),
    }
    if engine in layouts:
        return ScoreRequest(**chosen, pick=layouts[engine])
    chosen |= {"without": vectors.without, "engine": engine, "flat": view.draw in ("flat", "deck")}
    return ProjectRequest(**chosen, parameters=_explore(view, engine))


def _classes(view: ManifoldView, vectors: ConvertRequest) -> str | None:
    """The column that colours the points and gives the silhouette its classes, unless it is the first."""
    listed = vectors.words.columns if isinstance(vectors.words, WordList) else {}
    item = things.lookup(view.texts, "texts") or things.lookup(view.model, "vectors")
    if len(columns := list(dict.fromkeys([*listed, *(item.columns if item else ())]))) < 2:
        return None
    chosen = view.classes if view.classes in columns else columns[0]
    controls.choice("classes", titles={name: name for name in columns}, chosen=chosen)
    return None if chosen == columns[0] else chosen


def _explore(view: ManifoldView, engine: str) -> dict[str, float]:
    """The engine's parameters, which stay frozen until the switch frees them."""
    known = ENGINES[engine].parameters
    about = "Free the frozen parameters. The result is then marked off-protocol."
    controls.switch("explore", help=about, disabled=not known)
    if not view.explore:
        return {}
    for name, parameter in known.items():
        (controls.number if name == "seed" else controls.slider)(
            name, label=literal(name), help=parameter.help
        )
    return {name: view[name] for name in known}


def chosen_vectors(view: ManifoldView, words: WordList | TextSource | str | int) -> ConvertRequest:
    model = source_of(view.model)
    if not view.among or not (words == "lexicon" or isinstance(words, WordList)):
        return ConvertRequest(model=model, words=words)
    models = tuple(map(source_of, view.among))
    st.sidebar.caption(literal(f"Only words shared by {', '.join(map(source_title, models))}."))
    st.sidebar.button("Use the whole lexicon", on_click=change, kwargs={"among": None})
    shared = wait_for(
        SharedWordsRequest(models=models, words=words if isinstance(words, WordList) else None), "shared"
    )
    return ConvertRequest(model=model, words=shared.words or "lexicon", without=shared.without)


def added_words(view: ManifoldView, request: Request, projection: Projection) -> Added | None:
    """None until they are placed in the very layout that is on screen."""
    if (place := place_request(request, view.added())) is None:
        return None
    st.sidebar.button("Remove the added words", on_click=change, kwargs={"add": None}, width="stretch")
    if not view.draws_scene:
        st.sidebar.caption("Added words show in 3D flight and on the flat map.")
    if not view.draws_scene or projection.provisional or not is_current(request):
        return None
    with st.container(key="ensy-over-added"):
        answer = ask(place, "added")
    if answer.pending:
        hold_exports()
    else:
        st.session_state["added"] = request, answer.result
    layout, added = st.session_state.get("added", (None, None))  # they stay while a new one is awaited
    return added if layout == request else None


def selection(
    view: ManifoldView, request: Request, projection: Projection, positions: Floats
) -> Selected | None:
    """None until it is known for the very layout that is on screen."""
    values = view.scene_values()
    if not view.draws_scene or projection.provisional or not is_current(request):
        return None
    if (select := select_request(request, projection, positions, values)) is None:
        return None
    with st.container(key="ensy-over-selection"):
        answer = ask(select, "selection")
    if answer.pending:
        hold_exports()
    if (found := answer.result) is None:
        return None
    if len(found.rows) >= _FEWEST:
        st.sidebar.button(
            "Map the selection alone", on_click=_map_alone, args=(view, select), width="stretch"
        )
    return selected(projection, found, values)


def _map_alone(view: ManifoldView, select: SelectRequest) -> None:
    """It becomes one of the visitor's own things, with its own layout and scores."""
    entry = things.keep_space(sidecar().run(select.recast(SubsetRequest)))
    cleared = dict.fromkeys([*SELECTING, "texts", "word", "row", "camera", "page", "among", "add"])
    change(model=entry, only=not view.list_, rows=None, engine=usual_engine(True), draw=view.draw, **cleared)


def anchor_for(request: Request) -> Projection | None:
    return ask_all([anchor], "anchor")[0].result if (anchor := anchor_request(request)) else None
