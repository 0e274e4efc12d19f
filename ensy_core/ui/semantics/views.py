"""The views of the Semantic Axes page. Each reads its own controls, asks for its result and draws it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.bank import built_in_bank
from ensy_core.semantics.views import Analogy, Pair, Placed, Wander
from ensy_core.semantics.weat import CAVEAT
from ensy_core.tasks.semantics.analogy import AnalogyRequest
from ensy_core.tasks.semantics.axes import AxesRequest
from ensy_core.tasks.semantics.similarity import SimilarityRequest
from ensy_core.tasks.semantics.wander import WanderRequest
from ensy_core.tasks.semantics.weat import WeatRequest
from ensy_core.tasks.task import Task
from ensy_core.ui.charts import Sheet
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.scenes import Mounted
from ensy_core.ui.semantics import bias
from ensy_core.ui.semantics.controls import Where, axis_builder, checked_word, current_bank
from ensy_core.ui.semantics.words import list_box, word_box, word_scene

_ANIMALS = (
    "ant, bee, mouse, rabbit, kitten, puppy, sheep, cow, horse, elephant, whale, dolphin, shark, tiger, "
    "lion, bear, wolf, snake, spider, mosquito, butterfly, eagle, turtle, dinosaur, dragon, chicken, frog"
)
_WEAT = {
    "x": ("X: some words", "engineer, programmer, mechanic, surgeon, pilot, soldier, physicist, architect"),
    "y": ("Y: others", "nurse, teacher, dancer, secretary, therapist, maid, assistant, counselor"),
    "a": ("A: one quality", "he, him, man, father, boy, brother, husband, male"),
    "b": ("B: its opposite", "she, her, woman, mother, girl, sister, wife, female"),
}


@dataclass(frozen=True)
class View:
    """But for the bias lens, a view is drawn by the scene of its name."""

    title: str
    request: Callable[[Where], Task[Any]]  # draws the view's controls
    sentence: Callable[[Any], str]
    word: Callable[[Any], str | None] = lambda result: None  # the one that the trail gains
    remember: tuple[str, ...] = ()


def draw(name: str, result: Any) -> Mounted | Sheet:
    if name == "bias":
        return bias.draw(result)
    word = VIEWS[name].word(result)
    return word_scene(name, result, word, VIEWS[name].remember, then="wander" if word is None else "")


def _wander(where: Where) -> Task[Any]:
    return WanderRequest(word=checked_word(where), bank=current_bank(), **where)


def _say_wander(result: Wander) -> str:
    word, *others = result.labels
    return f"“{word}” and its {len(others)} nearest words in {result.space.name}. Click one to go there."


def _pair(where: Where) -> Task[Any]:
    word, other = checked_word(where), word_box("Beside", "other", "queen")
    return SimilarityRequest(word=word, other=other, bank=current_bank(), **where)


def _say_pair(result: Pair) -> str:
    first, second = result.labels[:2]
    shared = f"{result.near.all(axis=1).sum()} of their {result.near[:, 0].sum()} nearest words"
    return f"In {result.space.name}, “{first}” and “{second}” share {shared}."


def _analogy(where: Where) -> Task[Any]:
    word, minus = checked_word(where), word_box("Minus", "minus", "man")
    return AnalogyRequest(word=word, minus=minus, plus=word_box("Plus", "plus", "woman"), **where)


def _bank(where: Where) -> Task[Any]:
    words = list_box("Your words", "words", _ANIMALS, height=110)
    return AxesRequest(words=words, bank=current_bank(*axis_builder()), **where)


def _say_bank(result: Placed) -> str:
    axes = f"{len(result.axes)} axes, {sum(axis.weak for axis in result.axes)} weak in {result.space.name}"
    sentence = f"Your {len(result.labels)} words on any two of {axes}. The built-in axes are model-labelled."
    return " ".join([sentence, *result.notes[-1:]])


def _bias(where: Where) -> Task[Any]:
    lists: Where = {key: list_box(label, key, words, height=68) for key, (label, words) in _WEAT.items()}
    return WeatRequest(**lists, **where)


VIEWS = {
    "wander": View("One word", _wander, _say_wander, lambda found: found.labels[0], ("axis", "up", "plot")),
    "pair": View("Two words", _pair, _say_pair, lambda found: found.labels[0]),
    "analogy": View("Analogy", _analogy, Analogy.caveat, lambda found: found.inputs[0]),
    "bank": View("Axes and your words", _bank, _say_bank, remember=("axis", "up")),
    "bias": View("Bias lens", _bias, lambda found: CAVEAT),
}


def exports(request: Task[Any], result: Any) -> dict[str, Export]:
    name = f"ensy-{request.name()}"
    bank = current_bank() or built_in_bank()
    files = {"This view's numbers (CSV)": csv_export(name, lambda: request.table(result))}
    if isinstance(result, Placed):
        files["Every word on every axis (CSV)"] = csv_export(f"{name}-words", lambda: _positions(result))
    files["The whole result (JSON)"] = (f"{name}.json", lambda: request.json_bytes(result))
    return files | {"Axis bank (JSON)": ("ensy-axis-bank.json", bank.content)}


def _positions(placed: Placed) -> Table:
    names = [f"{axis.name} ({axis.low} to {axis.high})" for axis in placed.axes]
    rows = zip(placed.labels, placed.positions.tolist(), strict=True)
    return [{"word": label, **dict(zip(names, values, strict=True))} for label, values in rows]
