"""The view of Word2Vec, and the run that it stands for."""

from typing import Any, Self

from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.training.settings import Settings
from ensy_core.training.texts import CORPORA
from ensy_core.ui.address.view import Choice, InScene, Number, Parameter, Switch, Text, View
from ensy_core.ui.own import things
from ensy_core.ui.own.openings import OWN

NEW_TEXT, IMPORT = "own", "import"
SOURCES = CORPORA | {NEW_TEXT: "Your text", IMPORT: "Checkpoint files"}
_BOXES: dict[str, tuple[str, float]] = {  # a setting's title and step
    "epochs": ("Epochs", 1),
    "dimensions": ("Dimensions", 10),
    "window": ("Window", 1),
    "negatives": ("Negatives", 1),
    "min_count": ("Minimum count", 1),
    "seed": ("Seed", 1),
    "learning_rate": ("Learning rate", 0.01),
    "subsample": ("Subsampling", 1e-5),
}


def _setting(name: str) -> Parameter[Any]:
    about, (title, step) = Settings.model_json_schema()["properties"][name], _BOXES[name]
    limits = about.get("anyOf", [about])[0]
    kind = int if limits["type"] == "integer" else float
    return Number(title, about["default"], kind(limits["minimum"]), kind(limits["maximum"]), step)


SETTINGS = {name: _setting(name) for name in _BOXES}


class Word2VecView(View, more=SETTINGS):
    page = "word2vec"

    corpus = Choice("Corpus", SOURCES, also=f"{OWN}.*")
    checkpoints = Text("Checkpoints")  # an upload
    draft = Switch("", False)  # the corpus or a setting has changed, and the run waits for Train
    words = Choice("Words on the map", {"nouns": "Nouns and adjectives", "all": "All"})
    map = Choice("Projection", {"tsne": "t-SNE", "pca": "PCA"})
    epoch = Number[int | None]("Epoch", None, 0, 1_000_000, in_scene=True)
    panel = InScene()
    trails = InScene()
    hide = InScene()
    camera = InScene()
    word = InScene()
    first = InScene()
    second = InScene()
    start = InScene()
    minus = InScene()
    plus = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        other_run = changed & {"corpus", "checkpoints", *SETTINGS}
        return {"draft": self.corpus != IMPORT, "epoch": None, "hide": None} if other_run else {}

    def missing(self) -> str:
        """What the visitor has yet to do before there is a run."""
        if self.corpus == IMPORT:
            return "" if self.checkpoints else "Choose checkpoint files."
        if self.corpus == NEW_TEXT:
            return "Paste or upload a text, then press Train."
        return "Press Train to run this." if self.draft else ""

    def run(self) -> dict[str, Any]:
        """The fields that name the run, or the imported checkpoints, in a request."""
        if self.corpus == IMPORT:
            return {"imported": tuple(things.item_at(self.checkpoints, "checkpoints").names)}
        corpus = self.corpus if self.corpus in CORPORA else things.item_at(self.corpus, "text").names[0]
        return {"corpus": corpus} | {name: self[name] for name in SETTINGS}

    def request(self) -> MapRequest:
        return MapRequest.model_validate(self.run() | {"words": self.words, "engine": self.map})
