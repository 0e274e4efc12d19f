"""What open pages hold between their runs: in memory within one budget, and beyond it on disk."""

import logging
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import IO, Any
from weakref import WeakSet, finalize

import cloudpickle

from ensy_core.base import settings
from ensy_core.spaces.row_table import RowTable

_SHARE = 0.05  # of the memory limit
_SMALL = 250_000  # bytes; a smaller value is not worth an open file
_SAMPLE = 50  # items of a long list that stand for all

_in_memory: WeakSet[Held[Any]] = WeakSet()
_lock = threading.RLock()


class Held[T]:
    """A value that never changes. One that is `made_from` others keeps them alive, so it leaves with them."""

    def __init__(self, value: T, made_from: Iterable[Held[Any]] = ()) -> None:
        self._value: list[T] = [value]  # empty while it is on disk
        self._file: IO[bytes] | None = None
        self._sources = list(made_from)
        self._size, self._used = 0 if self._sources else size_of(value), 0.0
        self.get()

    def get(self) -> T:
        with _lock:
            if not self._value and self._file:
                self._file.seek(0)
                self._value = [pickle.load(self._file)]  # from a nameless file of this process
            (value,), self._used = self._value, time.monotonic()
            _in_memory.add(self)
            _keep_to_budget(self)
            return value

    def _to_disk(self) -> None:
        """This runs in any visitor's page, so a value that cannot be written just stays in memory."""
        _in_memory.discard(self)
        try:
            if self._file is None:
                finalize(self, (file := tempfile.TemporaryFile()).close)  # noqa: SIM115
                cloudpickle.dump(self._value[0], file)
                file.flush()
                self._file = file
            self._value = []
        except Exception as error:
            logging.getLogger(__name__).warning("A page's result stays in memory: %r", error)


def _keep_to_budget(newest: Held[Any]) -> None:
    large = sorted((held for held in _in_memory if held._size > _SMALL), key=lambda held: held._used)
    excess = sum(held._size for held in large) - _SHARE * settings.memory_limit()
    for held in large:
        if excess > 0 and held is not newest:
            excess -= held._size
            held._to_disk()
    for held in list(_in_memory):
        if not all(source._value for source in held._sources):
            held._to_disk()


def size_of(value: Any) -> int:
    """Roughly the bytes that a result takes: arrays, text, and the lists and dataclasses that hold them."""
    if isinstance(value, RowTable):  # a page also makes Python strings of it
        return 2 * size_of(value.arrow)
    if is_dataclass(value):
        return sum(size_of(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, dict | list | tuple):
        items = list(value.values()) if isinstance(value, dict) else value
        sample = items[:: 1 + len(items) // _SAMPLE]
        return sys.getsizeof(value) + sum(map(size_of, sample)) * len(items) // max(1, len(sample))
    return getattr(value, "nbytes", None) or sys.getsizeof(value)
