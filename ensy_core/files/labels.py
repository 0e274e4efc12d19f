"""A separate file of labels and metadata, one row a vector."""

from itertools import zip_longest

from ensy_core.base.errors import EnsyError, listed
from ensy_core.files.cells import SEPARATORS, as_text, filled, sniff, tidy
from ensy_core.files.columns import MOST_COLUMNS, describe, is_known, named
from ensy_core.files.parts import Part, lines_of
from ensy_core.files.rows import Rows
from ensy_core.spaces.columns import names_labels
from ensy_core.spaces.row_table import texts_of


def add_labels(rows: Rows, source: Part) -> None:
    """Whether the first row is a header is decided by the count of rows."""
    part, notes = as_text(source)
    count = len(rows.vectors)
    table = _without_extras(_table(part), count)
    plain_header = (
        bool(table) and len(heads := list(filter(None, tidy(table[0])))) > 1 and all(map(is_known, heads))
    )
    if len(table) not in (count + plain_header, count + 1):
        raise EnsyError(
            f"There are {count:,} vectors but {len(table) - plain_header:,} labels in {part.name}. "
            "Give one for each."
        )
    if len(table) > count:
        names = tidy(table.pop(0))
        notes.append(
            f"{part.name} has one row more than there are vectors, so its first row, {listed(names)}, "
            "was read as a header."
        )
    else:
        names = ["label"]
        notes.append(f"{part.name} has one row for each vector, so it was read as having no header.")
    values = [list(cells) for cells in zip_longest(*table, fillvalue="")]
    rows.notes += notes
    columns = named((names + [""] * len(values))[: len(values)], values)
    if rows.labels is None:
        describe(rows, columns, handmade=True)
    else:
        _merge(rows, tidy(texts_of(rows.labels)), columns)


def _without_extras(table: list[list[str]], count: int) -> list[list[str]]:
    """Drop lines of spaces and titles, unless the count shows that they are labels."""
    if table and len(table) - any(map(names_labels, table[0])) != count:
        table = list(filter(filled, table))
    width, titles = max(map(len, table), default=0), 0
    while width > 1 and len(table) - titles > count and sum(map(bool, tidy(table[titles]))) == 1:
        titles += 1
    if titles and len(table) - titles == count and not any(map(is_known, filter(None, table[titles]))):
        titles -= len(table[titles - 1]) == width  # pandas leaves a header's first cell empty
    return table[titles:]


def _table(part: Part) -> list[list[str]]:
    """Outside CSV, a comma is part of a label unless the first line is plainly a header."""
    if "\0" in part.opening:
        raise EnsyError(f"{part.name} is not a text file. Save the labels as TSV, CSV or .xlsx.")
    dialect = sniff(part)
    with part.reading():
        first: list[str] = next(dialect.rows(part.sample), [])
    if part.suffix not in (".csv", ".xlsx") and not any(map(is_known, filter(None, first))):
        dialect = sniff(part, SEPARATORS[0])
    table, width = [], 0
    with part.text(newline="") as text:
        for line, row in enumerate(dialect.rows(lines_of(text))):
            table += [row] * any(row)
            if len(row) > width or not line % 4096:
                if (width := max(width, len(row))) > MOST_COLUMNS:
                    raise EnsyError(
                        f"{part.name} has over {MOST_COLUMNS} columns. Keep those that describe the rows."
                    )
                part.check(rows=max(len(table) - 9, line // 3), numbers=4 * len(table) * width)
    return table


def _merge(rows: Rows, labels: list[str], columns: dict[str, list[str]]) -> None:
    """Vectors with labels of their own keep them, and metadata that repeats them may come in any order."""
    columns = {name: tidy(cells) for name, cells in columns.items()}
    key = next((name for name, cells in columns.items() if sorted(cells) == sorted(labels)), None)
    for name in () if key else columns:
        if (strangers := set(columns[name]) - set(labels)) and 2 * len(strangers) < len(set(columns[name])):
            raise EnsyError(
                f"The metadata's “{name}” lists {listed(sorted(strangers))}, which the vectors lack."
            )
    if key and (cells := columns.pop(key)) != labels:
        if len(place := {cell: row for row, cell in enumerate(cells)}) < len(labels):
            raise EnsyError(
                f"The metadata's “{key}” is in another order than the vectors, and has repeats. "
                "Sort both alike."
            )
        columns = {name: [values[place[label]] for label in labels] for name, values in columns.items()}
        rows.notes.append(f"The metadata is in another order, and was matched by its column “{key}”.")
    rows.columns |= columns
