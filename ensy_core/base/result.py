"""What every result offers in a notebook: a DataFrame, and a repr of a line or two."""

import dataclasses
from collections.abc import Sized
from numbers import Number
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Self

from ensy_core.base.spreadsheet import Table

if TYPE_CHECKING:
    import pandas

_LONGEST_REPR = 200


class Result:
    def __init_subclass__(cls) -> None:
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]  # else `dataclass` would write its own

    def __repr__(self) -> str:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        values = {field.name: getattr(self, field.name) for field in fields}
        plain_first = sorted(values, key=lambda name: not isinstance(values[name], str | Number))
        parts = ", ".join(filter(None, (_described(name, values[name]) for name in plain_first)))
        return f"<{type(self).__name__}: {shorten(parts, _LONGEST_REPR, placeholder=' …')}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_source"}

    def table(self) -> Table:
        """Its main numbers, for the terminal and for CSV."""
        raise NotImplementedError

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self.table())

    @property
    def source(self) -> Any:
        """What it was made from, such as a space, which its figure needs. It is never stored."""
        return getattr(self, "_source", None)

    def made_from(self, source: Any) -> Self:
        object.__setattr__(self, "_source", source)
        return self


class ResultList[T](Result, list[T]):
    def __repr__(self) -> str:
        first = shorten(", ".join(map(self._brief, self[:20])), _LONGEST_REPR, placeholder=" …")
        return f"<{len(self):,} {type(self).__name__}: {first}>"

    def __str__(self) -> str:
        return str(list(self))

    def _brief(self, item: T) -> str:
        return repr(item)


def _described(name: str, value: Any) -> str:
    if isinstance(value, str):
        return f"{name}={value[:30] + '…' * (len(value) > 30)!r}"
    if isinstance(value, Number):
        return f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
    return f"{name}{list(getattr(value, 'shape', [len(value)]))}" if isinstance(value, Sized) else ""
