"""Banks of named axes, and the JSON file that holds one."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.settings import DATA

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
MOST_ANCHORS = 20  # at one end of an axis made from two lists


class Axis(BaseModel):
    """A direction from `low` to `high`. In each pair the first word stands for `high`."""

    model_config = ConfigDict(frozen=True)

    name: Text
    high: Text
    low: Text
    pairs: tuple[tuple[Text, Text], ...] = Field(min_length=1, max_length=MOST_ANCHORS**2, fail_fast=True)

    @model_validator(mode="before")
    @classmethod
    def _named_by_first_pair(cls, given: Any) -> Any:
        match given:
            case {"pairs": [[str(high), str(low)], *_]}:
                return {"name": f"{low.strip()}–{high.strip()}", "high": high, "low": low, **given}
        return given


class Bank(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    about: str = Field(default="", max_length=2000)
    axes: tuple[Axis, ...] = Field(min_length=1, max_length=500, fail_fast=True)

    @field_validator("axes")
    @classmethod
    def _distinct(cls, axes: tuple[Axis, ...]) -> tuple[Axis, ...]:
        if twice := [name for name, count in Counter(axis.name for axis in axes).items() if count > 1]:
            raise ValueError(f"two axes are named {listed(twice)}")
        return axes

    def with_axes(self, axes: Sequence[Axis]) -> Bank:
        """These axes first, in place of any that have their names."""
        added = {axis.name: axis for axis in axes}
        others = (axis for axis in self.axes if axis.name not in added)
        return _checked({"about": self.about, "axes": [*added.values(), *others]})

    def content(self) -> bytes:
        """The bytes of its file: one axis a line, for editing."""
        axes = ",\n".join(f"  {json.dumps(axis.model_dump(), ensure_ascii=False)}" for axis in self.axes)
        return f'{{"version": 1, "about": {json.dumps(self.about)}, "axes": [\n{axes}\n]}}\n'.encode()


@cache
def built_in_bank() -> Bank:
    return parse_bank((DATA / "axes.json").read_bytes())


def parse_bank(content: str | bytes) -> Bank:
    try:
        tree = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise EnsyError(f"The axis bank is not valid JSON: {error}.") from error
    return _checked({"axes": tree} if isinstance(tree, list) else tree)


def axis_between(high: Sequence[str], low: Sequence[str]) -> Axis:
    """An axis from two lists of anchors. Lists of one length are paired in order; others, each with each."""
    if not (0 < len(high) <= MOST_ANCHORS and 0 < len(low) <= MOST_ANCHORS):
        raise EnsyError(f"An axis needs 1 to {MOST_ANCHORS} anchor words at each end.")
    pairs = zip(high, low, strict=True) if len(high) == len(low) else product(high, low)
    return _checked({"axes": [{"pairs": list(pairs)}]}).axes[0]


def _checked(tree: Any) -> Bank:
    try:
        return Bank.model_validate(tree)
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        raise EnsyError(
            f"The axis bank has a fault at “{place or 'the top'}”: {fault['msg']}. Its form is "
            '{"version": 1, "axes": [{"name": "size", "pairs": [["large", "small"], ["big", "tiny"]]}]}.'
        ) from error
