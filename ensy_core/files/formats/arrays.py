"""NumPy's .npy and .npz files, and safetensors."""

import io
import json
import math
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from safetensors import SafetensorError, deserialize

from ensy_core.base.arrays import STORED, widened
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.files.numbers import compact
from ensy_core.files.parts import Part, in_memory, members
from ensy_core.files.rows import Format, Rows, json_bytes, read_record, record_of
from ensy_core.files.sheet import Sheet, table_sheet
from ensy_core.geometry.vectors import without_spare_axes
from ensy_core.spaces.row_table import as_strings, as_text
from ensy_core.spaces.space import Space

_MOST_LABEL_BYTES = 1e9  # NumPy pads every label to the longest


def _recognises(part: Part) -> bool:
    return part.head.startswith(npy.MAGIC_PREFIX) or part.suffix in (".npz", ".safetensors")


def _array(part: Part) -> np.ndarray:
    """The header is checked first, as NumPy would allocate whatever it states."""
    with part.open() as stream, part.reading(TokenError, SyntaxError, TypeError):
        header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, fortran, dtype = header(stream)
        if dtype.hasobject:
            raise EnsyError(
                f"{part.name} holds pickled Python objects, which can run code and are never opened. "
                "Save numbers as floats, and words with np.array(words, dtype=str)."
            )
        part.check(size=(size := math.prod(shape) * max(dtype.itemsize, 1)))
        if len(shape) == 2:
            part.check(rows=shape[0], dimensions=shape[1])
        data = bytearray()
        while len(data) < size and (block := stream.read(min(size - len(data), 1 << 20))):
            data += block
        if len(data) != size:
            raise EnsyError(f"{part.name} is cut short: it should hold an array of shape {shape}.")
        return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")


def _is_matrix(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.dtype.kind in "fiub"


def _read(part: Part, progress: Progress) -> Rows | Sheet:
    if not part.head.startswith(npy.MAGIC_PREFIX):
        return _read_several(part)
    if not _is_matrix(array := without_spare_axes(_array(part))):
        raise EnsyError(
            f"{part.name} holds {array.dtype} of shape {array.shape}. Save real numbers as [rows, "
            "dimensions]."
        )
    return Rows("NumPy .npy", compact(array))


def _read_several(part: Part) -> Rows | Sheet:
    """Arrays of one length are the columns of a table."""
    format, found = ("NumPy .npz", _npz(part)) if part.suffix == ".npz" else ("safetensors", _tensors(part))
    arrays = {name: without_spare_axes(array) for name, array in found.items()}
    if "ensy" in arrays and _is_matrix(vectors := arrays.get("vectors", np.empty(0))):
        with part.reading():
            record = read_record(part, json.loads(arrays.pop("ensy").tobytes()))
        if len(record.labels) == len(vectors):
            return record.restore(Rows(format, compact(vectors)))
    if not (matrices := [array for array in arrays.values() if _is_matrix(array) and array.size]):
        raise EnsyError(f"{part.name} holds no table of numbers. Save one as [rows, dimensions].")
    count, columns = len(max(matrices, key=np.size)), dict[str, pa.Array]()
    for name, array in arrays.items():
        if array.ndim == 1 and array.dtype.kind in "SU" and len(array) != count and not columns:
            raise EnsyError(
                f"{part.name} has {count:,} vectors but {len(array):,} “{name}”. Give one for each."
            )
        if array.shape[:1] == (count,) and (array.ndim == 1 or (_is_matrix(array) and array.size)):
            with part.reading(SystemError, pa.ArrowException):  # NumPy raises the first for a bad character
                columns[name] = _column(array)
    sheet = table_sheet(part, format, pa.table(columns))
    if unused := [name for name in arrays if name not in columns]:
        sheet.notes.append(f"Left out the arrays {listed(unused)}.")
    return sheet


def _column(array: np.ndarray) -> pa.Array:
    if array.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(compact(array).reshape(-1), array.shape[1])
    numeric = array.dtype.kind in "fiu" and array.dtype.isnative
    return pa.array(array) if numeric else as_strings([*map(as_text, array.tolist())])


def _npz(part: Part) -> dict[str, np.ndarray]:
    inner = members(in_memory(part.path, part.read(), part.limits))
    part.check(size=sum(member.size for member in inner))
    return {member.name.removesuffix(".npy"): _array(member) for member in inner}


def _tensors(part: Part) -> dict[str, np.ndarray]:
    def array(stored: Any) -> np.ndarray:
        values = np.frombuffer(stored["data"], STORED[stored["dtype"]]).reshape(stored["shape"])
        return widened(values) if stored["dtype"] == "BF16" else values

    with part.reading(SafetensorError):
        return {
            name: array(stored)
            for name, stored in sorted(deserialize(part.read()))
            if stored["dtype"] in STORED
        }


def _write(space: Space) -> Iterator[bytes]:
    if 4 * len(space) * max(map(len, space.labels)) > _MOST_LABEL_BYTES:
        raise EnsyError("NumPy cannot hold so many long labels. Write .parquet instead.")
    record = np.frombuffer(json_bytes(record_of(space)), np.uint8)
    np.savez(out := io.BytesIO(), vectors=space.vectors, labels=np.array(space.labels, str), ensy=record)
    yield out.getvalue()


FORMAT = Format((".npy", ".npz", ".safetensors"), _recognises, _read, {".npz": _write})
