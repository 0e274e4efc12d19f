"""A vector on each row of a CSV file, a TSV file (the Projector's too) or a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import inert, revived
from ensy_core.files.cells import as_text, filled
from ensy_core.files.columns import describe, named
from ensy_core.files.formats.table_plan import OWN, Plan, list_items, plan_for
from ensy_core.files.numbers import BadLine, Parsed, number_lines, read_blocks, to_numbers
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Rows
from ensy_core.spaces.space import Space


def _recognises(part: Part) -> bool:
    return part.suffix == ".xlsx" or plan_for(part) is not None


def _read(source: Part, progress: Progress) -> Rows:
    part, notes = as_text(source)
    if (plan := plan_for(part)) is None:
        raise EnsyError(f"{part.name} has no columns of numbers. If it is a word list, load it as one.")
    with part.text(newline="") as text:
        reader = plan.dialect.rows(text)
        list(islice(filter(filled, reader), plan.above))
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
    if any(rows.axes) and not any(axis[-1:].isdigit() for axis in rows.axes):
        notes.append(f"The dimensions are the columns {listed(rows.axes)}.")
    if extra := plan.above - any(plan.names):
        notes.append(f"Left out, as titles: {extra} of the rows above the numbers.")
    if texts and _ends_in_total(rows, texts):
        rows.vectors, texts = vectors[:-1], [cells[:-1] for cells in texts]
        notes.append("Left out the last row, which holds the columns' totals.")
    describe(rows, named(names, texts), typed=True)
    return rows


def _ends_in_total(rows: Rows, texts: list[list[str]]) -> bool:
    """The label "total" is also a word, so the sums must agree."""
    if len(rows.vectors) < 3 or not any(re.search("total|sum", cells[-1], re.I) for cells in texts):
        return False
    given, sums = rows.vectors[-1], rows.vectors[:-1].sum(axis=0, dtype=np.float64)
    return bool(np.isclose(given, sums, rtol=1e-3, atol=1e-6)[~np.isnan(given)].all())


def _parse(plan: Plan, block: str) -> Parsed:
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


def _number_cells(plan: Plan, row: list[str], line: int) -> list[str]:
    if plan.listed is None:
        return [row[i] for i in plan.grid.numbers]
    size = len(plan.grid.numbers)
    cells = list_items(row[plan.listed]) or [""] * size
    if len(cells) != size:
        raise BadLine(line, f"has {len(cells):,} numbers where {size:,} are expected")
    return cells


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
