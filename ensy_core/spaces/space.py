"""A table of labelled unit vectors."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table, table_of
from ensy_core.geometry.engines import usual_engine
from ensy_core.geometry.layout import Layout, lay_out
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import as_matrix, has_direction, unit_rows
from ensy_core.spaces.row_table import Cells, Labelled, RowTable, printable, row_table
from ensy_core.spaces.word import Word


@dataclass(frozen=True)
class Origin:
    """Where a space came from, for the record."""

    name: str  # for display
    model: str | None = None  # hub id or folder
    revision: str | None = None
    architecture: str | None = None
    dataset_hash: str | None = None  # SHA-256 of the word list
    format: str | None = None  # of the file that it was read from
    epoch: int | None = None  # of training, for a checkpoint
    encoder: str | None = None  # that made the vectors from the labels, as a request names it


@dataclass(frozen=True, eq=False, repr=False)
class Space(Labelled, Result):
    row_table: RowTable
    vectors: Floats  # [N, d] float32, rows of length 1
    origin: Origin
    token_ids: Ints | None = None  # [N], where the rows are a model's tokens
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    layouts: dict[str, Floats] = field(default_factory=dict)  # made elsewhere: [N, 2 or 3], NaN if not placed

    # Only a model's word space has these.
    families: ClassVar[Any] = None  # [N]: a number that case and plural variants share; -1 for a fragment

    def __len__(self) -> int:
        return len(self.vectors)

    def __repr__(self) -> str:
        return f"<Space {self.origin.name}: {len(self):,} x {self.vectors.shape[1]}>"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.vectors, dtype, copy=copy)

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud(self.vectors)

    def summary(self) -> str:
        """What was read, in a sentence."""
        kind = f", read as {self.origin.format}" if self.origin.format else ""
        layouts = f" Layouts: {listed(list(self.layouts))}." if self.layouts else ""
        return (
            f"{self.origin.name}: {len(self):,} rows of {self.vectors.shape[1]:,} dimensions{kind}.{layouts}"
        )

    def first(self, count: int | None) -> Space:
        if count is None or count >= len(self):
            return self
        return self.take(range(count), f"The first {count:,} of {len(self):,} rows.")

    def take(self, rows: Sequence[int] | Ints, *notes: str) -> Space:
        """These rows, with a note on what became of the others."""
        index = np.asarray(rows, np.intp)
        return Space(
            self.row_table.take(index),
            self.vectors[index],
            self.origin,
            None if self.token_ids is None else self.token_ids[index],
            [*self.notes, *notes],
            {name: coords[index] for name, coords in self.layouts.items()},
        )

    def with_columns(self, columns: Mapping[str, Cells]) -> Space:
        return replace(self, row_table=self.row_table.with_columns(columns))

    def beyond_its_rows(self, words: list[str], progress: Progress, *, estimates: bool) -> dict[str, Word]:
        """Vectors for words that it has no row for. Only a model's word space can make any."""
        return {}

    def described(self, columns: Mapping[str, Iterable[Any]]) -> dict[str, Iterable[Any]]:
        """These columns, between the labels and the metadata."""
        own: dict[str, Iterable[Any]] = {
            "label": self.labels,
            **({} if self.token_ids is None else {"token_id": self.token_ids}),
            **columns,
        }
        return own | {
            f"{name} (metadata)" if name in own else name: cells for name, cells in self.columns.items()
        }

    def table(self) -> Table:
        return table_of(self.described({"vector": np.array(self.vectors)}))


def make_space(
    labels: Cells,
    vectors: ArrayLike,
    origin: Origin | str = "Vectors",
    *,
    token_ids: Ints | None = None,
    columns: Mapping[str, Cells] | None = None,
    layouts: Mapping[str, Floats] | None = None,
    notes: Sequence[str] = (),
    heading: str = "",
    in_place: bool = False,
) -> Space:
    """Normalise the rows, leaving out by name those with no direction. `in_place` may reuse `vectors`."""
    matrix = as_matrix(vectors, "vectors")
    columns, layouts = columns or {}, layouts or {}
    by_row: list[tuple[str, Sized]] = [("labels", labels), *columns.items(), *layouts.items()]
    for what, values in by_row if token_ids is None else [*by_row, ("token ids", token_ids)]:
        if len(values) != len(matrix):
            raise EnsyError(
                f"There are {len(matrix):,} vectors but {len(values):,} {what}. Give one for each."
            )
    if odd := [name for name, coords in layouts.items() if np.shape(coords)[1:] not in ((2,), (3,))]:
        raise EnsyError(f"A layout has 2 or 3 numbers a row, and {listed(odd)} has not.")
    usable = has_direction(matrix)
    if not usable.any():
        raise EnsyError("Every vector is zero or holds NaN or infinity, so none has a direction.")
    table = row_table(labels, columns, heading)
    if dropped := table.labels_at(np.flatnonzero(~usable)):
        notes = [*notes, left_out(", as zero or not finite", dropped)]
        matrix, in_place = _close_gaps(matrix, usable) if in_place else matrix[usable], True
        table = table.take(np.flatnonzero(usable))
    return Space(
        table,
        unit_rows(matrix, in_place=in_place),
        Origin(origin) if isinstance(origin, str) else origin,
        None if token_ids is None else token_ids[usable].astype(np.int32),
        list(map(printable, notes)),
        {name: _placed(np.asarray(coords, np.float64)[usable]) for name, coords in layouts.items()},
    )


def _close_gaps(matrix: Floats, usable: np.ndarray) -> Floats:
    """`matrix[usable]` without a second copy, as one zero row of padding is common in large tables."""
    rows = np.flatnonzero(usable)
    for start in range(0, len(rows), 1024):
        block = rows[start : start + 1024]
        matrix[start : start + len(block)] = matrix[block]
    return matrix[: len(rows)]


def _placed(coords: Floats) -> Floats:
    return np.where(np.isfinite(coords).all(axis=1, keepdims=True), coords, np.nan)


def project(
    space: Space,
    engine: str | None = None,
    *,
    flat: bool = False,
    progress: Progress = silent,
    **parameters: float,
) -> Layout:
    """Lay a space out in 3D. `flat` (2D), or a parameter off its frozen value, makes it off-protocol."""
    engine = engine or usual_engine(space.token_ids is None or space.origin.format is not None)
    return lay_out(space.cloud, engine, parameters, progress, flat=flat).made_from(space)
