"""Where a typed table's rows begin, under its titles and its header, and what its columns are called."""

import statistics

from ensy_core.files.columns import is_known
from ensy_core.files.numbers import has_fraction
from ensy_core.files.roles import counts_up, is_list
from ensy_core.spaces.columns import MISSING, is_number

_LONGEST_NAME = 5  # words


def first_data(rows: list[list[str]]) -> int:
    """The first row that has about as many numbers as the others. Texts have few or none."""
    scores = [sum(is_number(c) or c in MISSING[1:] or 99 * is_list(c) for c in row) for row in rows[:20]]
    if not (usual := max(statistics.multimode(scores), default=0)) and max(scores, default=0) < 2:
        return _below_header(rows)
    usual = usual or max(scores)
    for place, (row, score) in enumerate(zip(rows, scores, strict=False)):
        if 2 * score > usual or (2 * score == usual and any(map(has_fraction, row))):
            start = place + (place + 1 < len(rows) and _counts_columns(row, rows[place + 1]))
            return min(start, _below_header(rows) or start) if _has_prose(row) else start
    return len(rows)


def names_of(above: list[list[str]], data: list[str], width: int) -> list[str]:
    """The header is the fullest of the rows above the data, unless that is a mere title."""
    header = max(reversed(above), key=_variety, default=[])
    if 2 * _variety(header) <= _variety(data):
        header = []
    return ([""] * (len(header) == width - 1) + header + [""] * width)[:width]  # R names no row labels


def _variety(row: list[str]) -> int:
    return len(set(row) - {""})


def _has_prose(row: list[str]) -> bool:
    return any(len(cell.split()) > _LONGEST_NAME and not is_list(cell) for cell in row)


def _below_header(rows: list[list[str]]) -> int:
    """A header has known names; or it is short and full, and none of its cells comes again below it."""
    usual = max(statistics.multimode(map(_variety, rows)), default=0)
    for place, row in enumerate(rows[:9]):
        if 2 * _variety(row) > usual and any(map(is_known, filter(None, row))) and not _has_prose(row):
            return place + 1
    place = next((place for place, row in enumerate(rows) if 2 * _variety(row) > usual), 0)
    row, below = rows[place] if rows else [], rows[place + 1 :]
    repeated = any(cell and cell == other for later in below for cell, other in zip(row, later, strict=False))
    short = all(len(cell.split()) <= (_LONGEST_NAME if usual > 1 else 1) for cell in row)
    named = short and not repeated and not any(map(is_number, row))
    return place + (named and (usual > 1 or any(map(_has_prose, below))))


def _counts_columns(row: list[str], below: list[str]) -> bool:
    """Whether this is a header of 0, 1, 2, ..., as pandas writes."""
    numbers = [cell for cell in row if is_number(cell)]
    if not counts_up(numbers):
        return False
    words = [cell for cell in row if not is_number(cell)]
    bare = row[0] == "0" and not words and all(map(has_fraction, below))
    return bare or len(numbers) > 7 or (len(numbers) > 1 and any(map(is_known, words)))
