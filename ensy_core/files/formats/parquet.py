"""Parquet, and Arrow's own files."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ensy_core.base.progress import Progress
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Outline, Rows, json_bytes, read_record
from ensy_core.files.sheet import BATCH, Sheet, arrow_sheet, matrix_of, table_sheet
from ensy_core.spaces.row_table import texts_of
from ensy_core.spaces.space import Space

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_OWN = ("label", "vector", "token_id")


def _recognises(part: Part) -> bool:
    stream = part.head.startswith(_ARROW_STREAM) and part.suffix != ".bytes"
    return stream or part.head.startswith((_PARQUET, _ARROW_FILE))


def open_table(part: Part) -> Sheet:
    return _open(part)[0]


def _open(part: Part) -> tuple[Sheet, bytes | None]:
    """With ENSy's record, if it has one."""
    import pyarrow.parquet as pq

    with part.reading(pa.ArrowException, LookupError):
        if not part.head.startswith(_PARQUET):
            opener = pa.ipc.open_file if part.head.startswith(_ARROW_FILE) else pa.ipc.open_stream
            reader, batches, size = opener(part.read()), [], 0
            stored = (
                map(reader.get_batch, range(reader.num_record_batches))
                if opener is pa.ipc.open_file
                else reader
            )
            for batch in stored:
                part.check(size=(size := size + batch.nbytes))
                batches.append(batch)
            return table_sheet(part, "Arrow", pa.Table.from_batches(batches, reader.schema)), None
        file = pq.ParquetFile(part.random_access(), buffer_size=1 << 20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        part.check(size=sum(group.total_byte_size for group in groups))
        sheet = arrow_sheet(part, "Parquet", file.metadata.num_rows, lambda: file.iter_batches(BATCH))
        return sheet, (file.schema_arrow.metadata or {}).get(b"ensy")


def _read(part: Part, progress: Progress) -> Rows | Sheet:
    """A file of ENSy's that another program has changed is read as any table."""
    sheet, stored = _open(part)
    if stored is None:
        return sheet
    with part.reading():
        found = json.loads(stored)
        outline = Outline.model_validate(found) if found.get("version") == Outline.VERSION else None
    if outline and sheet.names == _names(outline):
        others, vectors = sheet.read([len(outline.columns) + 1], progress)
        labels, *cells = others.values()
        rows = Rows("Parquet", vectors, labels, dict(zip(outline.columns, cells, strict=False)))
        rest, rows.origin = cells[len(outline.columns) :], outline.origin
        rows.token_ids = np.array(rest.pop(), np.int32) if outline.token_ids else None
        for name, places in zip(outline.layouts, rest, strict=True):
            rows.layouts[name] = matrix_of(part, [places], len(vectors))
        return rows
    if not outline and len((record := read_record(part, found)).columns) + 2 == len(sheet.names):
        others, vectors = sheet.read([len(sheet.names) - 1], progress)
        if list(map(texts_of, others.values())) == [record.labels, *record.columns.values()]:
            return record.restore(Rows("Parquet", vectors))
    return sheet


def _names(outline: Outline) -> list[str]:
    """Of the columns in the file: label, metadata, vector, layouts and token ids."""
    layouts = [f"{name} (layout)" for name in outline.layouts]
    columns = [f"{name} (metadata)" if name in (*_OWN, *layouts) else name for name in outline.columns]
    return ["label", *columns, "vector", *layouts, *["token_id"] * outline.token_ids]


def _write(space: Space) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    outline = Outline(
        origin=space.origin,
        columns=space.row_table.names,
        layouts=list(space.layouts),
        token_ids=space.token_ids is not None,
    )
    matrices = [np.asarray(space.vectors), *space.layouts.values()]
    lists = [pa.FixedSizeListArray.from_arrays(matrix.reshape(-1), matrix.shape[1]) for matrix in matrices]
    cells = [*space.row_table.arrow.columns, *lists, *[space.token_ids] * outline.token_ids]
    table = pa.table(cells, _names(outline), metadata={"ensy": json_bytes(outline)})
    pq.write_table(table, out := pa.BufferOutputStream(), 16 * BATCH, use_dictionary=False)
    yield out.getvalue().to_pybytes()


FORMAT = Format((".parquet", ".arrow", ".feather"), _recognises, _read, {".parquet": _write})
