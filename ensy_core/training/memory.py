"""Learning waits on memory more than on arithmetic. These helpers shorten the wait, and only that."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ensy_core.base.arrays import Floats

LINE = 16  # float32 values in a cache line


def on_cache_lines(values: Floats) -> Floats:
    """A copy whose rows start on cache lines. The zeros that pad them get no gradient, and so stay zero."""
    rows, columns = values.shape
    width = -(-columns // LINE) * LINE
    flat = np.zeros(rows * width + LINE, np.float32)
    start = -(flat.ctypes.data // flat.itemsize) % LINE
    table = flat[start : start + rows * width].reshape(rows, width)
    table[:, :columns] = values
    return table


@intrinsic
def prefetch(_: Any, table: Any, row: Any, column: Any) -> Any:
    """In a kernel, `prefetch(table, row, column)` starts loading that cell's line, without waiting."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(table)(context, builder, arguments[0])
        cell = cgutils.get_item_pointer(context, builder, table, array, arguments[1:])
        cell = builder.bitcast(cell, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cell.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [cell, *map(cgutils.int32_t, (1, 3, 1))])  # to be written, kept close, data

    return types.void(table, types.intp, types.intp), emit
