"""The task table: each module here holds one `Task` and gives it its name and summary."""

import ast
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ensy_core.sidecar.task import Task

_FOLDER = Path(__file__).parent
_TOPICS = {  # by what a task's module imports: the first that it matches
    "Word2Vec": r"training|_word2vec",
    "What a model may say next": r"generation|_prompted",
    "Words, axes and features": r"semantics|_words",
    "Projections and files": r"\w+",
}


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("[a-z]*.py"))


def summary(name: str) -> str:
    """The module's docstring, read without importing it so that `ensy --help` stays quick."""
    return ast.get_docstring(ast.parse((_FOLDER / f"{name}.py").read_bytes())) or ""


def topic(name: str) -> str:
    source = (_FOLDER / f"{name}.py").read_text("utf-8")
    return next(
        title for title, part in _TOPICS.items() if re.search(rf"^from \S+\.({part})\b", source, re.M)
    )


def load(name: str) -> "type[Task[Any]]":
    from ensy_core.sidecar.task import Task

    module = import_module(f"{__name__}.{name}")
    classes = (
        value for value in vars(module).values() if isinstance(value, type) and hasattr(value, "result")
    )
    return next(kind for kind in classes if issubclass(kind, Task) and kind.name() == name)
