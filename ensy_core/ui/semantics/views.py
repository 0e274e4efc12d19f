"""The views of Semantic Axes and Features, and the request that each stands for."""

from collections import Counter
from typing import Any, Self

from ensy_core.base.segmenter import split_list
from ensy_core.files import Upload, read_text
from ensy_core.models.menu import MENU
from ensy_core.semantics.bank import Axis, Bank, axis_between, built_in_bank, parse_bank
from ensy_core.semantics.published import EXAMPLES
from ensy_core.semantics.words import GLOVE_TITLE
from ensy_core.tasks.semantics.analogy import AnalogyRequest
from ensy_core.tasks.semantics.axes import AxesRequest
from ensy_core.tasks.semantics.features import FeaturesRequest
from ensy_core.tasks.semantics.neuronpedia import NeuronpediaRequest
from ensy_core.tasks.semantics.similarity import SimilarityRequest
from ensy_core.tasks.semantics.wander import WanderRequest
from ensy_core.tasks.semantics.weat import WeatRequest
from ensy_core.tasks.task import Task
from ensy_core.ui.address.view import Carried, Choice, InScene, ModelChoice, Switch, Text, TextList, View
from ensy_core.ui.own import things
from ensy_core.ui.own.sources import source_of, usual_model, with_its_model

SPACES = (*MENU, GLOVE_TITLE)
BUILT_IN, REMOTE = "Built in", "Gemma 2 2B, run by Neuronpedia"

_LONGEST = 200  # characters in a word or phrase
_ENDS = " | "  # between the two ends of a kept axis
_VIEWS = {
    "wander": "One word",
    "pair": "Two words",
    "analogy": "Analogy",
    "bank": "Axes and your words",
    "bias": "Bias lens",
}
_CLEANING: dict[str, tuple[str, dict[str, Any]]] = {
    "auto": ("The default for it", {}),
    "stored": ("As stored", {"centre": False}),
    "centred": ("Centred", {"centre": True, "remove": 0}),
    "trimmed": ("Centred, less 3 components", {"remove": 3}),
}
_ANIMALS = (
    "ant, bee, mouse, rabbit, kitten, puppy, sheep, cow, horse, elephant, whale, dolphin, shark, tiger, "
    "lion, bear, wolf, snake, spider, mosquito, butterfly, eagle, turtle, dinosaur, dragon, chicken, frog"
)


class AxesView(View):
    page = "semantic_axes"

    view = Choice("View", _VIEWS)
    model = ModelChoice("Space", lambda _: usual_model("gpt2", SPACES))
    vectors = Choice("Vectors", {name: title for name, (title, _) in _CLEANING.items()})
    word = Text("Word", "king", _LONGEST)
    other = Text("Beside", "queen", _LONGEST)
    minus = Text("Minus", "man", _LONGEST)
    plus = Text("Plus", "woman", _LONGEST)
    words = Text("Your words", _ANIMALS)
    low = Text("One end")
    high = Text("The other")
    kept = TextList("Your axes", ())  # each as its two ends, the latest first
    bank = Text("Axis bank")  # an upload; empty for the built-in one
    x = Text("X: some words", "engineer, programmer, mechanic, surgeon, pilot, soldier, physicist, architect")
    y = Text("Y: others", "nurse, teacher, dancer, secretary, therapist, maid, assistant, counselor")
    a = Text("A: one quality", "he, him, man, father, boy, brother, husband, male")
    b = Text("B: its opposite", "she, her, woman, mother, girl, sister, wife, female")
    estimates = Switch("Estimated words", True)
    axis = InScene()
    up = InScene()
    plot = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        """The visitor's own axis comes first, and is the one to see."""
        return {"axis": None} if changed & {"low", "high", "bank"} and self.view == "bank" else {}

    def carried(self) -> Carried:
        return with_its_model(self.model)

    def space(self) -> dict[str, Any]:
        """The fields of a request that name the space."""
        return {"model": source_of(self.model)} | _CLEANING[self.vectors][1]

    def draft(self) -> str:
        """The axis being typed, as it would be kept; empty until both its ends have words."""
        ends = [", ".join(split_list(end.replace("|", ","))) for end in (self.low, self.high)]
        return _ENDS.join(ends) if all(ends) else ""

    def own_axes(self) -> dict[str, Axis]:
        """The draft and the kept ones, by their text. Later namesakes are numbered."""
        axes, namesakes = {}, Counter[str]()
        for text in reversed(dict.fromkeys(filter(None, [self.draft(), *self.kept]))):
            low, _, high = text.partition(_ENDS)
            axis = axis_between(split_list(f"{high},"), split_list(f"{low},"))
            namesakes[axis.name] += 1
            number = f" ({namesakes[axis.name]})" * (namesakes[axis.name] > 1)
            axes[text] = axis.model_copy(update={"name": axis.name + number})
        return dict(reversed(axes.items()))

    def whole_bank(self) -> Bank | None:
        """The loaded bank, with the visitor's own axes first; None for the built-in one alone."""
        loaded = things.read_file(self.bank, "bank", read_bank) if self.bank else None
        own = list(self.own_axes().values())
        return (loaded or built_in_bank()).with_axes(own) if own else loaded

    def request(self) -> Task[Any]:
        match self.view:
            case "wander":
                return WanderRequest(word=self.word, bank=self.whole_bank(), **self.space())
            case "pair":
                return SimilarityRequest(
                    word=self.word, other=self.other, bank=self.whole_bank(), **self.space()
                )
            case "analogy":
                return AnalogyRequest(word=self.word, minus=self.minus, plus=self.plus, **self.space())
            case "bank":
                return AxesRequest(
                    words=tuple(split_list(self.words)), bank=self.whole_bank(), **self.space()
                )
        lists: dict[str, Any] = {name: tuple(split_list(self[name])) for name in "xyab"}
        return WeatRequest(**lists, estimates=self.estimates, **self.space())


class FeaturesView(View):
    page = "features"

    word = Text("Word or phrase", "king", _LONGEST)
    versus = Text("Compare with", "", _LONGEST)
    sae = Choice("Autoencoder", {name: name for name in (BUILT_IN, *EXAMPLES, REMOTE)}, also=r".+")
    model = ModelChoice("Model", lambda _: usual_model("gpt2"))
    feature = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        return {"feature": None} if changed & {"sae", "model"} else {}

    def carried(self) -> Carried:
        return with_its_model(self.model) if self.sae == BUILT_IN else {}

    def request(self, ask_neuronpedia: bool) -> Task[Any]:
        texts: dict[str, Any] = {"text": self.word, "other": self.versus or None}
        if self.sae == BUILT_IN:
            return FeaturesRequest(model=self.model, **texts)
        if self.sae == REMOTE:
            return NeuronpediaRequest(**texts)
        return FeaturesRequest(sae=EXAMPLES.get(self.sae, self.sae), neuronpedia=ask_neuronpedia, **texts)


def read_bank(file: Upload) -> Bank:
    return parse_bank(read_text(file))
