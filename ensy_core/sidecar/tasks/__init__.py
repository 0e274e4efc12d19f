"""The task table: each module here holds one `Task` and gives it its name and summary."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ensy_core.sidecar.task import Task

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("[a-z]*.py"))


def summary(name: str) -> str:
    """The module's docstring, read without importing it so that `ensy --help` stays quick."""
    return ast.get_docstring(ast.parse((_FOLDER / f"{name}.py").read_bytes())) or ""


def load(name: str) -> "type[Task[Any]]":
    from ensy_core.sidecar.task import Task

    module = import_module(f"{__name__}.{name}")
    classes = (
        value for value in vars(module).values() if isinstance(value, type) and hasattr(value, "result")
    )
    return next(kind for kind in classes if issubclass(kind, Task) and kind.name() == name)
