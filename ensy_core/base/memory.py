"""One memory budget for models, remembered values and jobs, held against what the processes really use."""

import ctypes
import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol
from weakref import WeakSet

import psutil

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent

Pause = Callable[[], AbstractContextManager[None]]

WORKING = 300e6  # bytes kept free for an ordinary job
_SMALL = 100e6  # bytes that are taken without asking
_HEADROOM = 0.8  # of the limit; a container is killed the moment it passes the whole
_OVERHEAD = 1.0e9  # bytes: both processes' libraries and one job's working memory
_GLIBC = ctypes.CDLL(None) if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc" else None


class Store(Protocol):
    def idle_since(self) -> float | None:
        """When its oldest value that no job is using was last used."""

    def shed(self) -> None:
        """Drop that value."""


@dataclass(eq=False)
class Claim:
    """One job's share of the memory."""

    pause: Pause = nullcontext  # gives up the job's turn
    holding: bool = False  # it will free memory when it ends
    waiting: bool = False  # on another, so that nobody may wait on it
    ended: bool = False
    promised: float = 0  # bytes that it is about to take,
    level: float = 0  # on top of these

    @contextmanager
    def aside(self) -> Iterator[None]:
        with self.pause():
            self.waiting = True
            yield
            self.waiting = False


stores: WeakSet[Store] = WeakSet()
current: ContextVar[Claim | None] = ContextVar("claim", default=None)
companions: list[psutil.Process] = []  # others under the same limit: the app, for its child
_claims: set[Claim] = set()
_changed = threading.Condition()


def budget() -> float:
    """Bytes for the largest model or job."""
    return max(0, _HEADROOM * settings.memory_limit() - _OVERHEAD)


def used() -> int:
    total = psutil.Process().memory_info().rss
    with suppress(psutil.Error):
        total += sum(process.memory_info().rss for process in companions)
    return total


def check(size: float, what: str, remedy: str) -> None:
    """Refuse what could not fit even if all else were evicted."""
    if size > budget():
        raise EnsyError(
            f"{what} needs {size / 1e9:.2g} GB of memory, and this machine has {budget() / 1e9:.2g} GB "
            f"for it. {remedy}, or run ENSy on a larger machine."
        )


def need(size: float, what: str, remedy: str, progress: Progress) -> None:
    """Call before taking `size` bytes, and before any download for them. Small needs are always met."""
    if size > _SMALL:
        check(size, what, remedy)
        make_room(size, progress)


def make_room(size: float = 0, progress: Progress = silent) -> None:
    """Evict idle values until `size` more bytes fit beside an ordinary job; else wait for jobs to end.

    A job that asks for nothing more waits only if not even half of that is free. So large jobs wait for each
    other, and always leave room for the short ones to pass.
    """
    me = current.get() or Claim()
    while not _admit(me, size):
        with me.aside():
            progress("Waiting for other jobs to free memory", 0)
            with _changed:
                _changed.wait(0.2)


def fits(size: float = WORKING / 2) -> bool:
    """Evict idle values until `size` more bytes fit, without waiting for any job."""
    with _changed:
        return _evict_for(size)


@contextmanager
def claim(pause: Pause = nullcontext) -> Iterator[Claim]:
    """Around a job. The values that it takes from a `Memo` are not evicted until it ends."""
    current.set(mine := Claim(pause))
    with _changed:
        _claims.add(mine)
    try:
        yield mine
    finally:
        with _changed:
            mine.ended = True
            _claims.remove(mine)
            _changed.notify_all()


def share_one_heap(*, computing: bool) -> None:
    """Else glibc keeps a heap for each thread, at its fullest size.

    A process that is `computing` also keeps its large blocks, which it would otherwise fault in again at
    every step. Any other hands them back at once.
    """
    arena_max, mmap_threshold, trim_threshold = -8, -3, -1
    block, spare = (32 << 20, 200 << 20) if computing else (128 << 10, 4 << 20)
    if _GLIBC:
        for option, value in ((arena_max, 1), (mmap_threshold, block), (trim_threshold, spare)):
            _GLIBC.mallopt(option, value)


def hand_back() -> bool:
    """Return the heap's free pages to the system, and say whether there were any."""
    return bool(_GLIBC and _GLIBC.malloc_trim(0))


def _admit(me: Claim, size: float) -> bool:
    with _changed:
        others, now = _claims - {me}, used()
        promised = sum(min(other.promised, max(0, other.level + other.promised - now)) for other in others)
        room = _evict_for(size + promised + WORKING) or (not size and _evict_for(promised + WORKING / 2))
        if not room and any(other.holding and not other.waiting for other in others):
            return False
        me.holding, me.promised, me.level = True, size, used()
        return True


def _evict_for(size: float) -> bool:
    most = _HEADROOM * settings.memory_limit() - size
    while used() > most:
        if hand_back() and used() <= most:
            break
        idle = [(since, store) for store in list(stores) if (since := store.idle_since()) is not None]
        if not idle:
            return False
        min(idle, key=lambda pair: pair[0])[1].shed()
    return True
