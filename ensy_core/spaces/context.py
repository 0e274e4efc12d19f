"""Words in their sentences: one space for each layer of a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, left_out
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result, ResultList
from ensy_core.base.segmenter import words_in
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.layout import Layout
from ensy_core.geometry.quality import TABLE_K
from ensy_core.models.handle import AnyModel
from ensy_core.models.in_context import word_states
from ensy_core.models.loading import handle_of
from ensy_core.spaces.projection import Projection, score
from ensy_core.spaces.space import Origin, Space, make_space, project

MOST_WORDS = 1_000
_MOST_K = 20
OTHERS = "other words"
_METHOD = (
    "A word of several tokens is the mean of their states. In each layer, every dimension is centred and "
    "scaled over these words, since a few huge dimensions would otherwise decide every cosine."
)


@dataclass(frozen=True)
class Layers(Result):
    """The scored layouts of the layers so far, from layer 0 up."""

    projections: list[Projection]
    total: int

    def table(self) -> Table:
        return [
            {"layer": layer, **projection.scores((min(TABLE_K, projection.quality.ks[-1]),))[0]}
            for layer, projection in enumerate(self.projections)
        ]


class Spaces(ResultList[Space]):
    """One for each layer, from 0."""

    def table(self) -> Table:
        return [{"layer": layer} | row for layer, space in enumerate(self) for row in space.table()]


def standardised(states: Floats) -> Floats:
    return (states - states.mean(axis=0)) / np.maximum(states.std(axis=0), np.finfo(np.float32).tiny)


def context_spaces(
    model: AnyModel, sentences: str | Sequence[str], word: str = "", *, progress: Progress = silent
) -> Spaces:
    """Every word of the sentences, at layer 0 (the embedding table) and after each layer.

    Give one sentence a line. A line that ends in a colon names the group of those below it, and a blank
    line starts a new group. With `word`, its uses are classed by group and the other words stand back.
    """
    (lines, groups), word = read_sentences(sentences, word), word.strip()
    model = handle_of(model)
    read = word_states(model, lines, progress)
    labels, classes = [], []
    for text, number in zip(read.words, read.sentences, strict=True):
        starred = text.casefold() == word.casefold()
        labels.append(f"{text} {number + 1}" if starred else text)
        classes.append(groups[number] if starred or not word else OTHERS)
    columns = {"group": classes, "sentence": [lines[number] for number in read.sentences]}
    lacking = [left_out(f", as {model.title} cannot spell them", read.unknown)] * bool(read.unknown)
    record = (model.id, model.revision, model.architecture, digest(lines))
    return Spaces(
        make_space(
            labels,
            standardised(states),
            Origin(f"{model.title}, layer {layer}", *record),
            columns=columns,
            notes=[_METHOD, *model.notes, *lacking],
        )
        for layer, states in enumerate(read.states)
    )


def read_sentences(sentences: str | Sequence[str], word: str) -> tuple[list[str], list[str]]:
    """Each sentence, and its group."""
    lines, groups = _grouped(sentences.splitlines() if isinstance(sentences, str) else sentences)
    found, word = [each.casefold() for line in lines for each in words_in(line)], word.strip()
    if not 5 <= len(found) <= MOST_WORDS:
        raise EnsyError(f"Give from 5 to {MOST_WORDS:,} words in all; these sentences have {len(found):,}.")
    if word and word.casefold() not in found:
        raise EnsyError(f"None of the sentences uses “{word}”. Add some that do, or clear the word.")
    return lines, groups


def lay_out_layers(
    spaces: Sequence[Space], engine: str, parameters: Mapping[str, float], progress: Progress
) -> Iterator[Layers]:
    """Yields after each layer."""
    done: list[Projection] = []

    def report(stage: str, fraction: float) -> None:
        progress(f"Laying out layer {len(done)} of {len(spaces) - 1}", len(done) / len(spaces))

    for space in spaces:
        done.append(_score_layer(space, project(space, engine, flat=False, progress=report, **parameters)))
        yield Layers(done[:], len(spaces))


def _score_layer(space: Space, layout: Layout) -> Projection:
    """The silhouette is of the followed word's groups alone: the other words are no class."""
    from ensy_core.geometry.silhouette import cosine_silhouette, silhouette

    rows = [row for row, group in enumerate(space.columns["group"]) if group != OTHERS]
    groups = [space.columns["group"][row] for row in rows]
    return replace(
        score(space, layout, most_k=_MOST_K),
        silhouette=silhouette(layout.coords[rows], groups),
        silhouette_original=cosine_silhouette(space.vectors[rows], groups),
    )


def _grouped(typed: Sequence[str]) -> tuple[list[str], list[str]]:
    lines: list[str] = []
    groups: list[str] = []
    name = ""
    for line in map(str.strip, typed):
        if line.endswith(":"):
            name = line[:-1].strip()
        elif line:
            name = name or f"group {len(set(groups)) + 1}"
            lines.append(line)
            groups.append(name)
        elif groups and groups[-1] == name:
            name = ""
    return lines, groups
