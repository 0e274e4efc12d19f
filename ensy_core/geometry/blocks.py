"""Row blocks spread over the cores, so that no N x N matrix is ever held."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from ensy_core.base.progress import Progress

CORES: int = cpu_count()
BLOCK_CELLS = 4_000_000  # 16 MB of float32 a core
_FEW_ROWS = 600

_libraries = cache(ThreadpoolController)


@cache
def pool() -> ThreadPoolExecutor:
    """Kernels release the GIL and share this pool. Numba's own aborts when two threads enter it."""
    return ThreadPoolExecutor(CORES)


class _SerialBlas:
    """BLAS has one setting for the process, so the first to enter lowers it and the last restores it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()

    def reset(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limit.close()


_serial_blas = _SerialBlas()
if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=pool.cache_clear)
    os.register_at_fork(after_in_child=_serial_blas.reset)


def split(rows: int, parts: int = CORES) -> list[slice]:
    return [slice(rows * part // parts, rows * (part + 1) // parts) for part in range(parts)]


def each(work: Callable[..., None], *arguments: Iterable[Any], rows: int) -> None:
    """Call `work` as `map` would. For few rows, the pool costs more than a second core saves."""
    list((pool().map if rows >= _FEW_ROWS else map)(work, *arguments))


def for_blocks(
    rows: int, columns: int, work: Callable[[slice], None], stage: str, progress: Progress, waves: int = 2
) -> None:
    """Call `work` on each slice of rows of a `rows` x `columns` matrix, in at least `waves` turns."""
    waves = max(waves, -(-rows * columns // (BLOCK_CELLS * CORES)))
    blocks = [block for block in split(rows, waves * CORES) if block.stop > block.start]
    for start in range(0, len(blocks), CORES):
        progress(stage, start / len(blocks))
        with _serial_blas:
            list(pool().map(work, blocks[start : start + CORES]))
