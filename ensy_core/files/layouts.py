"""Layouts made elsewhere, matched to the rows of a space and otherwise left as they are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.progress import silent
from ensy_core.base.spreadsheet import inert
from ensy_core.files.bundle import rows_of
from ensy_core.files.cells import tidy
from ensy_core.files.formats.projector import is_bookmarks, read_bookmarks
from ensy_core.files.parts import Part, Source, only_part
from ensy_core.files.roles import AXIS, Chosen
from ensy_core.files.rows import Rows
from ensy_core.geometry.layout import Layout
from ensy_core.spaces.row_table import texts_of
from ensy_core.spaces.space import Space


def add_layout(space: Space, source: Source) -> Space:
    """The space with the file's layouts in `layouts`: 2 or 3 numbers a row, or the Projector's bookmarks."""
    layouts, notes = read_layouts(only_part(source), space.labels)
    return replace(space, layouts=newest_first(space.layouts, layouts), notes=space.notes + notes)


def newest_first(old: dict[str, Floats], new: dict[str, Floats]) -> dict[str, Floats]:
    return new | {name: coords for name, coords in old.items() if name not in new}


def placed(space: Space, name: str | None = None) -> tuple[Space, Layout]:
    """One of the space's layouts, the first by default, and the rows that it places. In 2D, z is 0."""
    if not space.layouts:
        raise EnsyError(f"{space.origin.name} comes with no layout. Give a file of 2D or 3D positions.")
    notes = []
    if name is None and len(space.layouts) > 1:
        notes.append(f"This is the first of the layouts {listed(list(space.layouts))}.")
    if (coords := space.layouts.get(name := name or next(iter(space.layouts)))) is None:
        raise EnsyError(f"There is no layout “{name}”. There are {listed(list(space.layouts))}.")
    finite: np.ndarray = np.isfinite(coords.sum(axis=1))
    if absent := space.row_table.labels_at(np.flatnonzero(~finite)):
        space = space.take(np.flatnonzero(finite), left_out(", as the layout does not place them", absent))
    if len(space) < 3:
        raise EnsyError(
            f"The layout “{name}” places {len(space)} of the points. It takes 3 or more to score it."
        )
    solid = np.pad(coords[finite], ((0, 0), (0, 3 - coords.shape[1])))
    return space, Layout(_as_float32(solid), f"Layout “{name}”", {}, False, notes)


def _as_float32(coords: Floats) -> Floats:
    """A layout too large, small or far from the origin for float32 is moved, which changes no rank."""
    power = np.frexp(np.abs(coords).max())[1]
    coords = np.ldexp(coords, -power) if abs(power) > 40 else coords
    far = np.abs(coords).max() > 100 * np.ptp(coords, axis=0).max()
    return (coords - np.median(coords, axis=0) if far else coords).astype(np.float32)


def read_layouts(part: Part, labels: Sequence[str]) -> tuple[dict[str, Floats], list[str]]:
    if is_bookmarks(part):
        return read_bookmarks(part, len(labels)), []
    rows = rows_of(part, silent, Chosen())
    found = rows.layouts or {part.name: _coordinates(part, rows)}
    order, how = _order(part, rows, labels)
    layouts = {
        name: np.vstack([xyz, xyz[:1] * np.nan])[order] for name, xyz in found.items()
    }  # row -1 is NaN
    return layouts, [f"{part.name} was matched to the vectors {how}"]


def _coordinates(part: Part, rows: Rows) -> Floats:
    axes = {match[2].lower(): i for i, name in enumerate(rows.axes) if (match := AXIS.fullmatch(name))}
    if {"x", "y"} <= set(axes):
        return rows.vectors[:, [axes[name] for name in sorted(axes)]]
    if (width := rows.vectors.shape[1]) not in (2, 3):
        raise EnsyError(
            f"A layout has 2 or 3 numbers a row, and {part.name} has {width:,}. Name its columns x, y and z."
        )
    return rows.vectors


def _order(part: Part, rows: Rows, labels: Sequence[str]) -> tuple[list[int], str]:
    """For each label, its row in the layout or -1; and how they were matched."""
    count, theirs = len(rows.vectors), [] if rows.labels is None else texts_of(rows.labels)
    if theirs in (list(labels), list(map(inert, labels))):
        return list(range(count)), "by label."
    place = {label: row for row, label in enumerate(theirs)}
    spellings = zip(map(inert, labels), labels, tidy(labels), strict=True)
    order = [next((place[form] for form in forms if form in place), -1) for forms in spellings]
    used = [row for row in order if row >= 0]
    numbered = all(map(str.isdigit, theirs)) or all(map(str.isdigit, labels))  # one side has no real labels
    if numbered and count == len(labels) > len(used):
        return list(range(count)), "by row order."
    if numbered and not used:
        raise EnsyError(
            f"There are {len(labels):,} vectors but {count:,} positions in {part.name}. "
            "Give one for each, or add a column of labels."
        )
    if not used:
        raise EnsyError(
            f"None of the labels in {part.name}, {listed(theirs, 3)}, is among the vectors' labels."
        )
    if len(place) < count or len(set(used)) < len(used):
        raise EnsyError(
            f"Some labels repeat, so {part.name} must list the rows in the same order as the vectors."
        )
    unknown = [theirs[row] for row in sorted(set(range(count)) - set(used))]
    return order, f"by label; these have no vector: {listed(unknown)}." if unknown else "by label."
