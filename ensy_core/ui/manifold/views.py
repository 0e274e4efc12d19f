"""The views of Manifold and Metrics Grid."""

from typing import Any, Self

import pyarrow.compute as pc

from ensy_core.geometry.engines import ENGINES, usual_engine
from ensy_core.models.menu import DEFAULT_MODELS, ENCODERS, MENU, offered
from ensy_core.spaces.embedding import USUAL_ENCODER
from ensy_core.spaces.projection import MOST_K
from ensy_core.spaces.row_table import RowTable
from ensy_core.spaces.word_sets import word_sets
from ensy_core.tasks.projections.context import EXAMPLE, ContextRequest
from ensy_core.tasks.projections.layer_agreement import MOST_CHARACTERS
from ensy_core.ui.address.view import (
    MOST_MODELS,
    Carried,
    Choice,
    InScene,
    ModelChoice,
    ModelChoices,
    Number,
    Parameter,
    Switch,
    Text,
)
from ensy_core.ui.manifold.comparisons import METRIC_TITLES
from ensy_core.ui.manifold.pictures import words_to_add
from ensy_core.ui.own.openings import LAYOUT
from ensy_core.ui.own.sources import is_upload, own_layouts, source_of, usual_model, with_its_model
from ensy_core.ui.own.words import ListedView

_TITLES = {name: engine.title for name, engine in ENGINES.items()}
_WORDS = {"lexicon": "The lexicon", "common": "The commonest", "all": "Every token", "context": "In context"}
_WORDS |= {name: name.capitalize() for name in word_sets()}
_DRAWINGS = {"flight": "3D flight", "flat": "Flat map", "plotly": "3D Plotly", "deck": "2D deck.gl"}
_PANELS = ("projections", "anisotropy", "agreement", "stability", "sweep")
_PARAMETERS: dict[str, Parameter[Any]] = {
    name: Number(name, known.frozen, known.low, known.high, 1 if known.high > 1 else 0.01)
    for engine in ENGINES.values()
    for name, known in engine.parameters.items()
}
OPTIONAL_ENGINES: dict[str, Parameter[Any]] = {
    name: Switch(engine.title, engine.role == "beyond")
    for name, engine in ENGINES.items()
    if engine.role != "protocol"
}


class ManifoldView(ListedView, more=_PARAMETERS):
    page = "manifold"

    model = ModelChoice("Model", lambda view: usual_model(USUAL_ENCODER if view.texts else "bert"))
    words = Choice("Words", _WORDS)
    rows = Choice("Words", {"lexicon": "Every row", "common": "The first rows"})  # of an upload
    n = Number("How many", 5_000, 10, 500_000, 1_000)
    among = ModelChoices("Words shared by", ())  # so that a cell of Metrics Grid opens on the same words
    draw = Choice("Drawing", _DRAWINGS, default=lambda view: "flat" if view.texts else "flight")
    engine = Choice(
        "Projection", _TITLES, also=rf"{LAYOUT}\d+", default=lambda view: usual_engine(bool(view.texts))
    )
    explore = Switch("Explore parameters", False)
    classes = Text("Colour and classes")
    colour = Choice("Colour", {"category": "Category", "thermal": "Thermal", "kept": "Kept"})  # Plotly's
    follow = Text("Word to follow", "bank", 100)
    sentences = Text("Sentences", EXAMPLE, 6_000)
    by = Choice("Projection", {"faithful": _TITLES["faithful"]} | _TITLES)
    word = InScene()
    row = Number("", -1, -1, 5_000_000, in_scene=True)  # of a text, or where several rows have that label
    add = InScene()  # words to place in the picture, with | between
    like = InScene()
    contains = InScene()
    where = InScene()  # conditions, one a line
    topic = InScene()  # its level and number, with a full stop between
    lasso = InScene()  # the camera's 3 x 4 matrix, and then the corners
    page_ = InScene()  # of the selection's table
    layer = InScene()
    probe = InScene()
    depth = InScene()
    camera = InScene()
    lens = InScene()
    fov = InScene()
    mouse = InScene()
    octant = InScene()
    show = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        effects: dict[str, Any] = super().consequences(before, changed)
        other_rows = changed & {"words", "rows", "list", "only", "texts"}
        other_upload = "model" in changed and (is_upload(self.model) or is_upload(before.model))
        if other_rows:
            effects["among"] = None
        if "texts" in changed or other_upload:
            effects |= dict.fromkeys(["where", "like", "contains", "row", "classes"])
        if "texts" in changed:
            effects |= dict.fromkeys(["camera", "add", "word"])
            if not (self.texts and before.texts):
                effects |= dict.fromkeys(["model", "draw", "engine"])
        elif other_upload and is_upload(self.model):
            effects |= {"texts": None} | ({} if is_upload(before.model) else {"engine": usual_engine(True)})
        if other_rows or changed & {
            "model",
            "n",
            "engine",
            "draw",
            "explore",
            *_PARAMETERS,
        }:  # another layout
            effects |= dict.fromkeys(["topic", "lasso", "page"])
        return effects | ({"camera": None} if "draw" in changed else {})

    @property
    def draws_scene(self) -> bool:
        return self.draw in ("flight", "flat")

    def carried(self) -> Carried:
        return with_its_model(self.model)

    def added(self) -> tuple[str, ...]:
        return words_to_add(self.add)

    @property
    def menu_of_words(self) -> str:
        """The field that says which rows. An upload has no lexicon, which stands for every row there."""
        return "rows" if is_upload(self.model) else "words"

    def engines(self) -> dict[str, str]:
        return _TITLES | {key: f"Layout “{name}”" for key, name in own_layouts(self.model).items()}

    def chosen_engine(self) -> str:
        return self.engine if self.engine in self.engines() else next(iter(_TITLES))

    def chosen_row(self, table: RowTable) -> int:
        """-1 if the word is not among its labels. A text is named by its row alone."""
        if self.row in range(len(table)) and self.word in ("", *table.labels_at([self.row])):
            return self.row
        return pc.index(table.arrow[0], self.word).as_py() if self.word else -1

    def context_request(self) -> ContextRequest:
        model = source_of(self.model)
        return ContextRequest(model=model, sentences=self.sentences, word=self.follow, engine=self.by)


class GridView(ListedView, more=OPTIONAL_ENGINES):
    page = "metrics_grid"

    show = Choice("Show", {name: name.title() for name in _PANELS})
    models = ModelChoices(
        "Models", lambda view: tuple(offered(ENCODERS if view.texts else DEFAULT_MODELS)[:MOST_MODELS])
    )
    deep = Switch("Through the layers", lambda view: set(view.models) <= set(DEFAULT_MODELS))
    neighbours = Number("K", 10, 1, MOST_K)
    by_layer = Switch("By layer", False)
    sentences = Text("Sentences", most=MOST_CHARACTERS)
    score = Choice("Score", METRIC_TITLES)
    table = Text("A sweep's table")  # an upload
    cell = Text("")  # the one whose details are open, as engine:model

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        effects = super().consequences(before, changed)
        if "texts" in changed and self.texts:  # a typed id may be an encoder's
            encoders = [m for m in before.models if m in ENCODERS or not (m in MENU or is_upload(m))]
            effects["models"] = encoders or None
        return effects

    def engines(self) -> list[str]:
        """The protocol's, then those of the others that are switched on."""
        return [name for name in ENGINES if name not in OPTIONAL_ENGINES or self[name]]
