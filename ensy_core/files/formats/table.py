"""A table as a CSV file, a TSV file (the Projector's too) or a workbook."""

import csv
import io
import re
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import inert, revived
from ensy_core.files.cells import Dialect, as_text, filled, sniff, tidy
from ensy_core.files.columns import MOST_COLUMNS
from ensy_core.files.header import first_data, names_of
from ensy_core.files.numbers import (
    BadLine,
    LineShapes,
    Parsed,
    decimal_mark,
    number_lines,
    read_blocks,
    to_numbers,
)
from ensy_core.files.parts import Part, lines_of
from ensy_core.files.roles import Chosen, candidates
from ensy_core.files.rows import Format, Rows
from ensy_core.files.sheet import SAMPLE, Contents, Sheet, matrix_of
from ensy_core.spaces.columns import names_labels
from ensy_core.spaces.space import Space

OWN = "ensy1_"  # names the dimensions in version 1 of ENSy's tables, whose cells are taken exactly
_SAMPLED = 3_000_000  # characters


def _recognises(part: Part) -> bool:
    if part.suffix == ".xlsx" or _own_dialect(part):
        return True
    return (sheet := _sheet(part, [])) is not None and bool(candidates(sheet, Chosen()))


def open_table(source: Part) -> Sheet:
    part, notes = as_text(source)
    if (sheet := _sheet(part, notes)) is None:
        raise EnsyError(f"{part.name} holds no rows.")
    return sheet


def _read(part: Part, progress: Progress) -> Rows | Sheet:
    sheet = open_table(part)
    if not _own_dialect(sheet.part):
        return sheet
    others, vectors = sheet.read([i for i, name in enumerate(sheet.names) if name.startswith(OWN)], progress)
    labels, *values = [list(map(revived, cells)) for cells in others.values()] or [[]]
    columns = dict(zip([revived(sheet.names[i]) for i in others][1:], values, strict=True))
    return Rows(sheet.format, vectors, labels or None, {**columns})


def _own_dialect(part: Part) -> Dialect | None:
    own = re.search(rf"([,\t]){OWN}0\b", "".join(part.sample[:1]))
    return Dialect(own[1], True) if own else None


def _sheet(part: Part, notes: list[str]) -> Sheet | None:
    own, alone = _own_dialect(part), bool(part.sample) and names_labels(part.sample[0].strip('"\n'))
    dialect = own or (Dialect("\t", True) if alone else sniff(part))  # in a lone column, commas are text
    rows = _first_rows(part, dialect)
    part.check(dimensions=max(map(len, rows), default=0) - MOST_COLUMNS)
    rows = rows if own else list(map(tidy, rows))
    if (above := 1 if own else first_data(rows)) >= len(rows):
        return None
    width = len(rows[0]) if own else statistics.mode(map(len, rows[above:]))
    names = rows[0] if own else names_of(rows[:above], rows[above], width)
    sample = [list(cells) for cells in zip(*(row for row in rows[above:] if len(row) == width), strict=True)]
    if titles := above - any(names):
        notes.append(f"Left out, as titles: {titles} of the rows at the top.")

    def read(vectors: list[int], progress: Progress) -> Contents:
        listed = vectors if len(vectors) == 1 and not own else []
        numbers = [] if listed else vectors
        decimal = "." if own else decimal_mark(part, (cell for i in numbers for cell in sample[i][:9]))
        texts = sorted(set(range(width)) - set(numbers))
        grid = LineShapes(dialect.delimiter, dialect.quoted, decimal, texts, numbers)
        with part.text(newline="") as text:
            reader = dialect.rows(text)
            list(islice(filter(filled, reader), above))
            parse = partial(_parse_lists, part, grid, listed[0]) if listed else partial(_parse, grid)
            cells, matrix = read_blocks(part, text, parse, progress, quoted=grid.quoted, line=reader.line_num)
        if not own and _ends_in_total(matrix, cells):
            matrix, cells = matrix[:-1], [column[:-1] for column in cells]
            notes.append("Left out the last row, which holds the columns' totals.")
        return dict(zip([i for i in texts if i not in listed], cells, strict=True)), matrix

    kind = "workbook" if part.suffix == ".xlsx" else "TSV" if dialect.delimiter == "\t" else "CSV"
    return Sheet(part, kind, names, sample, read, True, notes)


def _first_rows(part: Part, dialect: Dialect) -> list[list[str]]:
    """Whole records, since a quoted cell may run over many lines."""
    rows, size = [], 0
    with part.text(newline="") as text:
        for row in filter(filled, islice(dialect.rows(lines_of(text)), 100 * SAMPLE)):
            rows.append(row)
            if len(rows) == SAMPLE or (size := size + sum(map(len, row)) + len(row)) > _SAMPLED:
                break
    return rows


def _ends_in_total(vectors: Floats, texts: list[list[str]]) -> bool:
    """The label "total" is also a word, so the sums must agree."""
    if min(vectors.shape[0] - 2, vectors.shape[1]) < 1:
        return False
    if not any(re.search("total|sum", cells[-1], re.I) for cells in texts):
        return False
    given, sums = vectors[-1], vectors[:-1].sum(axis=0, dtype=np.float64)
    return bool(np.isclose(given, sums, rtol=1e-3, atol=1e-6)[~np.isnan(given)].all())


def _parse(grid: LineShapes, block: str) -> Parsed:
    spaced = grid.quoted and '"' in block and f'{grid.delimiter} "' in block  # Arrow would keep these quotes
    if not spaced and (parsed := grid.parse(block)):
        return parsed
    texts, numbers = [list[str]() for _ in grid.texts], []
    width, needed = len(grid.texts) + len(grid.numbers), 1 + max(grid.numbers, default=0)
    reader, line = Dialect(grid.delimiter, grid.quoted).rows(io.StringIO(block, newline="")), 1
    for row in reader:
        if filled(row):
            if len(row) < needed or filled(row[width:]):
                raise BadLine(
                    line, f"has {len(row):,} cells, not {width:,}: check its separators and quotation marks"
                )
            row += [""] * (width - len(row))
            for column, i in zip(texts, grid.texts, strict=True):
                column.append(row[i])
            numbers.append(to_numbers([row[i] for i in grid.numbers], grid.decimal, line))
        line = reader.line_num + 1
    return texts, np.array(numbers).reshape(len(numbers), len(grid.numbers))


def _parse_lists(part: Part, grid: LineShapes, column: int, block: str) -> Parsed:
    texts = _parse(grid, block)[0]
    if not (lists := texts.pop(column)):
        return texts, np.empty((0, 0))
    return texts, matrix_of(part, [lists], len(lists))


def _write(delimiter: str, space: Space) -> Iterator[bytes]:
    def spelled(cells: list[str]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerow(map(inert, cells))
        return text.getvalue()[:-2]

    axes = delimiter.join(f"{OWN}{axis}" for axis in range(space.vectors.shape[1]))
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
