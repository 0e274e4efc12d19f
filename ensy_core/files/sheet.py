"""Any table, before its columns have their jobs: CSV, a workbook, Parquet, Arrow, JSON or a DataFrame."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files.numbers import Stack, compact, uneven
from ensy_core.files.parts import Part
from ensy_core.spaces.row_table import Cells, as_strings, is_text

SAMPLE = 60  # rows
BATCH = 2048
_BRACKETS = " \t\r\n[](){}"

Contents = tuple[dict[int, Cells], Floats]  # the other columns by their place, and the vectors


@dataclass(frozen=True)
class Sheet:
    part: Part
    format: str
    names: list[str]
    sample: list[list[Any]]  # each column's first cells
    read: Callable[[list[int], Progress], Contents]  # given the columns that hold the vectors, if any
    handmade: bool = False  # a person may have typed it, and every cell is text
    notes: list[str] = field(default_factory=list)


def arrow_sheet(
    part: Part, format: str, count: int, batches: Callable[[], Iterable[pa.RecordBatch]]
) -> Sheet:
    """Of `count` rows, read a batch at a time. A column of records becomes a column for each field."""

    def flat() -> Iterable[pa.Table]:
        with part.reading(pa.ArrowException, LookupError):
            for batch in batches():
                batch.validate(full=True)
                yield pa.table(batch).flatten()

    def read(vectors: list[int], progress: Progress) -> Contents:
        stack, others, size = Stack(), {i: list[Any]() for i in range(len(names)) if i not in vectors}, 0
        for table in flat():
            progress(f"Reading {part.name}", stack.rows / count)
            part.check(size=(size := size + table.nbytes))  # repeated values take no room in the file
            stack.add(part, compact(matrix_of(part, [table[i] for i in vectors], len(table), stack.width)))
            part.check(rows=max(count, stack.rows), dimensions=stack.width)
            for place, chunks in others.items():
                chunks += table[place].chunks
        return {place: pa.chunked_array(chunks) for place, chunks in others.items()}, stack.matrix(part)

    if not count or (first := next(iter(flat()), None)) is None:
        raise EnsyError(f"{part.name} holds no rows.")
    part.check(rows=count)
    names = first.column_names
    with part.reading(pa.ArrowException):
        return Sheet(part, format, names, [cells[:SAMPLE].to_pylist() for cells in first.columns], read)


def table_sheet(part: Part, format: str, table: pa.Table) -> Sheet:
    return arrow_sheet(part, format, len(table), lambda: filter(len, table.to_batches(BATCH)))


def matrix_of(part: Part, columns: Sequence[Cells], rows: int, width: int = 0) -> Floats:
    """From a column for each dimension, or one of whole vectors. `width` is that of earlier rows, or 0.

    What is missing becomes NaN, so that its row is later left out by name.
    """
    if not columns:
        return np.empty((rows, 0))
    with part.reading(pa.ArrowException, TypeError):
        if len(columns) > 1:
            return _numbers(list(columns))
        lists = _as_lists(part, columns[0])
        sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
        if len(lengths := sorted({*np.unique(sizes).tolist(), width} - {0})) != 1:
            raise uneven(part, lengths)
        part.check(rows=rows, dimensions=lengths[0])
        flat = _numbers([pc.list_flatten(lists)]).reshape(-1, lengths[0])
    if len(flat) == rows:
        return flat
    matrix = np.full((rows, lengths[0]), np.nan)
    matrix[sizes > 0] = flat
    return matrix


def _numbers(columns: list[Any]) -> Floats:
    numeric = [c if pa.types.is_floating(c.type) else c.cast(pa.float64(), safe=False) for c in columns]
    batch = pa.table(numeric, [""] * len(numeric)).combine_chunks().to_batches()[0]
    return batch.to_tensor(null_to_nan=True).to_numpy()


def _as_lists(part: Part, cells: Any) -> Any:
    """Written out, a vector is numbers between any brackets, with commas or white space between them."""
    if not isinstance(cells, list) and not is_text(cells.type):
        spare = pa.types.is_nested(cells.type.value_type)  # as of a batch of one
        if spare and pc.all(pc.equal(pc.list_value_length(cells), 1)).as_py():
            return pc.list_element(cells, 0)
        return cells
    texts = as_strings(cells)
    if pc.any(pc.match_substring(texts, "...")).as_py():
        raise EnsyError(
            f"NumPy shortened each vector to “...” when {part.name} was saved, so most of the numbers are "
            "gone. Save the table as Parquet."
        )
    bare = pc.ascii_trim(pc.replace_substring(texts, ",", " "), _BRACKETS)
    return pc.ascii_split_whitespace(pc.if_else(pc.equal(bare, ""), None, bare))
