"""Timing, peak memory and the row that every benchmark reports."""

import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Row:
    what: str
    ours: float
    unit: str = "s"
    peer: float | None = None  # the same measure, from the same run
    peer_name: str = ""
    target: str = ""
    note: str = ""


def timed[T](work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


class PeakMemory:
    """`with PeakMemory() as peak:` samples a process and its children; `total` and `added` are in MB."""

    def __init__(self, pid: int | None = None) -> None:
        self._process, self._stop = psutil.Process(pid), threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def now(self) -> float:
        total = 0
        for process in (self._process, *self._process.children(recursive=True)):
            try:
                total += process.memory_info().rss
            except psutil.NoSuchProcess:
                continue
        return total / 1e6

    @property
    def added(self) -> float:
        return self.total - self._start

    def __enter__(self) -> PeakMemory:
        self.total = self._start = self.now()
        self._thread.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._stop.set()
        self._thread.join()
        self.total = max(self.total, self.now())

    def _watch(self) -> None:
        while not self._stop.wait(0.1):
            self.total = max(self.total, self.now())
