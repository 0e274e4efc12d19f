"""The one store of large values in memory. A key starts with its value's kind: `("vocabulary", repo)`."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakSet

from ensy_core.base.job import Job, running, shared
from ensy_core.base.progress import Progress

Key = tuple[Hashable, ...]

_CYCLIC = "network"  # the kind that only the garbage collector can free

_entries: OrderedDict[Key, tuple[Any, WeakSet[Job]]] = OrderedDict()  # with their users; the oldest first
_lock = threading.Lock()


def get[T](key: Key, compute: Callable[[], T], *, most: int = 4) -> T:
    """The `most` recently used values of a kind are kept, or fewer when memory is short."""
    entry = _entries.get(key) or (compute(), WeakSet())
    with _lock:
        value, users = _entries[key] = _entries.pop(key, entry)
        users.add(running.get())
        for old in [other for other in _entries if other[0] == key[0]][:-most]:
            del _entries[old]
    return value


def load[T](key: Key, compute: Callable[[Progress], T], progress: Progress, *, most: int = 4) -> T:
    """As `get`, for a value so slow to make that all who need it should share one computation."""

    def keep(report: Progress) -> T:
        return get(key, lambda: compute(report), most=most)

    return get(key, lambda: shared(key, keep, progress), most=most)


def holds(key: Key) -> bool:
    return key in _entries


def shed() -> bool:
    """Drop the oldest value that no job is using, and say whether there was one.

    The older half of its kind go with it, so that many small values take few steps.
    """
    with _lock:
        idle = [key for key, (_, jobs) in _entries.items() if not any(job.live for job in jobs)]
        if not (alike := [key for key in idle if key[0] == idle[0][0]]):
            return False
        for key in alike[: max(1, len(alike) // 2)]:
            del _entries[key]
    if alike[0][0] == _CYCLIC:
        gc.collect()
    return True
