"""NumPy's .npy and .npz files."""

import io
import json
import math
from collections.abc import Iterator
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.files.columns import describe
from ensy_core.files.numbers import compact
from ensy_core.files.parts import Part, in_memory, members
from ensy_core.files.rows import Format, Rows, json_bytes, read_record, record_of
from ensy_core.spaces.space import Space

_VECTOR_NAMES = ("vectors", "embeddings", "embedding", "x")


def _recognises(part: Part) -> bool:
    return part.head.startswith(npy.MAGIC_PREFIX) or part.suffix == ".npz"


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


def _read(part: Part, progress: Progress) -> Rows:
    if not part.head.startswith(npy.MAGIC_PREFIX):
        return _read_archive(part)
    if not _is_matrix(array := _array(part)):
        raise EnsyError(
            f"{part.name} holds {array.dtype} of shape {array.shape}. Save real numbers as [rows, "
            "dimensions]."
        )
    return Rows("NumPy .npy", compact(array))


def _read_archive(part: Part) -> Rows:
    inner = members(in_memory(part.path, part.read(), part.limits))
    part.check(size=sum(member.size for member in inner))
    arrays = {member.name.removesuffix(".npy"): _array(member) for member in inner}
    vectors = arrays.pop(_vectors_name(part, arrays))
    rows = Rows("NumPy .npz", compact(vectors))
    if "ensy" in arrays:
        with part.reading():
            record = read_record(part, json.loads(arrays.pop("ensy").tobytes()))
        if len(record.labels) == len(vectors):
            return record.restore(rows)
    columns, unused = {}, []
    for name, array in arrays.items():
        if array.shape == (len(vectors),):
            with part.reading(SystemError):  # which NumPy raises for a character past U+10FFFF
                cells = array.tolist()
            columns[name] = [
                c.decode(errors="backslashreplace") if isinstance(c, bytes) else str(c) for c in cells
            ]
        elif _is_matrix(array) and array.shape in ((len(vectors), 2), (len(vectors), 3)):
            rows.layouts[name] = array.astype(np.float64)
        elif array.ndim == 1 and array.dtype.kind in "SU" and not columns:
            raise EnsyError(
                f"{part.name} has {len(vectors):,} vectors but {len(array):,} “{name}”. Give one for each."
            )
        else:
            unused.append(name)
    describe(rows, columns, typed=False)
    if unused:
        rows.notes.append(f"Left out the arrays {listed(unused)}.")
    return rows


def _vectors_name(part: Part, arrays: dict[str, np.ndarray]) -> str:
    matrices = [name for name, array in arrays.items() if _is_matrix(array)]
    likely = [name for name in matrices if name.lower() in _VECTOR_NAMES]
    likely = likely or [name for name in matrices if arrays[name].shape[1] > 3] or matrices
    if len(likely) != 1:
        found = f"several tables of numbers, {listed(likely)}" if likely else "no table of numbers"
        raise EnsyError(f"{part.name} holds {found}. Save the one to be read under the name “vectors”.")
    return likely[0]


def _write(space: Space) -> Iterator[bytes]:
    record = np.frombuffer(json_bytes(record_of(space)), np.uint8)
    np.savez(out := io.BytesIO(), vectors=space.vectors, labels=np.array(space.labels, str), ensy=record)
    yield out.getvalue()


FORMAT = Format((".npy", ".npz"), _recognises, _read, {".npz": _write})
