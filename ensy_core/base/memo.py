"""A few large objects held in memory, by a key that leaves out the progress callback."""

import gc
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ensy_core.base import memory

T = TypeVar("T")


@dataclass
class _Entry(Generic[T]):
    value: T
    used: float = 0.0
    users: set[memory.Claim] = field(default_factory=set)


class Memo(Generic[T]):
    """The `size` most recently used values, or fewer when memory is short.

    `cyclic` is for values that only the garbage collector can free.
    """

    def __init__(self, size: int, *, cyclic: bool = False) -> None:
        self._size, self._cyclic = size, cyclic
        self._entries: OrderedDict[Hashable, _Entry[T]] = OrderedDict()
        self._lock = threading.Lock()
        memory.stores.add(self)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        entry = self._entries.get(key) or _Entry(compute())
        with self._lock:
            entry = self._entries.setdefault(key, entry)
            self._entries.move_to_end(key)
            entry.used = time.monotonic()
            entry.users = {job for job in (*entry.users, memory.current.get()) if job and not job.ended}
            for job in entry.users:
                job.holding = True
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return entry.value

    def idle_since(self) -> float | None:
        with self._lock:
            return next((self._entries[key].used for key in self._idle()), None)

    def shed(self) -> None:
        """Drop the older half of the idle values, so that many small ones go in few steps."""
        with self._lock:
            idle = self._idle()
            for key in idle[: max(1, len(idle) // 2)]:
                del self._entries[key]
        if self._cyclic:
            gc.collect()
            gc.collect()  # the first frees the value, which releases what was keyed weakly by it

    def _idle(self) -> list[Hashable]:
        return [key for key, entry in self._entries.items() if all(job.ended for job in entry.users)]
