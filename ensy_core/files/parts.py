"""A user's file as streams of bounded size, with gzip and zip taken off."""

import csv
import gzip
import hashlib
import io
import json
import lzma
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pydantic_core import from_json

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.trust import own_path
from ensy_core.files.limits import LONGEST_LINE, OWN_FILES, Limits, upload_limits

_SAMPLE_LINES = 60
_MOST_MEMBERS = 500
_ZIPPED_FORMATS = (".npz", ".xlsx", ".ods", ".pt", ".pth")
_DAMAGE = (OSError, EOFError, ValueError, OverflowError, RecursionError, NotImplementedError)
_LIBRARY_DAMAGE = (csv.Error, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Upload:
    """A file that came without a path. The name's ending hints at its format."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | Upload


@dataclass(frozen=True, eq=False)
class Part:
    """One file: on disk, uploaded, or inside an archive."""

    path: str  # as shown to the user: its name, or its place in the archive
    size: int  # bytes when unpacked; of a gzip file, at least this many
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    limits: Limits
    file: Path | None = None  # the file on disk that holds it

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    def check(self, **amounts: int) -> None:
        self.limits.check(self.name, **amounts)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes. What libraries raise on damaged content, inside the block, becomes a refusal."""
        self.check(size=self.size)
        with self.reading(), self.opener() as stream:
            yield stream

    @contextmanager
    def reading(self, *also: type[Exception]) -> Iterator[None]:
        damage: tuple[type[Exception], ...] = (*_DAMAGE, *_LIBRARY_DAMAGE, *also)
        try:
            yield
        except damage as error:
            cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:200].rstrip(".")
            raise EnsyError(f"{self.name} cannot be read: {cause}. Save or fetch it again.") from error

    @contextmanager
    def text(self, newline: str | None = None, errors: str = "backslashreplace") -> Iterator[IO[str]]:
        with self.open() as stream:
            yield io.TextIOWrapper(stream, self.encoding, errors, newline)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def random_access(self) -> Any:
        """For a library that seeks: the file's own path if it lies bare on disk, else its bytes."""
        import pyarrow as pa

        self.check(size=self.size)
        bare = self.file and (self.file.name, self.file.stat().st_size) == (self.path, self.size)
        return self.file if bare else pa.py_buffer(self.read())

    def json(self) -> Any:
        with self.text() as text:
            whole = text.read()
            self.check(numbers=4 * whole.count(","))  # each becomes an object, several times a float's size
            return from_json(whole)

    @cached_property
    def head(self) -> bytes:
        with self.reading(), self.opener() as stream:
            return stream.read(4096)

    @property
    def encoding(self) -> str:
        return json.detect_encoding(self.head)

    @property
    def opening(self) -> str:
        """The first characters that are not white space."""
        return self.head.decode(self.encoding, "ignore").lstrip()

    @cached_property
    def sample(self) -> list[str]:
        """The first lines that are not empty, with their ends."""
        kept, size = list[str](), 0
        with self.text() as text:
            for line in islice(lines_of(text), 100 * _SAMPLE_LINES):
                kept += [line] * (line != "\n")
                if len(kept) == _SAMPLE_LINES or (size := size + len(line)) > 2 * LONGEST_LINE:
                    break
        return kept


class _Bounded(io.RawIOBase):
    """Counts what a gzip file really gives, as its stated size may be wrong."""

    def __init__(self, stream: gzip.GzipFile, part: Part) -> None:
        self._stream, self._part = stream, part

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._part.check(size=self._stream.tell())
        return count


def lines_of(text: IO[str]) -> Iterator[str]:
    """The lines, with endless ones cut into pieces."""
    return iter(partial(text.readline, LONGEST_LINE), "")


def on_disk(path: Path) -> Part:
    try:
        if path.is_file():
            return Part(path.name, path.stat().st_size, lambda: path.open("rb"), OWN_FILES, path)
    except OSError as error:
        raise EnsyError(f"Cannot open {path}: {error.strerror}.") from error
    raise EnsyError(
        f"{path} is a folder. Name a file in it." if path.is_dir() else f"There is no file {path}."
    )


def file_digest(file: Path) -> bytes:
    """SHA-256. It is remembered once the file has been still for longer than any file system's clock tick."""
    found = file.stat()
    state = found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
    settled = time.time() - max(found.st_mtime, found.st_ctime) > 3
    return (_remembered_digest if settled else _digest)(file.resolve(), state)


def _digest(file: Path, state: tuple[int, ...]) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


_remembered_digest = lru_cache(256)(_digest)


def in_memory(name: str, data: bytes, limits: Limits) -> Part:
    return Part(name, len(data), partial(io.BytesIO, data), limits)


def unpack(source: Source) -> list[Part]:
    """The file itself, or the files in it."""
    if isinstance(source, Upload):
        part = in_memory(source.name, source.data, upload_limits())
    else:
        part = on_disk(own_path(source))
    if part.head.startswith(b"PK\3\4") and part.suffix not in _ZIPPED_FORMATS:
        return [_gunzipped(inner) if inner.suffix == ".gz" else inner for inner in members(part)]
    return [_gunzipped(part) if part.head.startswith(b"\x1f\x8b") else part]


def members(archive: Part) -> list[Part]:
    """The files of a zip archive, without the hidden ones that macOS adds."""

    @contextmanager
    def open_member(info: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        if info.flag_bits & 1:
            raise EnsyError(f"{archive.name} has a password. Unpack it first.")
        with archive.opener() as stream, zipfile.ZipFile(stream).open(info) as member:
            yield member

    with archive.open() as stream:
        infos = zipfile.ZipFile(stream).infolist()
    if len(infos) > _MOST_MEMBERS:
        raise EnsyError(f"{archive.name} holds over {_MOST_MEMBERS} files. Zip only the ones to be read.")
    found = [
        replace(
            archive,
            path=info.filename.replace("\\", "/"),
            size=info.file_size,
            opener=partial(open_member, info),
        )
        for info in infos
    ]
    if not (files := [p for p in found if not p.path.endswith("/") and not p.name.startswith(".")]):
        raise EnsyError(f"{archive.name} holds no files.")
    return files


def _gunzipped(packed: Part) -> Part:
    @contextmanager
    def open_unpacked() -> Iterator[IO[bytes]]:
        with packed.opener() as stream, gzip.GzipFile(fileobj=stream) as unpacked:
            yield io.BufferedReader(_Bounded(unpacked, packed), 1 << 16)

    with packed.open() as stream:
        stream.seek(max(packed.size - 4, 0))
        size = int.from_bytes(
            stream.read(4), "little"
        )  # the size modulo 2^32; noise if the file is cut short
    packed.limits.check(f"{packed.name} is cut short, or it", size=size)
    path = packed.path[:-3] if packed.suffix == ".gz" else packed.path
    return replace(packed, path=path, size=size, opener=open_unpacked)


def only_part(source: Source) -> Part:
    part, *others = parts = unpack(source)
    if others:
        raise EnsyError(f"The archive holds several files, {listed([p.path for p in parts])}. Give just one.")
    return part


def text_of(part: Part) -> str:
    """All of a text file. Unlike a vocabulary's tokens, prose with bytes that are not text is refused."""
    with part.text(errors="strict") as text:
        try:
            return text.read()
        except UnicodeError as error:
            raise EnsyError(
                f"{part.name} is not UTF-8 or UTF-16 text. Save it as UTF-8 (in Excel, “CSV UTF-8”)."
            ) from error


def read_text(source: Source) -> str:
    """A text file in UTF-8 or UTF-16, plain or compressed, with `\\n` for every line end."""
    return text_of(only_part(source))
