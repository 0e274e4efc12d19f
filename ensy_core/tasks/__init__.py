"""The task table. Each folder is a topic, and each module in it holds one `Task` and gives it its name."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

_MODULES = {path.stem: path for path in Path(__file__).parent.glob("*/[a-z]*.py")}


def names() -> list[str]:
    return sorted(_MODULES)


def summary(name: str) -> str:
    return _docstring(_MODULES[name])


def topic(name: str) -> str:
    return _docstring(_MODULES[name].with_name("__init__.py")).rstrip(".")


def load(name: str) -> Any:
    """The task's request class."""
    module = import_module(f"{__name__}.{_MODULES[name].parent.name}.{name}")
    own = (value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__)
    return next(kind for kind in own if hasattr(kind, "result"))


def _docstring(module: Path) -> str:
    """Read without importing it, so that `ensy --help` stays quick."""
    return ast.get_docstring(ast.parse(module.read_bytes())) or ""
