"""Some of a space's rows, chosen by their columns, their text or their place, and what sets them apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table, table_of
from ensy_core.spaces.classes import Classes, classes_of
from ensy_core.spaces.columns import as_number, is_number
from ensy_core.spaces.lookup import per_space
from ensy_core.spaces.row_table import RowTable, as_strings
from ensy_core.spaces.space import Space
from ensy_core.spaces.topics import telling_words

_TESTS = {"<=": pc.less_equal, ">=": pc.greater_equal, "<": pc.less, ">": pc.greater}
_CONDITION = r"\s*(<=|>=|!=|=|<|>|~)\s*(.*)"
_WORDS, _VALUES = 8, 4
_SURE = 3.5  # standard errors; among hundreds of values, fewer would often be chance


@dataclass(frozen=True)
class Standout:
    column: str
    value: str
    inside: float  # its share of the selected rows
    outside: float  # and of the others


@dataclass(frozen=True)
class Selection(Result):
    rows: Ints  # ascending, or the nearest first
    among: int
    cosines: Floats | None  # to the query, of a search by meaning
    words: list[str]
    values: list[Standout]

    def sentences(self) -> list[str]:
        return [
            f"{len(self.rows):,} of {self.among:,} rows.",
            *[f"Their own words: {', '.join(self.words)}."] * bool(self.words),
            *(
                f"{v.column} is “{v.value}” in {v.inside:.0%} of them, and {v.outside:.0%} of the rest."
                for v in self.values
            ),
        ]

    def table(self) -> Table:
        return table_of(self._own_columns())

    def with_rows(self, table: RowTable) -> Table:
        chosen = table.take(self.rows)
        own = self._own_columns() | {"label": chosen.labels}
        return table_of(
            own
            | {
                f"{name} (metadata)" if name in own else name: cells.to_pylist()
                for name, cells in chosen.typed().items()
            }
        )

    def _own_columns(self) -> dict[str, list[Any]]:
        return {"row": self.rows.tolist()} | (
            {} if self.cosines is None else {"cosine": self.cosines.tolist()}
        )


def described(space: Space, rows: Ints, cosines: Floats | None = None) -> Selection:
    some = 0 < len(rows) < len(space)
    words = telling_words(space, np.sort(rows), _WORDS) if some else []
    return Selection(
        rows.astype(np.int32), len(space), cosines, words, _standouts(space, rows) if some else []
    )


def containing(space: Space, text: str) -> np.ndarray:
    """Whether each label holds this text, in any case."""
    spelt = "".join(f"\\x{{{ord(character):x}}}" for character in pc.utf8_lower(text).as_py())
    return _mask(pc.match_substring_regex(_lower_labels(space), spelt))  # thrice as fast as match_substring


def meeting(space: Space, conditions: Sequence[str]) -> np.ndarray:
    """Such as `stars >= 4` or `note ~ refund`. Several `=` on one column allow any of them."""
    groups: defaultdict[object, np.ndarray] = defaultdict(lambda: np.zeros(len(space), bool))
    names = sorted(space.row_table.names, key=len, reverse=True)
    for condition in conditions:
        found = (re.fullmatch(rf"\s*({re.escape(name)}){_CONDITION}", condition, re.S) for name in names)
        if not (parts := next(filter(None, found), None)):
            raise EnsyError(
                f"“{condition[:60]}” is no condition. Write a column, one of = != < <= > >= ~, and a value. "
                f"The columns are: {listed(space.row_table.names) or 'none'}."
            )
        name, test, value = parts.groups()
        groups[name if test == "=" else parts] |= _test(space, name, test, value.strip())
    return np.logical_and.reduce([np.ones(len(space), bool), *groups.values()])


def _test(space: Space, name: str, test: str, value: str) -> np.ndarray:
    classes = _classes(space)[name]
    if test in ("=", "!=") and value in classes.values:  # as the legend names it, which may be a range
        return (classes.codes == classes.values.index(value)) != (test == "!=")
    cells = pc.dictionary_encode(space.row_table.column(name).chunk(0), null_encoding="encode")
    texts = as_strings(cells.dictionary)
    if test == "~":
        passes = _mask(pc.match_substring(texts, value, ignore_case=True))
    elif is_number(value):
        numbers = pa.array(
            [as_number(c, ",") if is_number(c) else None for c in texts.to_pylist()], pa.float64()
        )
        passes = _mask(_TESTS.get(test, pc.equal)(numbers, as_number(value, ",")))
    else:  # ISO dates sort as text
        passes = _mask(_TESTS.get(test, pc.equal)(pc.utf8_lower(texts), value.lower())) & _mask(
            pc.not_equal(texts, "")
        )
    return passes[cells.indices.to_numpy()] != (test == "!=")


def _mask(found: pa.Array) -> np.ndarray:
    return np.asarray(found.fill_null(False))


_lower_labels = per_space(lambda space: pc.utf8_lower(space.row_table.arrow[0]))


@per_space
def _classes(space: Space) -> dict[str, Classes]:
    return {name: classes_of(name, cells) for name, cells in space.row_table.typed().items()}


def _standouts(space: Space, rows: Ints) -> list[Standout]:
    """For each column, the value whose share here is furthest above its share elsewhere, if beyond chance."""
    found, rest = [], len(space) - len(rows)
    for name, classes in _classes(space).items():
        every = np.bincount(classes.codes)
        here = np.bincount(classes.codes[rows], minlength=len(every))
        inside, outside, share = here / len(rows), (every - here) / rest, every / len(space)
        sure = inside - outside > _SURE * np.sqrt(share * (1 - share) * (1 / len(rows) + 1 / rest))
        if (lead := np.where(sure & (here > 2), inside - outside, 0)).max() > 0.05:
            best = int(lead.argmax())
            found.append(Standout(name, classes.values[best], float(inside[best]), float(outside[best])))
    return sorted(found, key=lambda value: value.outside - value.inside)[:_VALUES]
