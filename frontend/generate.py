"""Write src/python.ts: what the scenes share with Python. Run it after changing a constant or a type."""

import json
from collections import Counter
from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
from pydantic import BaseModel

from ensy_core.base.arrays import Floats, Ints
from ensy_core.generation import bands, forecast, sphere, swarm, text_tree
from ensy_core.geometry import sphere_surface
from ensy_core.layers import attention
from ensy_core.semantics.views import Analogy, Pair, Wander
from ensy_core.tasks.projections.project import TABLE_K
from ensy_core.ui import payloads
from ensy_core.ui.generation.steering import STRENGTHS
from ensy_core.ui.generation.views import SLIDERS, SphereView
from ensy_core.ui.manifold import selecting

TARGET = Path(__file__).with_name("src") / "python.ts"
CONSTANTS = {
    "ENDED": bands.ENDED,
    "EXAGGERATION": SphereView().exaggeration,
    "EXAGGERATIONS": sphere.EXAGGERATIONS,
    "DEEPEST": text_tree.DEEPEST,
    "MOST_GROWN": text_tree.MOST_GROWN,
    "MERIDIANS": sphere_surface.MERIDIANS,
    "MOST_ROWS": swarm.MOST_ROWS,
    "RUNG_UNIT": forecast.RUNG_UNIT,
    "OTHER": bands.OTHER,
    "PAGE": selecting.PAGE,
    "RINGS": sphere_surface.RINGS,
    "SELECTING": selecting.SELECTING,
    "SLIDERS": SLIDERS,
    "SKETCH": attention.SKETCH,
    "STRENGTH": SphereView().strength,
    "STRENGTHS": STRENGTHS,
    "WEIGHT_UNIT": attention.UNIT,
    "TABLE_K": TABLE_K,
}
HEAD = """// Written by generate.py from ensy_core, where the comments are. Do not edit.
export type Floats = Float32Array;
export type Ints = Int8Array | Uint8Array | Uint16Array | Int32Array | Uint32Array;
"""
PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}
ARRAYS = {Floats: "Floats", Ints: "Ints", np.ndarray: "Ints"}


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and (
        is_dataclass(kind) or is_typeddict(kind) or issubclass(kind, BaseModel)
    )


def members(record: Any) -> dict[str, Any]:
    if issubclass(record, BaseModel):
        return {name: field.annotation for name, field in record.model_fields.items()}
    return get_type_hints(record)


def parents(record: Any) -> list[Any]:
    bases = vars(record).get("__orig_bases__", record.__bases__)
    return [base for base in bases if base is not BaseModel and is_record(get_origin(base) or base)]


def gather(kind: Any, found: dict[type, None]) -> dict[type, None]:
    """Every record that this type is made of."""
    if is_record(kind) and kind not in found:
        found[kind] = None
        parts = [*parents(kind), *members(kind).values()]
    else:
        parts = [get_origin(kind), *get_args(kind)] if get_origin(kind) and kind not in ARRAYS else []
    for part in parts:
        gather(part, found)
    return found


def written(kind: Any, names: dict[Any, str]) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in names or isinstance(kind, TypeVar):
        return names.get(kind) or kind.__name__
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    parts = [written(argument, names) for argument in arguments if argument is not ...]
    if origin in (Union, UnionType):
        return " | ".join(parts)
    if origin is list or ... in arguments:
        return f"({parts[0]})[]" if " | " in parts[0] else f"{parts[0]}[]"
    if origin is tuple:
        return f"[{', '.join(parts)}]"
    return f"{'Record' if origin is dict else names[origin]}<{', '.join(parts)}>"


def interface(record: Any, names: dict[Any, str]) -> str:
    bases = parents(record)
    inherited = {name for base in bases for name in members(get_origin(base) or base)}
    variables = "".join(f"<{each.__name__}>" for each in getattr(record, "__parameters__", ()))
    extends = f" extends {', '.join(written(base, names) for base in bases)}" * bool(bases)
    own = {name: kind for name, kind in members(record).items() if name not in inherited}
    lines = "".join(f"  {name}: {written(kind, names)};\n" for name, kind in own.items())
    return f"\nexport interface {names[record]}{variables}{extends} {{\n{lines}}}\n"


def typescript() -> str:
    records: dict[type, None] = {}
    for root in [*filter(is_typeddict, vars(payloads).values()), Wander, Pair, Analogy]:
        gather(root, records)
    uses = Counter(record.__name__ for record in records)
    names: dict[Any, str] = PLAIN | ARRAYS
    for record in records:  # namesakes get their folder's name in front
        names[record] = (
            record.__module__.split(".")[1].title() * (uses[record.__name__] > 1) + record.__name__
        )
    constants = "".join(f"export const {name} = {json.dumps(value)};\n" for name, value in CONSTANTS.items())
    return f"{HEAD}\n{constants}{''.join(interface(record, names) for record in records)}"


if __name__ == "__main__":
    TARGET.write_text(typescript())
