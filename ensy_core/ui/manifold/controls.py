"""The Manifold page's own controls, and the record of what it shows."""

from functools import partial
from typing import Any

import streamlit as st

from ensy_core.files import WordList
from ensy_core.files.sources import KEPT, is_own
from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.context import EXAMPLE, ContextRequest
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.tasks.projections.forecast import ForecastRequest
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.score import ScoreRequest
from ensy_core.tasks.projections.shared_words import SharedWordsRequest
from ensy_core.ui.pickers import (
    choice,
    own_columns,
    own_layouts,
    source_named,
    source_title,
    unlink,
    whole_number,
)
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import ask, ask_all, wait_for

Request = ProjectRequest | ScoreRequest
DRAWINGS = {"flight": "3D flight", "plotly": "3D Plotly", "flat": "Flat map"}
_WORDS = {"lexicon": "The lexicon", "common": "The commonest", "all": "Every token", "context": "In context"}
_UNASKED = 100  # seconds


def words_picker(model: str) -> str | int:
    """`"lexicon"`, `"all"`, `"context"` or a count. A file has no lexicon, and stands for every row there."""
    own = model.startswith(KEPT)
    titles = {"lexicon": "Every row", "common": "The first rows"} if own else _WORDS
    if (chosen := choice(st.selectbox, "Words", titles, "rows" if own else "words")) != "common":
        return chosen
    return whole_number(st, "How many", 10, 500_000, 5_000, 1_000, key="n")


def context_request(model: str) -> ContextRequest:
    word = st.text_input("Word to follow", "bank", max_chars=100, key="follow", bind="query-params")
    with st.popover("Sentences", width="stretch"):
        about = "One a line. A line that ends in a colon names the group below it."
        text = st.text_area(about, EXAMPLE, 420, 6_000, key="sentences", bind="query-params", width=480)
    titles = {name: ENGINES[name].title for name in ("faithful", *ENGINES)}
    return ContextRequest(
        model=model, sentences=text, word=word, engine=choice(st.selectbox, "Projection", titles, "by")
    )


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
                st.html('<i class="ensy-stale"></i>')
                return st.session_state.get("announced", ProjectRequest()), said
        said = [forecast.sentence] if forecast.seconds > 10 else []
    st.session_state["announced"] = request
    return request, said


def projection_request(vectors: ConvertRequest, flat: bool) -> Request:
    """The choice of an engine and its parameters, or of a layout that came with the vectors."""
    layouts = own_layouts(vectors.model)
    titles = {name: engine.title for name, engine in ENGINES.items()}
    titles |= {key: literal(f"Layout “{name}”") for key, name in layouts.items()}
    engine = choice(st.radio, "Projection", titles, "engine")
    chosen: dict[str, Any] = {"model": vectors.model, "words": vectors.words, "classes": _classes(vectors)}
    if engine in layouts:
        return ScoreRequest(**chosen, pick=layouts[engine])
    return ProjectRequest(
        **chosen, without=vectors.without, engine=engine, flat=flat, parameters=explore(engine)
    )


def _classes(vectors: ConvertRequest) -> str | None:
    """The column that colours the points and gives the silhouette its classes, unless it is the first."""
    listed = vectors.words.columns if isinstance(vectors.words, WordList) else {}
    if len(columns := list(dict.fromkeys([*listed, *own_columns(vectors.model)]))) < 2:
        return None
    chosen = st.selectbox("Colour and classes", columns, key="classes")
    return None if chosen == columns[0] else chosen


def explore(engine: str) -> dict[str, float]:
    """The engine's parameters, which stay frozen until the switch frees them."""
    known = ENGINES[engine].parameters
    about = "Free the frozen parameters. The result is then marked off-protocol."
    if not st.toggle(
        "Explore parameters", key="explore", bind="query-params", help=about, disabled=not known
    ):
        return {}
    chosen = {}
    for name, parameter in known.items():
        widget: Any = partial(whole_number, st) if name == "seed" else partial(st.slider, bind="query-params")
        bounds = (parameter.low, parameter.high, parameter.frozen)
        chosen[name] = widget(literal(name), *bounds, key=name, help=parameter.help)
    return chosen


def chosen_vectors(model: str, words: WordList | str | int) -> ConvertRequest:
    """A link from Metrics Grid names the models compared, so that its cell opens on the same words."""
    if not (models := tuple(map(source_named, st.query_params.get_all("among")))):
        return ConvertRequest(model=model, words=words)
    st.sidebar.caption(literal(f"Only words shared by {', '.join(map(source_title, models))}."))
    st.sidebar.button("Use the whole lexicon", on_click=unlink, args=("among",))
    shared = wait_for(
        SharedWordsRequest(models=models, words=words if isinstance(words, WordList) else None), "shared"
    )
    return ConvertRequest(model=model, words=shared.words or "lexicon", without=shared.without)


def anchor_request(request: Request) -> ProjectRequest | None:
    """What layouts are turned to match: the opening picture for the lexicon, else the same rows' PCA."""
    if isinstance(request, ScoreRequest):
        return None  # shown as it was made
    if is_own(request.model) or isinstance(request.words, WordList):
        return ProjectRequest(model=request.model, words=request.words, engine="pca")
    return ProjectRequest()


def anchor_for(request: Request) -> Projection | None:
    return ask_all([anchor], "anchor")[0].result if (anchor := anchor_request(request)) else None


def record(projection: Projection) -> list[str]:
    origin = projection.origin
    facts = [
        origin.format or origin.architecture,
        f"d = {projection.dimensions}",
        f"N = {len(projection.labels):,}",
    ]
    hashes = {"revision": origin.revision, "word list": origin.dataset_hash}
    settings = [f"{name} {value:g}" for name, value in projection.layout.parameters.items()]
    status = "Frozen parameters" if projection.layout.protocol else "Off-protocol"
    lines = [
        f"{origin.name}: {', '.join(filter(None, facts))}; "
        + ", ".join(f"{name} {value[:7]}" for name, value in hashes.items() if value),
        f"{status}: {', '.join(settings)}" if settings else "",
    ]
    sentences = [*(line.rstrip("; ") + "." for line in lines if line), *projection.notes]
    return sorted(sentences, key=lambda sentence: not sentence.startswith("Left out"))  # above the fold
