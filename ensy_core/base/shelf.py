"""The list of what each browser brought. The data itself is in the store."""

import hashlib
import hmac
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.writing import write_file

FORMAT = 1  # of the files: one item as JSON, in a folder for each owner
MOST_ITEMS = 500  # for one browser
_ID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Item:
    kind: str  # "vectors", "texts", "words", "text", "checkpoints", "bank", "table" or "run"
    title: str
    names: list[str] = field(default_factory=list)  # of its data in the store
    files: list[str] = field(default_factory=list)  # for each name, the file that held all of it, if one did
    columns: list[str] = field(default_factory=list)  # of vectors or texts
    layouts: list[str] = field(default_factory=list)
    query: dict[str, list[str]] = field(default_factory=dict)  # the address of a run
    shared: bool = False  # whoever knows the id may open it
    id: str = ""
    owner: str = ""
    prose: bool = False  # its rows are texts, and not words


def owner_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


def add(secret: str, item: Item) -> Item:
    """The same thing brought again is the same item. Its id cannot be guessed without the secret."""
    what = json.dumps([item.kind, item.title, item.names, item.query])
    id = hmac.new(secret.encode(errors="replace"), what.encode(), "sha256").hexdigest()[:32]
    if known := find(secret, id):
        return known
    _expire()
    if len(titles := [other.title for other in items(secret)]) >= MOST_ITEMS:
        raise EnsyError(f"You have {MOST_ITEMS} things on this server. Delete some under “Yours” first.")
    numbered = (f"{item.title} ({number})" for number in range(2, MOST_ITEMS + 2))
    title = next(title for title in (item.title, *numbered) if title not in titles)
    save(item := replace(item, id=id, owner=owner_of(secret), title=title))
    return item


def save(item: Item) -> None:
    try:
        _folder().mkdir(0o700, parents=True, exist_ok=True)
        _file(item).parent.mkdir(exist_ok=True)
        write_file(_file(item), [json.dumps(asdict(item)).encode()])
    except (OSError, EnsyError) as error:
        raise EnsyError(
            "The server could not save this. Ask its host to free space, or to set ENSY_STORE_DIR."
        ) from error


def items(secret: str) -> list[Item]:
    """This browser's, by title."""
    return sorted(_read(f"{owner_of(secret)}/*.json"), key=lambda item: item.title.casefold())


def find(secret: str, id: str) -> Item | None:
    """This browser's item, or one that its owner shares. Finding it starts its lifetime again."""
    if not _ID.fullmatch(id):
        return None
    own = next(_read(f"{owner_of(secret)}/{id}.json"), None)
    if item := own or next((other for other in _read(f"*/{id}.json") if other.shared), None):
        with suppress(OSError):
            os.utime(_file(item))
    return item


def remove(item: Item) -> list[str]:
    """Returns the names of its data that no other item needs."""
    _file(item).unlink(missing_ok=True)
    needed = {name for other in _read("*/*.json") for name in other.names}
    return [name for name in item.names if name not in needed]


def _read(pattern: str) -> Iterator[Item]:
    for file in _folder().glob(pattern):
        with suppress(OSError, ValueError, TypeError):  # just deleted, or damaged
            if not _expired(file):
                yield Item(**json.loads(file.read_bytes()))


def _expire() -> None:
    for file in _folder().glob("*/*.json"):
        with suppress(OSError):
            if _expired(file):
                file.unlink()
                file.parent.rmdir()  # if that was its last


def _expired(file: Path) -> bool:
    return file.stat().st_mtime < time.time() - 86_400 * settings.store_days()


def _folder() -> Path:
    return settings.store_dir() / f"ensy-shelves-{FORMAT}"


def _file(item: Item) -> Path:
    return _folder() / item.owner / f"{item.id}.json"
