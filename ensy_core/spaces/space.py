"""A table of labelled unit vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.geometry.layout import Layout, lay_out
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import as_matrix, has_direction, unit_rows


@dataclass(frozen=True)
class Origin:
    """Where a space came from, for the record."""

    name: str  # for display
    model: str | None = None  # hub id or folder
    revision: str | None = None
    architecture: str | None = None
    dataset_hash: str | None = None  # SHA-256 of the word list


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    labels: list[str]
    vectors: Floats  # [N, d] float32, rows of length 1
    origin: Origin
    token_ids: Ints | None = None  # [N], where the rows are a model's tokens
    columns: dict[str, list[str]] = field(default_factory=dict)  # metadata, such as the lexicon's "category"
    notes: list[str] = field(default_factory=list)  # what was left out, and why

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<Space {self.origin.name}: {len(self):,} x {self.vectors.shape[1]}>"

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud(self.vectors)


def make_space(
    labels: Sequence[str],
    vectors: ArrayLike,
    origin: Origin | str = "Vectors",
    *,
    token_ids: Ints | None = None,
    columns: Mapping[str, Sequence[str]] | None = None,
    notes: Sequence[str] = (),
    in_place: bool = False,
) -> Space:
    """Normalise the rows, leaving out by name those with no direction. `in_place` may reuse `vectors`."""
    matrix = as_matrix(vectors, "vectors")
    for what, values in {"labels": labels, **(columns or {})}.items():
        if len(values) != len(matrix):
            raise EnsyError(
                f"There are {len(matrix):,} vectors but {len(values):,} {what}. Give one for each."
            )
    usable = has_direction(matrix)
    if not usable.any():
        raise EnsyError("Every vector is zero or holds NaN or infinity, so none has a direction.")
    kept = np.flatnonzero(usable).tolist()
    if dropped := [str(labels[row]) for row in np.flatnonzero(~usable)]:
        notes = [*notes, f"Left out, as zero or not finite: {listed(dropped)}."]
        matrix, in_place = matrix[usable], True
    return Space(
        [str(labels[row]) for row in kept],
        unit_rows(matrix, in_place=in_place),
        Origin(origin) if isinstance(origin, str) else origin,
        None if token_ids is None else token_ids[usable].astype(np.int32),
        {name: [str(values[row]) for row in kept] for name, values in (columns or {}).items()},
        list(notes),
    )


def project(
    space: Space, engine: str = "umap", *, progress: Progress = silent, **parameters: float
) -> Layout:
    """Lay a space out in 3D. Any parameter that differs from its frozen value makes it off-protocol."""
    return lay_out(space.cloud, engine, parameters, progress)
