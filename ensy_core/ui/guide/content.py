"""The Guide's texts, read from the files beside this one."""

import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel


class Step(BaseModel, extra="forbid"):
    title: str
    text: str
    question: str
    answer: str
    page: str
    query: dict[str, str]

    def link(self, **more: str) -> str:
        """Relative, so that it holds under any path prefix."""
        return f"./{self.page}?{urlencode(self.query | more)}".rstrip("?")


class Lesson(BaseModel, extra="forbid"):
    title: str
    about: str
    further: str
    steps: tuple[Step, Step, Step, Step]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


LESSONS = {name: Lesson(**fields) for name, fields in _read("lessons.toml").items()}
REFERENCE: dict[str, dict[str, str]] = _read("reference.toml")
