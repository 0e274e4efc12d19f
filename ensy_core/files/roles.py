"""Which of a table's columns hold its vectors, its layouts and its texts. Every format comes through here."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.files.columns import describe, is_known, named
from ensy_core.files.numbers import mostly_fractions
from ensy_core.files.rows import Rows
from ensy_core.files.sheet import Sheet, matrix_of
from ensy_core.spaces.columns import MISSING, as_number, is_number
from ensy_core.spaces.row_table import Cells, texts_of

AXIS = re.compile(r"(?:(.*)[ _.])?([xyz])(?:[23]d)?", re.I)
_NUMBERED = re.compile(r"(\D*|ensy\d+_)(\d{1,6})")
_LAYOUT = 3  # numbers a row, at most
_FEW_ROWS = 6  # too few to tell a column of classes by its cells


@dataclass(frozen=True)
class Chosen:
    """Columns that the user has named. The rest is judged from the table."""

    label: str | None = None
    vectors: str | None = None  # a column of whole vectors, or how a numbered series of columns begins
    classes: str | None = None


class SeveralColumns(EnsyError):
    def __init__(self, file: str, names: list[str]) -> None:
        super().__init__(
            f"In {file}, any of {listed(names)} could be the vectors. Name one with vectors= or --vectors."
        )
        self.names = names


def candidates(sheet: Sheet, chosen: Chosen) -> dict[str, list[int]]:
    """The sets of columns that could be the vectors, by name: the wide ones, if there are any."""
    free = [i for i, name in enumerate(sheet.names) if name not in (chosen.label, chosen.classes)]
    sizes = {i: size for i in free if (size := _list_size(sheet.sample[i]))}
    found = {sheet.names[i] or f"column {i + 1}": ([i], size) for i, size in sizes.items()}
    numeric = [i for i in _measurements(sheet) if i in free and i not in sizes]
    series = defaultdict(list)
    for i in numeric:
        if match := _NUMBERED.fullmatch(sheet.names[i]):
            series[match[1].casefold()].append((int(match[2]), i))
    for start, members in series.items():
        if len(members) > _LAYOUT or 2 * len(members) > len(numeric) > 1:
            found[start or "numbered"] = [i for _, i in sorted(members)], len(members)
    if not found and len(numeric) > 1:
        found["numbers"] = numeric, len(numeric)
    wide = {name: columns for name, (columns, size) in found.items() if size > _LAYOUT}
    every = {name: columns for name, (columns, _) in found.items()}
    return every if chosen.vectors or not wide else wide


def read_rows(sheet: Sheet, chosen: Chosen, progress: Progress) -> Rows:
    vectors = _vector_columns(sheet, chosen)
    others, matrix = sheet.read(vectors, progress)
    rows = Rows(sheet.format, matrix, notes=[*sheet.notes])
    rows.axes = [sheet.names[i] for i in vectors] if len(vectors) > 1 else []
    if any(rows.axes) and not any(axis[-1:].isdigit() for axis in rows.axes):
        rows.notes.append(f"The dimensions are the columns {listed(rows.axes)}.")
    rows.layouts = _take_layouts(sheet, others, len(matrix))
    describe(rows, plain_columns(sheet, others, rows.notes), handmade=sheet.handmade)
    return rows


def plain_columns(sheet: Sheet, columns: dict[int, Cells], notes: list[str]) -> dict[str, Cells]:
    """By name, without those of lists."""
    nested = [i for i in columns if _list_size(sheet.sample[i]) or any(map(_is_nested, sheet.sample[i]))]
    if nested:
        notes.append(f"Left out the columns {listed([sheet.names[i] for i in nested])}.")
    kept = [i for i in columns if i not in nested]
    return named([sheet.names[i] for i in kept], [columns[i] for i in kept])


def list_items(cell: str) -> list[str]:
    return cell.strip(" \r\n[](){}").replace(",", " ").split()


def is_list(cell: str) -> bool:
    """Whether it is a vector written out."""
    first = list_items(cell[:120])[:2] if " " in cell or "," in cell else []
    return len(first) == 2 and all(map(is_number, first)) and (cell[0] in "[({" or "." in first[0])


def counts_up(cells: Sequence[str]) -> bool:
    return list(cells) in ([str(n + first) for n in range(len(cells))] for first in (0, 1))


def _vector_columns(sheet: Sheet, chosen: Chosen) -> list[int]:
    if not (found := candidates(sheet, chosen)):
        columns = listed(list(filter(None, sheet.names)))
        raise EnsyError(
            f"{sheet.part.name} holds no vectors{f' among its columns, {columns}' if columns else ''}. "
            "Open it as texts, or as a word list."
        )
    if (name := chosen.vectors) is None and len(found) > 1 and (name := "vectors") not in found:
        raise SeveralColumns(sheet.part.name, list(found))
    if (name := name or next(iter(found))) not in found:
        raise EnsyError(f"{sheet.part.name} has no vectors “{name}”. It has {listed(list(found))}.")
    return found[name]


def _take_layouts(sheet: Sheet, others: dict[int, Cells], rows: int) -> dict[str, Floats]:
    """From columns of 2 or 3 numbers a cell, and from such as `umap_x` and `umap_y`."""
    layouts, groups = dict[str, Floats](), defaultdict[str, dict[str, int]](dict)
    for i in list(others):
        if _list_size(sheet.sample[i]) in (2, _LAYOUT):
            layouts[sheet.names[i]] = matrix_of(sheet.part, [others.pop(i)], rows).astype(np.float64)
        elif (axis := AXIS.fullmatch(sheet.names[i])) and _is_numeric(sheet.sample[i], sheet.handmade):
            groups[axis[1] or "x, y"][axis[2].lower()] = i
    for name, axes in groups.items():
        if {"x", "y"} <= set(axes):
            texts = [texts_of(others.pop(axes[axis])) for axis in sorted(axes)]
            with sheet.part.reading():
                layouts[name] = np.array(
                    [[as_number(cell.strip(), ",") for cell in axis] for axis in texts]
                ).T
    return layouts


def _is_nested(cell: Any) -> bool:
    return isinstance(cell, list | dict)


def _list_size(cells: list[Any]) -> int:
    """How many numbers each cell holds, if most are vectors; else 0."""

    def size(cell: Any) -> int:
        if isinstance(cell, str):
            return len(list_items(cell)) if is_list(cell) else 0
        while isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], list):
            cell = cell[0]
        return len(cell) if isinstance(cell, list) and cell and isinstance(cell[0], int | float) else 0

    sizes = [size(cell) for cell in cells if cell not in (None, "")]
    return max(sizes) if 2 * np.count_nonzero(sizes) > len(sizes) else 0


def _measurements(sheet: Sheet) -> list[int]:
    """The numeric columns that are no ids, counts or classes, by their names or else by their cells."""
    numeric = [i for i, cells in enumerate(sheet.sample) if _is_numeric(cells, sheet.handmade)]
    if sheet.handmade and numeric[:1] == [0] and _could_be_labels(sheet):
        del numeric[0]
    if any(sheet.names):
        return [i for i in numeric if not is_known(sheet.names[i])]
    return [i for i in numeric if i not in (0, len(sheet.names) - 1) or not _could_be_classes(sheet, i)]


def _is_numeric(cells: list[Any], handmade: bool) -> bool:
    """A stray word does not turn a dimension into text; it is refused later."""
    given = [cell for cell in cells if cell is not None and cell not in MISSING]
    numbers = sum(is_number(cell) if handmade else type(cell) in (int, float) for cell in given)
    return 2 * numbers >= max(len(given), 1)


def _could_be_labels(sheet: Sheet) -> bool:
    """Whether a first column that is mostly numbers holds labels, such as 007 and NA, or the rows' ids."""
    if mostly_fractions(cells := sheet.sample[0]):
        return False
    if any(cell and (not is_number(cell) or re.match(r"0\d", cell)) for cell in cells):
        return True
    distinct = len(set(cells)) == len(cells) >= 20 or (len(cells) > 2 and counts_up(cells))
    ids = distinct and all(map(str.isdigit, cells))
    return ids and not any(sheet.names) and mostly_fractions(sheet.sample[-1])


def _could_be_classes(sheet: Sheet, place: int) -> bool:
    """Whole numbers at the edge of a table of fractions."""
    cells, rest = sheet.sample[place], sheet.sample[:place] + sheet.sample[place + 1 :]
    whole = len(cells) >= _FEW_ROWS and all(
        float(as_number(cell, ",")).is_integer() for cell in cells if is_number(cell)
    )
    return whole and len(rest) > 1 and mean(_has_fractions(column) for column in rest) > 0.6


def _has_fractions(cells: list[str]) -> bool:
    return any(is_number(cell) and as_number(cell, ",") % 1 for cell in cells)
