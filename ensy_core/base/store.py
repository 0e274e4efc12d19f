"""What visitors brought, apart from the disposable cache. Nothing here is dropped to make room."""

import hashlib
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.writing import write_file

# Of the files: a packed space or texts, UTF-8 text or a file as it came, named by its kind and SHA-256.
FORMAT = 1
_NAME = re.compile(r"([a-z]+):([0-9a-f]{64})")
_lock = threading.Lock()


def keep(prefix: str, data: bytes) -> str:
    """Store the bytes and return their name. It is a digest: only who has them can know it."""
    name = prefix + hashlib.sha256(data).hexdigest()
    with _lock:
        if renew(name):
            return name
        if expire() + len(data) > settings.store_limit():
            raise EnsyError(
                "The server has no room for more uploads, and keeps the earlier ones. Try a smaller file, or "
                "ask its host to raise ENSY_STORE_LIMIT."
            )
        try:
            _folder().mkdir(0o700, parents=True, exist_ok=True)
            write_file(_file(name), [data])
        except (OSError, EnsyError) as error:
            raise EnsyError(
                "The server could not save this. Ask its host to free space, or to set ENSY_STORE_DIR."
            ) from error
    return name


def read(name: str, what: str, remedy: str) -> bytes:
    return mapped(name, what, remedy).tobytes()


def mapped(name: str, what: str, remedy: str) -> np.ndarray:
    """Its bytes, read from the disk as they are used. Writing to them leaves the file as it is."""
    with suppress(OSError):
        return np.memmap(file, mode="c") if (file := _file(name)).stat().st_size else np.zeros(0, np.uint8)
    days = settings.store_days()
    raise EnsyError(f"{what} not on the server, which keeps uploads for {days:g} days after use. {remedy}.")


def renew(name: str) -> bool:
    """Start its lifetime again, and say whether it is there."""
    with suppress(OSError):
        os.utime(_file(name))
        return True
    return False


def forget(name: str) -> None:
    with suppress(OSError):
        _file(name).unlink()


def expire() -> int:
    """Delete what has outlived its time, and return the bytes that are left."""
    oldest, left = time.time() - 86_400 * settings.store_days(), 0
    for file in _folder().glob("*"):
        with suppress(OSError):
            if (stat := file.stat()).st_mtime < oldest:
                file.unlink()
            else:
                left += stat.st_size
    return left


def _folder() -> Path:
    return settings.store_dir() / f"ensy-uploads-{FORMAT}"


def _file(name: str) -> Path:
    if not (parts := _NAME.fullmatch(name)):
        raise FileNotFoundError(name)
    return _folder() / "-".join(parts.groups())
