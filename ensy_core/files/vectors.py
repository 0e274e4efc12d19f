"""Read a space from files, and write one to a file."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import own_path
from ensy_core.base.writing import write_file
from ensy_core.files.bundle import Bundle, gather, rows_of, split_member
from ensy_core.files.columns import choose
from ensy_core.files.formats import WRITERS, projector
from ensy_core.files.in_memory import Tabular, array_rows, frame_sheet, is_frame
from ensy_core.files.labels import add_labels
from ensy_core.files.layouts import newest_first, read_layouts
from ensy_core.files.numbers import narrow
from ensy_core.files.parts import Source, file_digest, only_part
from ensy_core.files.roles import Chosen, read_rows
from ensy_core.files.rows import Rows, read_record
from ensy_core.spaces.row_table import as_strings, printable, texts_of
from ensy_core.spaces.space import Space, make_space

_ESCAPED = r"\\x[89a-f][0-9a-f]"


def read_vectors(
    source: Source | Sequence[Source] | Tabular,
    metadata: Source | None = None,
    *,
    label: str | None = None,
    vectors: str | None = None,
    classes: str | None = None,
    layout: Source | None = None,
    member: str | None = None,
    progress: Progress = silent,
) -> Space:
    """Read a file of vectors, several files that belong together, or an array, a tensor or a DataFrame.

    The content decides the format. `label`, `vectors` and `classes` name a table's columns. `metadata` is a
    file of labels, `layout` one of 2D or 3D positions or one of the table's own, and `member` picks one
    file of an archive. `origin.format` of the result says how it was read, and `notes` what was left out.
    """
    chosen, labelling = Chosen(label, vectors, classes), None if metadata is None else only_part(metadata)
    if bundle := _bundle(source, member):
        bundle = replace(bundle, metadata=labelling, record=None) if labelling else bundle
        name, rows, positions = bundle.vectors.name, _rows(bundle, chosen, progress), [bundle.bookmarks]
    else:
        name, positions = "DataFrame" if is_frame(source) else "Array", []
        rows = read_rows(frame_sheet(source), chosen, progress) if is_frame(source) else array_rows(source)
        if labelling:
            add_labels(rows, labelling)
    choose(rows, label, classes)
    if rows.labels is None:
        rows.notes.append("There are no labels, so the rows are numbered from 0.")
    elif rows.label_column and (others := [name for name in rows.columns if name != rows.label_column]):
        rows.notes.append(
            f"Labels are from the column “{rows.label_column}”; kept as metadata: {listed(others)}."
        )
    labels = as_strings(
        pa.array(np.arange(len(rows.vectors))).cast(pa.string()) if rows.labels is None else rows.labels
    )
    if isinstance(layout, str) and layout in rows.layouts:
        rows.layouts = newest_first(rows.layouts, {layout: rows.layouts[layout]})
    elif layout:
        positions.append(only_part(layout))
    for part in filter(None, positions):
        layouts, notes = read_layouts(part, texts_of(labels))
        rows.layouts = newest_first(rows.layouts, layouts)
        rows.notes += notes
    return make_space(
        labels,
        narrow(rows.vectors),
        replace(rows.origin, name=printable(rows.origin.name or name), format=rows.format),
        token_ids=rows.token_ids,
        columns=rows.columns,
        layouts=rows.layouts,
        notes=rows.notes + _oddities(labels),
        heading=rows.label_column,
        in_place=True,
    )


def as_space(data: Space | Tabular) -> Space:
    """With all its rows, so that a result's rows are the caller's."""
    space = data if isinstance(data, Space) else read_vectors(data)
    if isinstance(data, Sized) and not isinstance(data, str) and len(space) < len(data):
        raise EnsyError(f"{space.notes[-1]} Drop those rows first, or pass read_vectors(data).")
    return space


def _bundle(source: Any, member: str | None) -> Bundle | None:
    """None for what is in memory."""
    if isinstance(source, str | Path):
        source, inner = split_member(own_path(source))
        member = member or inner
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise EnsyError("No file was given.")
    return gather(sources, member) if isinstance(sources[0], Source) else None


def _rows(bundle: Bundle, chosen: Chosen, progress: Progress) -> Rows:
    part = bundle.vectors
    rows = (
        projector.read_tensor(part, bundle.shape)
        if part.suffix == ".bytes"
        else rows_of(part, progress, chosen)
    )
    if bundle.unused:
        rows.notes.append(f"Not read: {listed(list(bundle.unused))}.")
    if bundle.metadata and bundle.record:
        record = read_record(bundle.record, bundle.record.json())
        with bundle.record.reading():
            unedited = (
                projector.metadata_text(record.labels, record.columns).encode() == bundle.metadata.read()
            )
        if unedited:
            return replace(record.restore(rows), format="Projector bundle")
    if bundle.metadata:
        add_labels(rows, bundle.metadata)
    return rows


def _oddities(labels: pa.Array) -> list[str]:
    def some(found: pa.Array) -> str:
        shown = listed([label[:40] for label in texts_of(found[:8])])
        return shown if len(found) <= 8 else f"{shown} and {len(found) - 8:,} more"

    notes, counts = [], pc.value_counts(labels)
    if len(escaped := labels.filter(pc.match_substring_regex(labels, _ESCAPED))):
        notes.append(f"Bytes that are not UTF-8 are shown escaped: {some(escaped)}.")
    if len(repeated := counts.field("values").filter(pc.greater(counts.field("counts"), 1))):
        notes.append(f"Kept, though several rows share each of the labels {some(repeated)}.")
    return notes


def fingerprint(path: str | Path) -> str:
    """SHA-256 over every byte that reading this path depends on."""
    source, member = split_member(own_path(path))
    return hashlib.sha256(b"".join(map(file_digest, gather([source], member).files))).hexdigest()


def _chunks(space: Space, suffix: str) -> Iterable[bytes]:
    if (write := WRITERS.get(suffix.lower())) is None:
        raise EnsyError(
            f"Cannot write vectors as “{suffix}”. Use a name that ends in {', '.join(sorted(WRITERS))}."
        )
    return write(space)


def vector_bytes(space: Space, suffix: str) -> bytes:
    """The contents of the file that `write_vectors` would write under a name with this ending."""
    return b"".join(_chunks(space, suffix))


def write_vectors(space: Space, path: str | Path) -> Path:
    """Write in the format that the name's ending says; a further `.gz` compresses.

    A file already there is replaced only once the new one is whole.
    """
    target = own_path(path)
    packed = target.suffix.lower() == ".gz"
    chunks = _chunks(space, (target.with_suffix("") if packed else target).suffix)
    return write_file(target, _gzipped(chunks) if packed else chunks)


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(4, wbits=31)  # 31 asks for gzip's header
    yield from map(packer.compress, chunks)
    yield packer.flush()
