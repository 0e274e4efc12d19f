"""Dataclasses with arrays as bytes: a safetensors file whose metadata holds the rest as JSON.

The cache, the shipped results, the sidecar's replies and the browser all use this one form.
"""

import dataclasses
import hashlib
import json
from functools import cache
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, create_model
from safetensors.numpy import load, save

T = TypeVar("T")
_ARRAY = "\0array"


def plain(value: Any) -> Any:
    """The `default=` of `json.dumps` for dataclasses, requests and NumPy values."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def pack(value: Any) -> bytes:
    arrays: dict[str, Any] = {}

    def set_aside(item: Any) -> Any:
        if not isinstance(item, np.ndarray):
            return plain(item)
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(item)
        return {_ARRAY: name}

    tree = json.dumps(value, default=set_aside, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    return save(arrays, metadata={"tree": tree})


def unpack(data: bytes, kind: type[T]) -> T:
    arrays = load(data)
    tree = json.loads(
        tree_of(data), object_hook=lambda node: arrays[node[_ARRAY]] if _ARRAY in node else node
    )
    return _box(kind)(value=tree).value  # type: ignore[arg-type]


def tree_of(data: bytes) -> str:
    """All but the arrays, as JSON."""
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]["tree"]


def digest(value: Any) -> str:
    """SHA-256 over every byte of the value."""
    return hashlib.sha256(pack(value)).hexdigest()


@cache
def _box(kind: type) -> Any:
    return create_model("Box", __config__=ConfigDict(arbitrary_types_allowed=True), value=(kind, ...))
