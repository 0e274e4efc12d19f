"""A vector on each row of a CSV file, a TSV file (the Projector's too) or a workbook."""

import csv
import io
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import inert, revived
from ensy_core.spaces.files.cells import Dialect, as_text, filled, sniff, tidy
from ensy_core.spaces.files.columns import describe, dimensions_among, is_known, named
from ensy_core.spaces.files.numbers import (
    MISSING,
    BadLine,
    Grid,
    Parsed,
    decimal_mark,
    has_fraction,
    is_number,
    number_lines,
    read_blocks,
    to_numbers,
)
from ensy_core.spaces.files.parts import Part
from ensy_core.spaces.files.rows import Format, Rows
from ensy_core.spaces.space import Space

_OWN = "ensy1_"  # names the dimensions in version 1 of ENSy's tables, whose cells are taken exactly
_LISTED = re.compile(r"[^\s,\[\]()]+")


@dataclass(frozen=True)
class _Plan:
    dialect: Dialect
    above: list[list[str]]  # the rows before the data, the header among them
    names: list[str]
    grid: Grid
    listed: int | None = None  # the column whose cells are whole vectors, as "[0.1, 0.2]"

    @property
    def own(self) -> bool:
        return self.names[-1].startswith(_OWN)


def _is_list(cell: str) -> bool:
    first = _LISTED.findall(cell[:120])[:2] if " " in cell or "," in cell else []
    return len(first) == 2 and all(map(is_number, first)) and (cell[0] in "[(" or "." in first[0])


def _plan(part: Part) -> _Plan | None:
    dialect = _own_dialect(part) or sniff(part)
    with part.reading():
        rows = [tidy(row) for row in dialect.rows(part.sample) if filled(row)]
    start = _first_data(rows)
    above, data = rows[:start], rows[start:]
    width = statistics.mode(map(len, data)) if data else 0
    part.check(dimensions=width - 100)  # some room for metadata
    header = max(above, key=lambda row: len(set(row) - {""}), default=[])
    if 2 * len(set(header) - {""}) <= sum(map(bool, data[0] if data else [])):
        header = []  # a title
    names = ([""] * (len(header) == width - 1) + header + [""] * width)[:width]  # R names no row labels
    columns = list(zip(*(row for row in data if len(row) == width), strict=True))
    numbers = [i for i, name in enumerate(names) if name.startswith(_OWN)]
    if not numbers:
        lists = (i for i, cells in enumerate(columns) if 2 * sum(map(_is_list, cells)) > len(cells))
        if (listed := next(lists, None)) is not None:
            size = len(_LISTED.findall(max(columns[listed], key=_is_list)))
            texts = [i for i in range(width) if i != listed]
            return _Plan(dialect, above, names, Grid(" ", False, ".", texts, range(size)), listed)
        numbers = [i for i, cells in enumerate(columns) if _is_numeric(cells, first=i == 0)]
        if len(numbers := dimensions_among(names, numbers) if header else numbers) < 2:
            return None
    decimal = decimal_mark(part, (cell for i in numbers for cell in columns[i][:9]))
    texts = sorted(set(range(width)) - set(numbers))
    return _Plan(dialect, above, names, Grid(dialect.delimiter, dialect.quoted, decimal, texts, numbers))


def _own_dialect(part: Part) -> Dialect | None:
    found = re.search(rf"([,\t]){_OWN}0\b", "".join(part.sample[:1]))
    return Dialect(found[1], True) if found else None


def _first_data(rows: list[list[str]]) -> int:
    """Past titles and headers, to the first row that has about as many numbers as the others."""
    if rows and rows[0][-1].startswith(_OWN):
        return 1
    scores = [sum(is_number(c) or c in MISSING[1:] or 99 * _is_list(c) for c in row) for row in rows[:20]]
    usual = max(statistics.multimode(scores), default=0) or max(scores, default=0)
    start = next((place for place, score in enumerate(scores) if 2 * score > usual), len(rows))
    return start + (start + 1 < len(rows) and _counts_columns(rows[start], rows[start + 1]))


def _counts_columns(row: list[str], below: list[str]) -> bool:
    """Whether this is a header of 0, 1, 2, ..., as pandas writes."""
    numbers = [cell for cell in row if is_number(cell)]
    words = [cell for cell in row if not is_number(cell)]
    if numbers not in ([str(n + first) for n in range(len(numbers))] for first in (0, 1)):
        return False
    return (
        any(map(is_known, words))
        or len(numbers) > 7
        or (numbers[:1] == ["0"] and not words and all(map(has_fraction, below)))
    )


