"""Add words to a finished layout, each among its neighbours, without moving the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, left_out
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.files.sources import TextSource, is_own
from ensy_core.geometry.newcomers import anchors_for, quality_at
from ensy_core.geometry.quality import TABLE_K, Quality
from ensy_core.geometry.vectors import unit_rows
from ensy_core.models.loading import handle_of
from ensy_core.spaces.any_word import words_of
from ensy_core.spaces.projection import every_k
from ensy_core.spaces.word import notes_on
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.task import Many, Task

MOST_ADDED = 30


@dataclass(frozen=True)
class Newcomer:
    typed: str
    label: str
    token_id: int
    coords: Floats  # [3]
    anchors: Ints  # its place is the mean of these rows', by `weights`
    weights: Floats
    quality: Quality  # of this one point, numbered after the layout's own
    neighbours: dict[str, list[str]]  # true, false and missing, at K = 10


@dataclass(frozen=True)
class Added(Result):
    newcomers: list[Newcomer]
    notes: list[str]

    def table(self) -> Table:
        return [
            {"label": word.label, **dict(zip("xyz", word.coords.tolist(), strict=True))}
            | {f"{kind} neighbours": ", ".join(labels) for kind, labels in word.neighbours.items()}
            for word in self.newcomers
        ]


class PlaceRequest(Task[Added]):
    result = Added
    lane = "quick"
    positional = ("of", "words")

    of: ProjectRequest = Field(description="The projection's request, as JSON.")
    words: Many[Annotated[str, Field(max_length=200)]] = Field(
        min_length=1, max_length=MOST_ADDED, description="The words or phrases to add."
    )

    def depends_on(self) -> Any:
        if is_own(self.of.model) or isinstance(self.of.words, TextSource):
            raise EnsyError("A file holds only its own rows. Words can be added to a model's picture.")
        return self.of.depends_on(), handle_of(self.of.model).fingerprint

    def steps(self, progress: Progress) -> Iterator[Added]:
        model, space = handle_of(self.of.model), self.of.space(progress)
        coords, ks = results.run(self.of, progress).layout.coords, tuple(every_k(space))
        found, newcomers = words_of(model, list(self.words), progress), list[Newcomer]()
        for typed, word in found.items():
            if word.label in space.labels or any(word.label == other.label for other in newcomers):
                continue
            cosines = space.vectors @ unit_rows(word.vector[None])[0]
            anchors, weights = anchors_for(cosines, coords)
            place, row = (weights @ coords[anchors]).astype(np.float32), len(space) + len(newcomers)
            quality = quality_at(place, cosines, coords, ks, row)
            probed = quality.probe(row, min(TABLE_K, ks[-1]))
            named = {kind: [space.labels[other] for other, _ in near] for kind, near in probed.items()}
            newcomers.append(
                Newcomer(typed, word.label, word.token_id, place, anchors, weights, quality, named)
            )
        absent = [word for word in self.words if word not in found]
        lacking = [left_out(f", as {model.title} has no vector for them", absent)] if absent else []
        yield Added(newcomers, notes_on(found) + lacking)

    def remarks(self, result: Added) -> list[str]:
        return result.notes
