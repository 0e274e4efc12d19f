"""A layout's groups, each with a name, and a verdict on whether the original space has that group too."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.forecast import scored_rows
from ensy_core.geometry.quality import TABLE_K, Quality
from ensy_core.geometry.regions import Cohesion, cohesion, find_regions, rows_in
from ensy_core.models.vocabulary import SPACE
from ensy_core.spaces.keywords import Keywords
from ensy_core.spaces.lookup import per_space
from ensy_core.spaces.row_table import texts_of
from ensy_core.spaces.space import Space

Verdict = Literal["holds", "loose", "torn", "mixed", "unscored"]

_HOLDS, _TORN = 0.5, 0.15  # shares of a topic's true neighbours
_NAMED_BY = 3  # words


@dataclass(frozen=True)
class Topic(Cohesion):
    name: str
    size: int
    centre: int  # the row nearest to its middle in the layout

    @property
    def verdict(self) -> Verdict:
        if self.pieces > 1:
            return "mixed"
        if self.held is None:
            return "unscored"
        return "torn" if self.torn >= _TORN else "holds" if self.held >= _HOLDS else "loose"


@dataclass(frozen=True)
class Level:
    of_row: Ints  # [N]
    topics: list[Topic]  # the largest first

    @property
    def names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    def sentence(self, topic: Topic) -> str:
        if topic.held is None:
            return "None of its rows is in the scored sample."
        sample = f" (from {topic.scored:,} of {topic.size:,} rows)" * (topic.scored < topic.size)
        said = f"{topic.held:.0%} of its rows' true neighbours lie in it{sample}."
        if topic.torn_to is not None and topic.torn >= _TORN:
            said += f" The picture tore it: {topic.torn:.0%} lie apart, in “{self.names[topic.torn_to]}”."
        return said + f" The picture joined {topic.pieces} groups that are not neighbours." * (
            topic.pieces > 1
        )


@dataclass(frozen=True)
class Topics(Result):
    levels: list[Level]  # coarse to fine

    @property
    def of_row(self) -> Ints:
        """At the coarsest level, as `names` is."""
        return self.levels[0].of_row

    @property
    def names(self) -> list[str]:
        return self.levels[0].names

    def table(self) -> Table:
        return [
            {"level": depth, "topic": number, "name": topic.name, "rows": topic.size, "held": topic.held}
            | {"verdict": topic.verdict, "torn_to": topic.torn_to if topic.torn >= _TORN else None}
            for depth, level in enumerate(self.levels)
            for number, topic in enumerate(level.topics)
        ]


def topics(space: Space, layout: ArrayLike, *, progress: Progress = silent) -> Topics:
    """The groups that a layout of this space shows, at two or three levels."""
    from ensy_core.geometry.coranking import coranking

    coords, k = np.asarray(layout), min(TABLE_K, len(space) - 2)
    quality = coranking(space.cloud, coords, [k], rows=scored_rows(len(space)), progress=progress)
    return topics_of(space, coords, quality)


def topics_of(space: Space, coords: Floats, quality: Quality) -> Topics:
    rows = np.arange(len(space)) if quality.rows is None else quality.rows
    levels = []
    for codes in find_regions(coords):
        sizes = np.bincount(codes)
        k = int(np.clip(np.median(sizes) // 3, 1, TABLE_K))  # a small topic has no room for ten
        found = cohesion(space.vectors, coords, codes, rows, quality.original.indices[:, :k])
        named = [
            Topic(
                **vars(each),
                name=_name(space, codes, code),
                size=int(sizes[code]),
                centre=_centre(coords, codes, code),
            )
            for code, each in enumerate(found)
        ]
        levels.append(Level(codes, named))
    return Topics(levels)


keywords_of = per_space(lambda space: Keywords(space.row_table))


def telling_words(space: Space, rows: Ints, most: int) -> list[str]:
    """Of texts, their distinctive words. Of words, those that lie in the direction that sets them apart."""
    if space.row_table.holds_prose:
        return keywords_of(space).of(rows, most)
    mean = _mean_of(space)
    early = rows[: min(600, max(20, len(rows) // 4))]  # vocabularies list common words first
    fit = (space.vectors[early] - mean) @ (space.vectors[rows[:: 1 + len(rows) // 2000]].mean(axis=0) - mean)
    typical = early[np.argsort(-fit)[: most + 10]]
    if "kind" in space.row_table.names:  # whole words before pieces
        kinds = texts_of(space.row_table.column("kind").take(typical))
        typical = typical[np.argsort([kind != "word" for kind in kinds], kind="stable")]
    return [*dict.fromkeys(label.removeprefix(SPACE) for label in space.row_table.labels_at(typical))][:most]


_mean_of = per_space(lambda space: space.vectors[:: 1 + len(space) // 50_000].mean(axis=0))


def _name(space: Space, codes: Ints, code: int) -> str:
    if not space.row_table.holds_prose:
        return ", ".join(telling_words(space, np.flatnonzero(codes == code), 2))
    keywords = keywords_of(space)
    words = keywords.of_sampled(codes[keywords.rows] == code, _NAMED_BY)
    return ", ".join(words) or f"{space.row_table.labels_at(rows_in(codes, code, 1))[0][:30]}…"


def _centre(coords: Floats, codes: Ints, code: int) -> int:
    rows = rows_in(codes, code, 2000)
    return int(rows[np.square(coords[rows] - np.median(coords[rows], axis=0)).sum(axis=1).argmin()])