def _is_numeric(cells: tuple[str, ...], first: bool) -> bool:
    """A stray word does not turn a dimension into text; it is refused later. Labels may look like numbers."""
    given = [cell for cell in cells if cell not in MISSING]
    numbers = [cell for cell in given if is_number(cell)]
    if not first or 2 * sum(map(has_fraction, numbers)) > len(cells):
        return 2 * len(numbers) >= max(len(given), 1)
    padded = any(re.match(r"0\d", cell) for cell in numbers)
    return len(numbers) == len(given) > 0 and not padded and not set(cells) & set(MISSING[1:])


def _recognises(part: Part) -> bool:
    return part.suffix == ".xlsx" or _plan(part) is not None


def _read(source: Part, progress: Progress) -> Rows:
    part, notes = as_text(source)
    if (plan := _plan(part)) is None:
        raise EnsyError(f"{part.name} has no columns of numbers. If it is a word list, load it as one.")
    with part.text(newline="") as text:
        reader = plan.dialect.rows(text)
        list(islice(filter(filled, reader), len(plan.above)))
        parse, quoted = partial(_parse, plan), plan.dialect.quoted
        texts, vectors = read_blocks(part, text, parse, progress, quoted=quoted, line=reader.line_num)
    kind = "workbook" if part.suffix == ".xlsx" else "TSV" if plan.dialect.delimiter == "\t" else "CSV"
    rows = Rows(kind, vectors, notes=notes)
    names = [plan.names[i] for i in plan.grid.texts]
    if plan.own and texts:
        rows.labels, *values = (list(map(revived, cells)) for cells in texts)
        rows.columns = dict(zip(map(revived, names[1:]), values, strict=True))
        return rows
    if plan.listed is None:
        rows.axes = [plan.names[i] for i in plan.grid.numbers]
    if extra := len(plan.above) - any(plan.names):
        notes.append(f"Left out, as titles: {extra} of the rows above the numbers.")
    if texts and _ends_in_total(rows, texts):
        rows.vectors, texts = vectors[:-1], [cells[:-1] for cells in texts]
        notes.append("Left out the last row, which holds the columns' totals.")
    describe(rows, named(names, texts), typed=True)
    return rows


def _ends_in_total(rows: Rows, texts: list[list[str]]) -> bool:
    """ "total" is also a word, so the sums must agree."""
    if len(rows.vectors) < 3 or not any(re.search("total|sum", cells[-1], re.I) for cells in texts):
        return False
    given, sums = rows.vectors[-1], rows.vectors[:-1].sum(axis=0, dtype=np.float64)
    return bool(np.isclose(given, sums, rtol=1e-3, atol=1e-6)[~np.isnan(given)].all())


def _parse(plan: _Plan, block: str) -> Parsed:
    grid, width = plan.grid, len(plan.names)
    spaced = grid.quoted and '"' in block and f'{grid.delimiter} "' in block  # Arrow would keep these quotes
    if plan.listed is None and not spaced and (parsed := grid.parse(block)):
        return parsed
    texts, numbers = [list[str]() for _ in grid.texts], []
    needed = 1 + (max(grid.numbers) if plan.listed is None else plan.listed)
    reader, line = plan.dialect.rows(io.StringIO(block, newline="")), 1
    for row in reader:
        if filled(row):
            if len(row) < needed or filled(row[width:]):
                raise BadLine(
                    line, f"has {len(row):,} cells, not {width:,}: check its separators and quotation marks"
                )
            row += [""] * (width - len(row))
            for column, i in zip(texts, grid.texts, strict=True):
                column.append(row[i])
            numbers.append(to_numbers(_number_cells(plan, row, line), grid.decimal, line))
        line = reader.line_num + 1
    return texts, np.array(numbers).reshape(-1, len(grid.numbers))


def _number_cells(plan: _Plan, row: list[str], line: int) -> list[str]:
    if plan.listed is None:
        return [row[i] for i in plan.grid.numbers]
    size = len(plan.grid.numbers)
    cells = row[plan.listed].strip(" []()").replace(",", " ").split() or [""] * size
    if len(cells) != size:
        raise BadLine(line, f"has {len(cells):,} numbers where {size:,} are expected")
    return cells


def _write(delimiter: str, space: Space) -> Iterator[bytes]:
    def spelled(cells: list[str]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerow(map(inert, cells))
        return text.getvalue()[:-2]

    axes = delimiter.join(f"{_OWN}{axis}" for axis in range(space.vectors.shape[1]))
    yield f"{spelled(['label', *space.columns])}{delimiter}{axes}\r\n".encode("utf-8-sig")
    lines = number_lines(space.vectors, delimiter)
    for *cells, numbers in zip(space.labels, *space.columns.values(), lines, strict=True):
        yield f"{spelled(cells)}{delimiter}{numbers}\r\n".encode()


FORMAT = Format(
    (".csv", ".tsv", ".xlsx"),
    _recognises,
    _read,
    {".csv": partial(_write, ","), ".tsv": partial(_write, "\t")},
)
