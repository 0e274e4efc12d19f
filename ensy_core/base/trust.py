"""Whether the code runs for the machine's owner (Python, CLI) or for a visitor (page, HTTP)."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ensy_core.base.errors import EnsyError

for_visitor: ContextVar[bool] = ContextVar("for_visitor", default=False)


def local_path(name: str | Path) -> Path | None:
    """The only way from a request's text to a path. None for visitors, who may not see the server's files."""
    return None if for_visitor.get() else Path(name).expanduser()


def own_path(name: str | Path) -> Path:
    if (path := local_path(name)) is None:
        raise EnsyError("Files on the server can be named only from Python or the command line.")
    return path


@contextmanager
def as_owner() -> Iterator[None]:
    """For reading a path that ENSy chose itself."""
    before = for_visitor.set(False)
    try:
        yield
    finally:
        for_visitor.reset(before)
