"""The pictures of Semantic Axes and Features, and their downloads."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.bank import Bank, built_in_bank
from ensy_core.semantics.bundles import FeatureReading
from ensy_core.semantics.views import Analogy, Pair, Placed, Wander
from ensy_core.semantics.weat import CAVEAT, Weat
from ensy_core.tasks.task import Task
from ensy_core.ui.charts import ChartSheet
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.payloads import FeaturesData, WithTrail
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene
from ensy_core.ui.semantics import bias

Trail = Callable[[str | None], list[str]]  # from the word on screen to those that led there


def no_trail(word: str | None) -> list[str]:
    return [] if word is None else [word]


def axes_picture(request: Task[Any], result: Any, trail: Trail = no_trail) -> Picture[Any]:
    notes = [*result.notes, *result.space.sentences()]
    if isinstance(result, Weat):
        return replace(bias_picture(result), requests=[request], notes=notes)
    word: str | None
    if isinstance(result, Wander):
        name, sentence, word = "wander", _say_wander(result), result.labels[0]
    elif isinstance(result, Pair):
        name, sentence, word = "pair", _say_pair(result), result.labels[0]
    elif isinstance(result, Analogy):
        name, sentence, word = "analogy", result.caveat(), result.inputs[0]
    else:
        name, sentence, word = "bank", _say_bank(result), None
    return Picture(
        sentence,
        Scene(name, WithTrail(result=result, trail=trail(word))),
        [request],
        notes,
        "Click one to go there." * (name == "wander"),
    )


def bias_picture(result: Weat) -> Picture[ChartSheet]:
    return Picture(f"{result.finding()} {result.verdict()} {CAVEAT}", bias.sheet(result), [], result.notes)


def features_picture(
    request: Task[FeatureReading] | None, reading: FeatureReading, trail: Trail = no_trail
) -> Picture[Scene]:
    data = FeaturesData(
        result=reading, trail=trail(reading.bundles[0].text), figures=reading.report.sentence()
    )
    hint = "Click one to open it." * (len(reading.bundles) == 1)
    return Picture(
        _say_features(reading), Scene("features", data), [request] if request else [], reading.notes, hint
    )


def axes_exports(request: Task[Any], result: Any, bank: Bank | None) -> dict[str, Export]:
    name = f"ensy-{request.name()}"
    files = {"This view's numbers (CSV)": csv_export(name, lambda: request.table(result))}
    if isinstance(result, Placed):
        files["Every word on every axis (CSV)"] = csv_export(f"{name}-words", lambda: _positions(result))
    files["The whole result (JSON)"] = (f"{name}.json", lambda: request.json_bytes(result))
    return files | {"Axis bank (JSON)": ("ensy-axis-bank.json", (bank or built_in_bank()).content)}


def _say_wander(result: Wander) -> str:
    word, *others = result.labels
    return f"“{word}” and its {len(others)} nearest words in {result.space.name}."


def _say_pair(result: Pair) -> str:
    first, second = result.labels[:2]
    shared = f"{result.near.all(axis=1).sum()} of their {result.near[:, 0].sum()} nearest words"
    return f"In {result.space.name}, “{first}” and “{second}” share {shared}."


def _say_bank(result: Placed) -> str:
    axes = f"{len(result.axes)} axes, {sum(axis.weak for axis in result.axes)} weak in {result.space.name}"
    return f"Your {len(result.labels)} words on any two of {axes}. The built-in axes are model-labelled."


def _say_features(reading: FeatureReading) -> str:
    first, *others = reading.bundles
    if others:
        both = set.intersection(*({feature.index for feature in each.features} for each in reading.bundles))
        names = f"“{first.text}” and “{others[0].text}”"
        return f"{names} share {len(both)} features; their similarity is {reading.similarity:.2f}."
    pieces = f" ({' '.join(first.pieces)})" if 1 < len(first.pieces) <= 8 else ""
    missed = "" if first.unexplained is None else f", which miss {first.unexplained:.0%} of its variance"
    bundle = f"“{first.text}”{pieces} is {len(first.features)} features{missed}"
    return f"In {reading.report.model}, {bundle}."


def _positions(placed: Placed) -> Table:
    names = [f"{axis.name} ({axis.low} to {axis.high})" for axis in placed.axes]
    rows = zip(placed.labels, placed.positions.tolist(), strict=True)
    return [{"word": label, **dict(zip(names, values, strict=True))} for label, values in rows]
