"""A separate file of labels and metadata, one row a vector."""

from itertools import islice, zip_longest

from ensy_core.base.errors import EnsyError, listed
from ensy_core.spaces.files.cells import SEPARATORS, as_text, filled, sniff, tidy
from ensy_core.spaces.files.columns import describe, is_known, named, names_labels
from ensy_core.spaces.files.parts import Part
from ensy_core.spaces.files.rows import Rows


def add_labels(rows: Rows, source: Part) -> None:
    """Whether the first row is a header is decided by the count of rows."""
    part, notes = as_text(source)
    count, table = len(rows.vectors), _table(part)
    width = max(map(len, table), default=0)
    opens_with_names = bool(table) and any(map(names_labels, table[0]))
    if len(table) - opens_with_names != count:  # else a line of spaces is a token's label
        table = list(filter(filled, table))
    titles = 0
    while width > 1 and len(table) - titles > count and sum(map(bool, tidy(table[titles]))) == 1:
        titles += 1
    if titles and len(table) - titles == count and not any(map(is_known, filter(None, table[titles]))):
        titles -= len(table[titles - 1]) == width  # pandas leaves a header's first cell empty
    table = table[titles:]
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
    _merge(rows, named((names + [""] * width)[: len(values)], values))


def _table(part: Part) -> list[list[str]]:
    """Outside CSV, a comma is part of a label unless the first line is plainly a header."""
    if "\0" in part.opening:
        raise EnsyError(f"{part.name} is not a text file. Save the labels as TSV, CSV or .xlsx.")
    dialect = sniff(part)
    with part.reading():
        first: list[str] = next(dialect.rows(part.sample), [])
    if part.suffix not in (".csv", ".xlsx") and not any(map(is_known, filter(None, first))):
        dialect = sniff(part, SEPARATORS[0])
    with part.text(newline="") as text:
        table = list(islice(dialect.rows(text), 3 * part.limits.rows + 3))
    part.check(rows=len(table) // 3, dimensions=max(map(len, table), default=0))
    return [row for row in table if any(row)]


def _merge(rows: Rows, columns: dict[str, list[str]]) -> None:
    """Vectors with labels of their own keep them, and metadata that repeats them may come in any order."""
    if rows.labels is None:
        return describe(rows, columns, typed=True)
    labels = tidy(rows.labels)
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
    return None
