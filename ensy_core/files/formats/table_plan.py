"""How to read a table of vectors, judged from its first rows."""

import re
import statistics
from dataclasses import dataclass

from ensy_core.files.cells import Dialect, filled, sniff, tidy
from ensy_core.files.columns import MOST_COLUMNS, dimensions_among, is_known
from ensy_core.files.numbers import Grid, decimal_mark, has_fraction, mostly_fractions
from ensy_core.files.parts import Part
from ensy_core.spaces.columns import MISSING, is_number

OWN = "ensy1_"  # names the dimensions in version 1 of ENSy's tables, whose cells are taken exactly

Cells = tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    dialect: Dialect
    above: int  # rows before the data, the header among them
    names: list[str]
    grid: Grid
    listed: int | None = None  # the column whose cells are whole vectors, as "[0.1, 0.2]"

    @property
    def own(self) -> bool:
        return self.names[-1].startswith(OWN)


def plan_for(part: Part) -> Plan | None:
    """None if the table has no vectors."""
    own = re.search(rf"([,\t]){OWN}0\b", "".join(part.sample[:1]))
    dialect = Dialect(own[1], True) if own else sniff(part)
    with part.reading():
        rows = list(filter(filled, dialect.rows(part.sample)))
    part.check(dimensions=max(map(len, rows), default=0) - MOST_COLUMNS)
    rows = list(map(tidy, rows))
    if (start := 1 if own else _first_data(rows)) >= len(rows):
        return None
    width = len(rows[0]) if own else statistics.mode(map(len, rows[start:]))
    names = _names(rows[:start], rows[start], width)
    columns = list(zip(*(row for row in rows[start:] if len(row) == width), strict=True))
    if own:
        numbers, decimal = [i for i, name in enumerate(names) if name.startswith(OWN)], "."
    elif lists := [i for i, cells in enumerate(columns) if 2 * sum(map(_is_list, cells)) > len(cells)]:
        size = len(list_items(max(columns[lists[0]], key=_is_list)))
        texts = [i for i in range(width) if i != lists[0]]
        return Plan(dialect, start, names, Grid(" ", False, ".", texts, range(size)), lists[0])
    else:
        numbers = _dimensions(names, columns)
        decimal = decimal_mark(part, (cell for i in numbers for cell in columns[i][:9]))
    if len(numbers) < (1 if own else 2):
        return None
    texts = sorted(set(range(width)) - set(numbers))
    return Plan(dialect, start, names, Grid(dialect.delimiter, dialect.quoted, decimal, texts, numbers))


def list_items(cell: str) -> list[str]:
    return cell.strip(" []()").replace(",", " ").split()


def _is_list(cell: str) -> bool:
    first = list_items(cell[:120])[:2] if " " in cell or "," in cell else []
    return len(first) == 2 and all(map(is_number, first)) and (cell[0] in "[(" or "." in first[0])


def _first_data(rows: list[list[str]]) -> int:
    """Past titles and headers, to the first row that has about as many numbers as the others."""
    scores = [sum(is_number(c) or c in MISSING[1:] or 99 * _is_list(c) for c in row) for row in rows[:20]]
    usual = max(statistics.multimode(scores), default=0) or max(scores, default=0)
    for place, (row, score) in enumerate(zip(rows, scores, strict=False)):
        if 2 * score > usual or (2 * score == usual and any(map(has_fraction, row))):
            return place + (place + 1 < len(rows) and _counts_columns(row, rows[place + 1]))
    return len(rows)


def _counts_columns(row: list[str], below: list[str]) -> bool:
    """Whether this is a header of 0, 1, 2, ..., as pandas writes."""
    numbers = [cell for cell in row if is_number(cell)]
    if not _counts_up(numbers):
        return False
    words = [cell for cell in row if not is_number(cell)]
    bare = row[0] == "0" and not words and all(map(has_fraction, below))
    return bare or len(numbers) > 7 or any(map(is_known, words))


def _counts_up(cells: list[str]) -> bool:
    return cells in ([str(n + first) for n in range(len(cells))] for first in (0, 1))


def _names(above: list[list[str]], data: list[str], width: int) -> list[str]:
    """The header is the fullest of the rows above the data, unless that is a mere title."""
    header = max(above, key=lambda row: len(set(row) - {""}), default=[])
    if 2 * len(set(header) - {""}) <= len(set(data) - {""}):
        header = []
    return ([""] * (len(header) == width - 1) + header + [""] * width)[:width]  # R names no row labels


def _dimensions(names: list[str], columns: list[Cells]) -> list[int]:
    numeric = [i for i, cells in enumerate(columns) if _is_numeric(cells)]
    if numeric[:1] == [0] and _could_be_labels(columns, headed=any(names)):
        del numeric[0]
    return dimensions_among(names, numeric) if any(names) else numeric


def _is_numeric(cells: Cells) -> bool:
    """A stray word does not turn a dimension into text; it is refused later."""
    given = [cell for cell in cells if cell not in MISSING]
    return 2 * sum(map(is_number, given)) >= max(len(given), 1)


def _could_be_labels(columns: list[Cells], headed: bool) -> bool:
    """Whether a first column that is mostly numbers holds labels, such as 007 and NA, or the rows' ids."""
    cells = columns[0]
    if mostly_fractions(cells):
        return False
    if any(cell and (not is_number(cell) or re.match(r"0\d", cell)) for cell in cells):
        return True
    distinct = len(set(cells)) == len(cells) >= 20 or (len(cells) > 2 and _counts_up(list(cells)))
    return not headed and distinct and all(map(str.isdigit, cells)) and mostly_fractions(columns[-1])
