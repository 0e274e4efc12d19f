"""Checks and scaling that every table of vectors goes through."""

from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError


def as_matrix(values: Any, what: str) -> Floats:
    if hasattr(values, "detach"):  # a tensor, which may be on a GPU, in a graph or in bfloat16
        values = values.detach().cpu()
        values = values.float() if values.element_size() < 4 else values
    try:
        matrix = np.asarray(values)
        narrow = matrix.dtype in (np.float16, np.float32)
        matrix = matrix.astype(np.float32 if narrow else np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise EnsyError(f"The {what} must be a table of numbers with rows of equal length.") from error
    matrix = without_spare_axes(matrix)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise EnsyError(f"The {what} must be a table with one row a point; their shape is {matrix.shape}.")
    return matrix


def without_spare_axes(array: np.ndarray) -> np.ndarray:
    """Such as that of a batch of one, in [1, N, d] or [N, 1, d]."""
    while array.ndim > 2 and 1 in array.shape:
        array = array.squeeze(array.shape.index(1))
    return array


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))


def has_direction(vectors: Floats) -> np.ndarray:
    """False for rows that are zero or hold NaN or infinity."""
    length = lengths(vectors)
    return np.isfinite(length) & (length > 0)


def unit_rows(vectors: Floats, *, in_place: bool = False) -> Floats:
    """Float32 rows of length 1. Rows that already have it keep their bits, so doing it twice is harmless."""
    length = lengths(vectors)
    length[np.abs(length - 1) < 1e-6] = 1
    if vectors.dtype == np.float32 and (length == 1).all():
        return np.ascontiguousarray(vectors)
    out = vectors if in_place and vectors.dtype == np.float32 else np.empty(vectors.shape, np.float32)
    return np.divide(vectors, length[:, None], out=out, casting="same_kind")


def first_copies(vectors: Floats) -> Ints:
    """For each row, the index of the first row equal to it."""
    from hashlib import blake2b

    seen: dict[bytes, int] = {}
    # Adding zero turns -0.0 into 0.0.
    keys = (blake2b(row + 0.0, digest_size=16).digest() for row in vectors)
    return np.array([seen.setdefault(key, index) for index, key in enumerate(keys)])
