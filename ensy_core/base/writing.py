"""The one way that ENSy writes a file: beside its place first, and into it only once it is whole."""

import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ensy_core.base.errors import EnsyError


def write_file(path: Path, chunks: Iterable[bytes]) -> Path:
    write_files({path: chunks})
    return path


def write_files(contents: Mapping[Path, Iterable[bytes]]) -> None:
    """None is replaced until all are whole. A file keeps its permissions, and a link to it stays a link."""
    targets = {path: Path(os.path.realpath(path)) for path in contents}
    drafts = {path: target.parent / f".{uuid.uuid4().hex}.part" for path, target in targets.items()}
    try:
        for path, draft in drafts.items():
            with draft.open("xb") as file:
                with suppress(OSError):  # there may be none yet, or a file system without modes
                    shutil.copymode(path, draft)
                file.writelines(contents[path])
                file.flush()
                os.fsync(file.fileno())  # some file systems report a full disk only here
        for path, draft in drafts.items():
            draft.replace(targets[path])
    except OSError as error:
        raise EnsyError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
