"""Row blocks spread over the cores, so that no N x N matrix is ever held."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from ensy_core.base.progress import Progress

CORES: int = cpu_count()
BLOCK_CELLS = 4_000_000  # 16 MB of float32 a core
_FEW_ROWS = 600

# Kernels release the GIL and share this pool. Numba's own thread pool aborts when two threads enter it.
pool = ThreadPoolExecutor(CORES)
_blas = cache(ThreadpoolController)


def split(rows: int, parts: int = CORES) -> list[slice]:
    return [slice(rows * part // parts, rows * (part + 1) // parts) for part in range(parts)]


def each(work: Callable[..., None], *arguments: Iterable[Any], rows: int) -> None:
    """Call `work` as `map` would. For few rows, the pool costs more than a second core saves."""
    list((pool.map if rows >= _FEW_ROWS else map)(work, *arguments))


def for_blocks(
    rows: int, columns: int, work: Callable[[slice], None], stage: str, progress: Progress
) -> None:
    """Call `work` on each slice of rows of a `rows` x `columns` matrix."""
    waves = max(2, -(-rows * columns // (BLOCK_CELLS * CORES)))
    blocks = [block for block in split(rows, waves * CORES) if block.stop > block.start]
    for start in range(0, len(blocks), CORES):
        progress(stage, start / len(blocks))
        with _blas().limit(limits=1, user_api="blas"):
            list(pool.map(work, blocks[start : start + CORES]))
