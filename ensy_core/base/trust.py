"""Whether the code runs for the machine's owner (Python, CLI) or for a visitor (page, HTTP)."""

from contextvars import ContextVar
from pathlib import Path

from ensy_core.base.errors import EnsyError

for_visitor: ContextVar[bool] = ContextVar("for_visitor", default=False)


def own_path(path: str | Path) -> Path:
    """The only way from a request's text to a path: visitors may not read the server's files."""
    if for_visitor.get():
        raise EnsyError("Files on the server can be named only from Python or the command line.")
    return Path(path).expanduser()
