"""One memory budget for models, remembered values and jobs, held against what the processes really use."""

import ctypes
import gc
import mmap
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from ensy_core.base import memo, settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.job import running

WORKING = 300e6  # bytes kept free for an ordinary job
_SMALL = 100e6  # bytes that are taken without asking
_HEADROOM = 0.8  # of the limit; a container is killed the moment it passes the whole
_OVERHEAD = 1.0e9  # bytes: both processes' libraries and one job's working memory
_GLIBC = ctypes.CDLL(None) if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc" else None

companions: list[psutil.Process] = []  # others under the same limit: the app, for its child
_dedicated = False  # whether this process is ENSy's own, and not a caller's


def budget() -> float:
    """Bytes for the largest model or job."""
    return max(0, _HEADROOM * settings.memory_limit() - _OVERHEAD)


def used() -> int:
    total = psutil.Process().memory_info().rss
    with suppress(psutil.Error):
        total += sum(process.memory_info().rss for process in companions)
    return total


def check(size: float, what: str, remedy: str, granted: float = _SMALL) -> None:
    """Refuse what is over `granted`, and could not fit even if all else were evicted."""
    if size > max(granted, budget()):
        raise EnsyError(
            f"{what} needs {size / 1e9:.2g} GB of memory, and this machine has {budget() / 1e9:.2g} GB "
            f"for it. {remedy}, or run ENSy on a larger machine."
        )


def need(size: float, what: str, remedy: str) -> None:
    """Call before taking `size` bytes, and before any download for them."""
    check(size, what, remedy)
    make_room(size)


def make_room(size: float) -> None:
    if size > _SMALL:
        running.get().reserve(size)
        fits(size + WORKING)


def fits(size: float = WORKING / 2) -> bool:
    """Evict idle values until `size` more bytes fit, without waiting for any job."""
    most = _HEADROOM * settings.memory_limit() - size
    while used() > most:
        if hand_back() and used() <= most:
            break
        if not memo.shed():
            return False
    return True


def dedicate(*, computing: bool) -> None:
    """Tune a process that is ENSy's own. Else glibc keeps a heap for each thread, at its fullest size.

    A process that is `computing` also keeps its large blocks, which it would otherwise fault in again at
    every step. Any other hands them back at once.
    """
    import pyarrow

    global _dedicated
    _dedicated = True
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())  # its own would keep what `hand_back` should free
    arena_max, mmap_threshold, trim_threshold = -8, -3, -1
    block, spare = (32 << 20, 200 << 20) if computing else (128 << 10, 4 << 20)
    # oneDNN compiles a kernel for each shape in a millisecond, and would keep a thousand at 0.7 MB each.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "32")
    if _GLIBC:
        for option, value in ((arena_max, 1), (mmap_threshold, block), (trim_threshold, spare)):
            _GLIBC.mallopt(option, value)


def hand_back() -> bool:
    """Return the heap's free pages to the system, and say whether there were any."""
    return bool(_GLIBC and _GLIBC.malloc_trim(0))


def page_out(address: int, size: int) -> None:
    """Let go of the pages of a mapped file that have been read. Nothing is lost: they come back on use."""
    if _GLIBC:
        start, page_out_advice = address - address % mmap.PAGESIZE, 21
        _GLIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), page_out_advice)


def page_out_libraries(*names: str) -> None:
    """Those with one of these in their path, which were read as they loaded and will not be again."""
    for mapped in psutil.Process().memory_maps(grouped=False) if _GLIBC and _dedicated else ():
        if any(name in mapped.path for name in names):
            start, end = (int(address, 16) for address in mapped.addr.split("-"))
            page_out(start, end - start)


@contextmanager
def lasting() -> Iterator[None]:
    """Around imports that make a million lasting objects: each search of those for cycles takes 0.2 s."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
        if _dedicated:
            gc.freeze()
    finally:
        if collecting:
            gc.enable()
