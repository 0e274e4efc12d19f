"""Steering in the address. A direction is an axis's name, the same after a minus, or a `Steering` as JSON."""

import base64
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ensy_core.base.errors import EnsyError
from ensy_core.base.segmenter import COMMAS
from ensy_core.generation.steering import MOST_DIRECTIONS, Steering
from ensy_core.semantics.bank import built_in_bank
from ensy_core.ui.address.view import TextList

STRENGTHS = (-0.8, 0.8, 0.1)  # the slider's lowest, highest and step
STOPS = tuple(tenths / 10 for tenths in range(-8, 9))


class Directions(TextList):
    def read(self, texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(filter(direction_of, dict.fromkeys(texts)))[: MOST_DIRECTIONS - 1]  # one more is typed

    def say(self, value: Any) -> str:
        return super().say([title_of(entry) for entry in value])


@cache
def axis_ends() -> dict[str, Steering]:
    ends = {}
    for axis in built_in_bank().axes:
        high, low = (tuple(dict.fromkeys(words)) for words in zip(*axis.pairs, strict=True))
        ends[axis.name] = Steering(toward=high, away=low, name=f"{axis.high}, not {axis.low}")
        ends[f"-{axis.name}"] = Steering(toward=low, away=high, name=f"{axis.low}, not {axis.high}")
    return ends


def direction_of(entry: str) -> Steering | None:
    """None for one that was cut short or mistyped. A vector may be signed bytes in base 64."""
    if entry in axis_ends():
        return axis_ends()[entry]
    with suppress(ValueError, TypeError, RecursionError, EnsyError):
        fields = {**json.loads(entry)}
        if isinstance(fields.get("vector"), str):
            fields["vector"] = np.frombuffer(base64.urlsafe_b64decode(fields["vector"]), np.int8)
        return Steering(**fields)
    return None


def title_of(entry: str) -> str:
    return direction.title if (direction := direction_of(entry)) else entry


def suits_any_model(entry: str) -> bool:
    direction = direction_of(entry)
    return bool(direction and not direction.vector and direction.feature is None)


def typed_texts(text: str) -> tuple[str, ...]:
    """One a line; or on a single line, parted by commas."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) == 1:
        lines = lines[0].translate(dict.fromkeys(map(ord, COMMAS), ",")).split(",")
    return tuple(filter(None, map(str.strip, lines)))
