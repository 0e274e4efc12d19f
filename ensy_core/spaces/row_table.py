"""Each row's label and typed columns. A row's identity is its number."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.segmenter import words_in

type Cells = Sequence[Any] | pa.Array | pa.ChunkedArray

_SAMPLE = 200
_PROSE = 3  # words in the median label


@dataclass(frozen=True, eq=False)
class RowTable:
    """An Arrow table, held as its bytes: it is packed, sent and memory-mapped as any array is."""

    stream: np.ndarray  # uint8, in Arrow's IPC format; the first column is the labels

    def __reduce__(self) -> Any:
        return RowTable, (self.stream,)

    def __len__(self) -> int:
        return self.arrow.num_rows

    @cached_property
    def arrow(self) -> pa.Table:
        return pa.ipc.open_stream(pa.py_buffer(self.stream)).read_all()

    @property
    def heading(self) -> str:
        return self.arrow.column_names[0]

    @property
    def names(self) -> list[str]:
        return self.arrow.column_names[1:]

    @cached_property
    def labels(self) -> list[str]:
        return texts_of(self.arrow[0])

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        return {name: texts_of(cells) for name, cells in self.typed().items()}

    @cached_property
    def holds_prose(self) -> bool:
        """Whether the labels are texts to be read, and not words or names."""
        sample = self.labels_at(range(0, len(self), 1 + len(self) // _SAMPLE))
        return bool(np.median([len(words_in(label[:200])) for label in sample]) >= _PROSE)

    def typed(self) -> dict[str, pa.ChunkedArray]:
        return dict(zip(self.names, self.arrow.columns[1:], strict=True))

    def column(self, name: str) -> pa.ChunkedArray:
        if name not in self.names:
            raise EnsyError(f"There is no column “{name}”. The columns are: {listed(self.names) or 'none'}.")
        return self.typed()[name]

    def labels_at(self, rows: Iterable[int]) -> list[str]:
        return texts_of(self.arrow[0].take(_indices(rows)))

    def take(self, rows: Iterable[int]) -> RowTable:
        return _streamed(self.arrow.take(_indices(rows)))

    def with_columns(self, columns: Mapping[str, Cells]) -> RowTable:
        """These come first, and replace any of the same names."""
        rest = {name: cells for name, cells in self.typed().items() if name not in columns}
        return row_table(self.arrow[0], {**columns, **rest}, self.heading)

    def with_first(self, name: str) -> RowTable:
        """The first column is the one that colours the points."""
        return self.with_columns({name: self.column(name)})


class Labelled:
    """For a result with a table of rows. Its lists are made on first use, which a million rows can avoid."""

    row_table: RowTable

    @property
    def labels(self) -> list[str]:
        return self.row_table.labels

    @property
    def columns(self) -> dict[str, list[str]]:
        """Metadata as text, such as the lexicon's "category"."""
        return self.row_table.columns


def row_table(labels: Cells, columns: Mapping[str, Cells] | None = None, heading: str = "") -> RowTable:
    """Arrow columns keep their type, and all else becomes text. `heading` is the labels' in their file."""
    columns = columns or {}
    arrays = [as_strings(labels), *map(_typed, columns.values())]
    return _streamed(pa.table(arrays, [*map(printable, [heading, *columns])]))


def texts_of(cells: Cells) -> list[str]:
    """A missing value is empty."""
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        return list(map(str, cells))
    if cells.type == pa.large_string() and not cells.null_count:
        return cells.to_pylist()
    return list(map(as_text, cells.to_pylist()))


def as_strings(cells: Cells) -> pa.Array | pa.ChunkedArray:
    if isinstance(cells, pa.Array | pa.ChunkedArray) and is_text(cells.type):
        return cells.cast(pa.large_string()).fill_null("")
    return pa.array(list(map(printable, texts_of(cells))), pa.large_string())


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def printable(text: str) -> str:
    """JSON and NumPy can hold half of a surrogate pair, which no other program could be sent."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _typed(cells: Cells) -> pa.Array | pa.ChunkedArray:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_temporal)
    keeps = isinstance(cells, pa.Array | pa.ChunkedArray) and any(fits(cells.type) for fits in kinds)
    return cells if keeps else as_strings(cells)


def as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def _indices(rows: Iterable[int]) -> np.ndarray:
    return rows if isinstance(rows, np.ndarray) else np.fromiter(rows, np.int64)


def _streamed(table: pa.Table) -> RowTable:
    table = table.combine_chunks()

    def write(sink: Any) -> Any:
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return sink

    stream = np.empty(write(pa.MockOutputStream()).size(), np.uint8)
    write(pa.FixedSizeBufferWriter(pa.py_buffer(stream)))
    return RowTable(stream)
