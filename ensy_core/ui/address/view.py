"""A page's view, and the kinds of field that it is made of. Each field is one parameter of the address."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from textwrap import shorten
from typing import Any, ClassVar, Self

from ensy_core.models.menu import short_name, title_of

Query = dict[str, list[str]]
Carried = dict[str, dict[str, str]]  # by page, values for its address
MOST_MODELS = 8


class Parameter[T]:
    """`default` may be a function of the view. A field `in_scene` is set by the picture's own controls."""

    def __init__(self, title: str, default: T | Callable[[Any], T], *, in_scene: bool = False) -> None:
        self.title, self._default, self.in_scene = title, default, in_scene

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.removesuffix("_")

    def __get__(self, view: View, owner: type) -> T:
        return view[self.name]

    def default(self, view: View) -> T:
        return self._default(view) if callable(self._default) else self._default

    def read(self, texts: Sequence[str]) -> Any:
        """Raises ValueError for what means nothing here. The field then has its default."""
        return texts[-1]

    def write(self, value: Any) -> list[str]:
        return [str(value)]

    def say(self, value: Any) -> str:
        return f"“{shorten(str(value), 36, placeholder='…')}”" if value else "empty"


class Text(Parameter[str]):
    def __init__(self, title: str, default: str | Callable[[Any], str] = "", most: int | None = None) -> None:
        super().__init__(title, default)
        self.most = most

    def read(self, texts: Sequence[str]) -> str:
        return texts[-1][: self.most]


class InScene(Parameter[str]):
    """Text that the scene reads and writes, such as its camera."""

    def __init__(self) -> None:
        super().__init__("", "", in_scene=True)


class TextList(Parameter[tuple[str, ...]]):
    def read(self, texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(filter(None, texts))

    def write(self, value: Any) -> list[str]:
        return list(value) or [""]

    def say(self, value: Any) -> str:
        return super().say(", ".join(value))


class ModelChoice(Parameter[str]):
    """A short name, a hub id, or something that the visitor brought."""

    def read(self, texts: Sequence[str]) -> str:
        if not (name := short_name(texts[-1])):
            raise ValueError(name)
        return name

    def say(self, value: Any) -> str:
        return title_of(value) if ":" not in value else "the earlier one"


class ModelChoices(TextList):
    def read(self, texts: Sequence[str]) -> tuple[str, ...]:
        return super().read([*dict.fromkeys(map(short_name, texts))])[:MOST_MODELS]


class Switch(Parameter[bool]):
    def read(self, texts: Sequence[str]) -> bool:
        return bool(("false", "true").index(texts[-1].lower()))

    def write(self, value: Any) -> list[str]:
        return [str(value).lower()]

    def say(self, value: Any) -> str:
        return "on" if value else "off"


class Choice(Parameter[str]):
    """One of `titles`' keys, the first by default, or what matches `also`. A link may give the title."""

    def __init__(
        self,
        title: str,
        titles: Mapping[str, str],
        *,
        also: str = "(?!)",
        default: Callable[[Any], str] | None = None,
    ) -> None:
        super().__init__(title, default or next(iter(titles)))
        self.titles, self._also = titles, re.compile(also)

    def read(self, texts: Sequence[str]) -> str:
        if self._also.fullmatch(text := texts[-1]):
            return text
        for key, title in self.titles.items():
            if text.casefold() in (key, title.casefold()):
                return key
        raise ValueError(text)

    def say(self, value: Any) -> str:
        return self.titles.get(value, "the earlier one")


class Number[T](Parameter[T]):
    """Held to its range. Bounds that are ints ask for a whole number, and a scene's slider has only stops."""

    def __init__(
        self, title: str, default: T, low: float, high: float, step: float = 1, *, in_scene: bool = False
    ) -> None:
        super().__init__(title, default, in_scene=in_scene)
        self.low, self.high, self.step = low, high, step

    def read(self, texts: Sequence[str]) -> float:
        if not math.isfinite(value := float(texts[-1])):
            raise ValueError(value)
        value = max(self.low, min(value, self.high))
        if isinstance(self.low, int):
            return round(value)
        return round(round(value / self.step) * self.step, 6) if self.in_scene else value

    def write(self, value: Any) -> list[str]:
        return [str(value).removesuffix(".0")]

    def say(self, value: Any) -> str:
        return "its default" if value is None else self.write(value)[0]


# Every page has these. They say how its view is staged, and change no number.
STAGING: dict[str, Parameter[Any]] = {
    "present": Choice("", {"": "", "true": "true", "framed": "framed"}),  # framed is inside another page
    "talk": Text(""),
    "slide": Number("", 0, 0, 999),
}


class View:
    """All that decides what a page shows. A subclass lists its fields; `more` adds some by name."""

    fields: ClassVar[dict[str, Parameter[Any]]] = STAGING
    page: ClassVar[str]  # its file in pages/

    def __init_subclass__(cls, more: Mapping[str, Parameter[Any]] | None = None) -> None:
        own = {field.name: field for field in vars(cls).values() if isinstance(field, Parameter)}
        cls.fields = cls.fields | own | dict(more or {})

    def __init__(self, query: Mapping[str, Sequence[str]] | None = None) -> None:
        self._given: dict[str, Any] = {}
        for name, field in self.fields.items():
            with suppress(ValueError):
                if (texts := (query or {}).get(name)) and (value := field.read(texts)) != self[name]:
                    self._given[name] = value

    def __getitem__(self, name: str) -> Any:
        return self._given[name] if name in self._given else self.fields[name].default(self)

    def query(self) -> Query:
        """The address. It leaves out what is as usual."""
        return self._written(self._given)

    def scene_values(self) -> dict[str, str]:
        """What a scene needs to open this view away from the address, as in an exported page."""
        return {name: texts[0] for name, texts in self.query().items() if self.fields[name].in_scene}

    def changed(self, **values: Any) -> Self:
        """With these values, and with what follows from them. None stands for the default."""
        plain = type(self)(self._written(self._given | values))
        effects = plain.consequences(self, set(plain.differences(self)) & set(values))
        return type(self)(self._written(self._given | effects | values))

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        """New values for other fields, now that the visitor has changed these."""
        return {}

    def carried(self) -> Carried:
        """What goes along when a scene opens one of its words on another page."""
        return {}

    def differences(self, other: Self) -> list[str]:
        return [name for name in self.fields if self[name] != other[name]]

    def _written(self, values: Mapping[str, Any]) -> Query:
        return {name: self.fields[name].write(value) for name, value in values.items() if value is not None}
