"""Parquet, with each vector as a list in one column or as a column for each dimension."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.files.columns import describe, dimensions_among, named
from ensy_core.files.numbers import Stack, compact
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Rows, json_bytes, read_record, record_of
from ensy_core.spaces.space import Space


def _read(part: Part, progress: Progress) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with part.reading(pa.ArrowException, LookupError):
        file = pq.ParquetFile(pa.py_buffer(part.read()))
        schema, count = file.schema_arrow, file.metadata.num_rows
        numbers, texts = _roles(part, schema)
        size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        part.check(size=size, rows=count, dimensions=len(numbers))
        stack, cells, size = Stack(), [list[str]() for _ in texts], 0
        for batch in file.iter_batches(2048):
            progress(f"Reading {part.name}", stack.rows / max(count, 1))
            part.check(size=(size := size + batch.nbytes))  # repeated values take no room in the file
            stack.add(compact(_matrix(part, batch, numbers, stack.width)))
            part.check(rows=max(count, stack.rows), dimensions=stack.width)
            for column, i in zip(cells, texts, strict=True):
                column += map(_text, batch.column(i).to_pylist())
        rows = Rows("Parquet", stack.matrix(part))
        if stored := (schema.metadata or {}).get(b"ensy"):
            record = read_record(part, json.loads(stored))
            if cells == [record.labels, *record.columns.values()]:  # no other program has changed it
                return record.restore(rows)
    rows.axes = [schema.names[i] for i in numbers] if len(numbers) > 1 else []
    describe(rows, named([schema.names[i] for i in texts], cells), typed=False)
    if unused := [name for i, name in enumerate(schema.names) if i not in {*numbers, *texts}]:
        rows.notes.append(f"Left out the columns {listed(unused)}.")
    return rows


def _roles(part: Part, schema: Any) -> tuple[list[int], list[int]]:
    """The columns of the vectors, and those that describe them."""
    from pyarrow import types

    nested = [i for i, kind in enumerate(schema.types) if types.is_nested(kind)]
    lists = [i for i in nested if hasattr(schema.types[i], "value_type")]
    numbers = [i for i in lists if types.is_floating(schema.types[i].value_type)][:1]
    numbers = numbers or [i for i in lists if types.is_integer(schema.types[i].value_type)][:1]
    if not numbers:
        numeric = [
            i for i, kind in enumerate(schema.types) if types.is_floating(kind) or types.is_integer(kind)
        ]
        if len(numbers := dimensions_among(schema.names, numeric)) < 2:
            raise EnsyError(f"{part.name} has no vectors among its columns, {listed(schema.names)}.")
    return numbers, sorted(set(range(len(schema))) - {*numbers, *nested})


def _matrix(part: Part, batch: Any, numbers: list[int], width: int) -> Floats:
    """A row with no vector becomes NaN. `width` is that of earlier batches, or 0."""
    import pyarrow as pa

    if len(numbers) > 1:
        return batch.select(numbers).to_tensor(null_to_nan=True).to_numpy()
    column = batch.column(numbers[0])
    lengths = sorted({*column.value_lengths().drop_null().unique().to_pylist(), width} - {0})
    if len(lengths) != 1:
        raise EnsyError(
            f"The vectors in {part.name} have lengths {lengths[:5]}. They must all have one length."
        )
    part.check(rows=len(column), dimensions=lengths[0])
    flat = (
        pa.record_batch([column.flatten()], ["x"])
        .to_tensor(null_to_nan=True)
        .to_numpy()
        .reshape(-1, lengths[0])
    )
    if len(flat) == len(column):
        return flat
    matrix = np.full((len(column), lengths[0]), np.nan)
    matrix[[bool(length) for length in column.value_lengths().to_pylist()]] = flat
    return matrix


def _text(cell: Any) -> str:
    return (
        ""
        if cell is None
        else cell.decode(errors="backslashreplace")
        if isinstance(cell, bytes)
        else str(cell)
    )


def _write(space: Space) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    vectors = pa.FixedSizeListArray.from_arrays(space.vectors.reshape(-1), space.vectors.shape[1])
    names = [f"{name} (metadata)" if name in ("label", "vector") else name for name in space.columns]
    table = pa.table(
        [space.labels, *space.columns.values(), vectors],
        ["label", *names, "vector"],
        metadata={"ensy": json_bytes(record_of(space))},
    )
    pq.write_table(table, out := pa.BufferOutputStream(), use_dictionary=False)
    yield out.getvalue().to_pybytes()


FORMAT = Format((".parquet",), lambda part: part.head.startswith(b"PAR1"), _read, {".parquet": _write})
