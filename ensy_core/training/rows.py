"""Arithmetic on whole rows of tables from `on_cache_lines`, in Numba kernels where `width` is a constant.

They are written as LLVM vector instructions, which LLVM fits to any processor. Plain loops would do the same
work more slowly: on rows this short, their overlap checks and scalar remainders dominate.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ensy_core.base.arrays import Floats

_LINE = 16  # float32 values in a cache line
_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, _LINE)
_FAST = ("fast",)


def on_cache_lines(values: Floats) -> Floats:
    """A copy whose rows start on cache lines. The zeros that pad them get no gradient, and so stay zero."""
    rows, columns = values.shape
    width = -(-columns // _LINE) * _LINE
    flat = np.zeros(rows * width + _LINE, np.float32)
    start = -(flat.ctypes.data // flat.itemsize) % _LINE
    table = flat[start : start + rows * width].reshape(rows, width)
    table[:, :columns] = values
    return table


@intrinsic(prefer_literal=True)
def zero_row(_: Any, width: Any) -> Any:
    """A table of one row of zeros, on the stack so that it can stay in registers."""

    def emit(context: Any, code: Any, signature: Any, given: Any) -> Any:
        row = cgutils.alloca_once(code, ir.ArrayType(_VECTOR, width.literal_value // _LINE), zfill=True)
        return code.bitcast(row, _FLOAT.as_pointer())

    return types.CPointer(types.float32)(width), emit


@intrinsic(prefer_literal=True)
def dot(_: Any, a: Any, i: Any, b: Any, j: Any, width: Any) -> Any:
    """a[i] · b[j]"""

    def emit(context: Any, code: Any, signature: Any, given: Any) -> Any:
        left = _lines(context, code, a, given[0], given[1], width)
        right = _lines(context, code, b, given[2], given[3], width)
        total = ir.Constant(_VECTOR, [0.0] * _LINE)
        for x, y in zip(left, right, strict=True):
            total = _multiply_add(code, code.load(x), code.load(y), total)
        return _call(code, f"llvm.vector.reduce.fadd.v{_LINE}f32", _FLOAT, _FLOAT(0), total, fastmath=_FAST)

    return types.float32(a, types.intp, b, types.intp, width), emit


@intrinsic(prefer_literal=True)
def add(_: Any, a: Any, i: Any, factor: Any, b: Any, j: Any, width: Any) -> Any:
    """a[i] += factor * b[j]"""

    def emit(context: Any, code: Any, signature: Any, given: Any) -> None:
        into = _lines(context, code, a, given[0], given[1], width)
        source = _lines(context, code, b, given[3], given[4], width)
        factors = ir.Constant(_VECTOR, None)
        for lane in range(_LINE):
            factors = code.insert_element(factors, given[2], cgutils.int32_t(lane))
        for x, y in zip(into, source, strict=True):
            code.store(_multiply_add(code, factors, code.load(y), code.load(x)), x)

    return types.void(a, types.intp, types.float32, b, types.intp, width), emit


@intrinsic(prefer_literal=True)
def prefetch(_: Any, a: Any, i: Any, width: Any) -> Any:
    """Start bringing a[i] into the cache, without waiting for it."""

    def emit(context: Any, code: Any, signature: Any, given: Any) -> None:
        for line in _lines(context, code, a, given[0], given[1], width):
            hints = map(cgutils.int32_t, (1, 3, 1))  # to be written, kept close, data
            _call(code, "llvm.prefetch.p0", ir.VoidType(), code.bitcast(line, cgutils.voidptr_t), *hints)

    return types.void(a, types.intp, width), emit


def _lines(context: Any, code: Any, kind: Any, table: Any, row: Any, width: Any) -> list[Any]:
    """Pointers to the cache lines of a row."""
    count = width.literal_value // _LINE
    data = context.make_array(kind)(context, code, table).data if isinstance(kind, types.Array) else table
    first = code.gep(code.bitcast(data, _VECTOR.as_pointer()), [code.mul(row, row.type(count))])
    return [code.gep(first, [row.type(line)]) for line in range(count)]


def _multiply_add(code: Any, x: Any, y: Any, z: Any) -> Any:
    return code.fadd(code.fmul(x, y, flags=_FAST), z, flags=_FAST)


def _call(code: Any, name: str, returns: Any, *values: Any, **options: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    return code.call(cgutils.get_or_insert_function(code.module, kind, name), values, **options)
