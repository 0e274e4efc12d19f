"""Read a space from files, and write one to a file."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import own_path
from ensy_core.base.writing import write_file
from ensy_core.files.bundle import Bundle, format_of, gather, split_member
from ensy_core.files.formats import WRITERS, projector
from ensy_core.files.in_memory import Tabular, as_part
from ensy_core.files.labels import add_labels
from ensy_core.files.layouts import newest_first, read_layouts
from ensy_core.files.numbers import narrow
from ensy_core.files.parts import Source, only_part
from ensy_core.files.rows import Rows, read_record
from ensy_core.spaces.space import Space, make_space

_ESCAPED = re.compile(r"\\x[89a-f][0-9a-f]")


def read_vectors(
    source: Source | Sequence[Source] | Tabular,
    metadata: Source | None = None,
    *,
    layout: Source | None = None,
    member: str | None = None,
    progress: Progress = silent,
) -> Space:
    """Read a file of vectors, several files that belong together, or an array, a tensor or a DataFrame.

    The content decides the format. `metadata` is a file of labels, `layout` one of 2D or 3D positions, and
    `member` picks one file of an archive.
    `origin.format` of the result says how it was read, and `notes` what was left out.
    """
    bundle = _bundle(source, member)
    if metadata is not None:
        bundle = replace(bundle, metadata=only_part(metadata), record=None)
    rows = _rows(bundle, progress)
    if rows.labels is None:
        rows.notes.append("There are no labels, so the rows are numbered from 0.")
    labels = _printable(rows.labels) if rows.labels else list(map(str, range(len(rows.vectors))))
    for part in filter(None, (bundle.bookmarks, only_part(layout) if layout else None)):
        layouts, notes = read_layouts(part, labels)
        rows.layouts = newest_first(rows.layouts, layouts)
        rows.notes += notes
    if bundle.unused:
        rows.notes.append(f"Not read: {listed(list(bundle.unused))}.")
    return make_space(
        labels,
        narrow(rows.vectors),
        replace(
            rows.origin, name=_printable([rows.origin.name or bundle.vectors.name])[0], format=rows.format
        ),
        token_ids=rows.token_ids,
        columns={name: _printable(cells) for name, cells in rows.columns.items()},
        layouts=rows.layouts,
        notes=_printable(rows.notes + _oddities(labels)),
        in_place=True,
    )


def as_space(data: Space | Tabular) -> Space:
    """With all its rows, so that a result's rows are the caller's."""
    space = data if isinstance(data, Space) else read_vectors(data)
    if isinstance(data, Sized) and not isinstance(data, str) and len(space) < len(data):
        raise EnsyError(f"{space.notes[-1]} Drop those rows first, or pass read_vectors(data).")
    return space


def _bundle(source: Any, member: str | None) -> Bundle:
    if isinstance(source, str | Path):
        source, inner = split_member(own_path(source))
        member = member or inner
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise EnsyError("No file was given.")
    return gather(sources, member) if isinstance(sources[0], Source) else Bundle(as_part(source))


def _rows(bundle: Bundle, progress: Progress) -> Rows:
    part = bundle.vectors
    if part.suffix == ".bytes":
        rows = projector.read_tensor(part, bundle.shape)
    else:
        rows = format_of(part).read(part, progress)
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


def _printable(texts: list[str]) -> list[str]:
    """JSON and NumPy can hold half of a surrogate pair, which no other program could be sent."""
    return [text if text.isascii() else text.encode(errors="backslashreplace").decode() for text in texts]


def _oddities(labels: list[str]) -> list[str]:
    notes = []
    if escaped := [label for label in labels if "\\" in label and _ESCAPED.search(label)]:
        notes.append(f"Bytes that are not UTF-8 are shown escaped: {listed(escaped)}.")
    if len(set(labels)) < len(labels):
        repeated = [label for label, count in Counter(labels).items() if count > 1]
        notes.append(f"Kept, though several rows share each of the labels {listed(repeated)}.")
    return notes


def fingerprint(path: str | Path) -> str:
    """SHA-256 over every byte that reading this path depends on."""
    digests = hashlib.sha256()
    for file in _bundle(path, None).files:
        with file.open("rb") as stream:
            digests.update(hashlib.file_digest(stream, "sha256").digest())
    return digests.hexdigest()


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
