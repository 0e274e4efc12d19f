"""Bytes by key: those that ship with ENSy, then the disposable cache, which drops the least recently used."""

import lzma
import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ensy_core.base import settings
from ensy_core.base.packing import digest, pack, unpack
from ensy_core.base.writing import write_file

SHIPPED = settings.DATA / "shipped"
_FILTERS = [
    {"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": 2**23, "lc": 2, "lp": 2}
]  # for 4-byte numbers
_unpruned: defaultdict[Path, float] = defaultdict(lambda: math.inf)  # bytes written since the last pruning


def shipped_file(key: str) -> Path:
    return SHIPPED / f"{key}.safetensors.xz"


def ship(key: str, data: bytes) -> Path:
    return write_file(shipped_file(key), [lzma.compress(data, filters=_FILTERS)])


def _entry(key: str, data: bytes | None) -> bytes:
    if data is None:
        raise KeyError(key)
    return data


@cache
def _shelf(folder: Path) -> tuple[Any, Any]:
    from joblib import Memory

    memory = Memory(folder, verbose=0)
    return memory, memory.cache(_entry, ignore=["data"])


def read(key: str) -> bytes | None:
    """The stored bytes; None if they are absent or damaged, or the folder cannot be used."""
    with suppress(KeyError, OSError):
        if (file := shipped_file(key)).is_file():
            return lzma.decompress(file.read_bytes())
        return _shelf(settings.cache_dir())[1](key, None)
    return None


def write(key: str, data: bytes) -> None:
    """Store the bytes if the disk allows it: a cache that cannot be written only costs time."""
    with suppress(OSError):
        memory, entry = _shelf(folder := settings.cache_dir())
        entry(key, data)
        _unpruned[folder] += len(data)
        # Pruning visits every entry, so it waits for a fiftieth of the limit and leaves room for as much.
        if _unpruned[folder] > (slack := (limit := settings.cache_limit()) // 50):
            _unpruned[folder] = 0
            memory.reduce_size(bytes_limit=limit - slack)


def key(name: str, version: int, *identity: Any) -> str:
    """`identity` is all that a value depends on. Raise `version` when the same would give another value."""
    return digest((name, version, identity))


def remember[T](key: str, kind: type[T], compute: Callable[[], T]) -> T:
    """An intermediate value, computed once."""
    if (data := read(key)) is not None:
        return unpack(data, kind)
    write(key, pack(value := compute()))
    return value
