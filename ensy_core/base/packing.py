"""Dataclasses with arrays as bytes: a safetensors file whose metadata holds the rest as JSON.

The cache, the shipped results, the sidecar's replies and the browser all use this one form.
"""

import dataclasses
import hashlib
import json
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, create_model
from safetensors.numpy import load, save

from ensy_core.base.arrays import STORED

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


def unpack[T](data: bytes, kind: type[T]) -> T:
    return _rebuilt(data, load(data), kind)


def unpack_mapped[T](data: np.ndarray, kind: type[T]) -> T:
    """From a file's bytes as `np.memmap` gives them. Its arrays are not copied."""
    header = _header(data)
    body, arrays = np.asarray(data[8 + _header_size(data) :]), {}
    for name, entry in header.items():
        if name != "__metadata__":
            arrays[name] = (
                body[slice(*entry["data_offsets"])].view(STORED[entry["dtype"]]).reshape(entry["shape"])
            )
    return _rebuilt(data, arrays, kind)


def _rebuilt[T](data: Any, arrays: dict[str, Any], kind: type[T]) -> T:
    tree = json.loads(
        tree_of(data), object_hook=lambda node: arrays[node[_ARRAY]] if _ARRAY in node else node
    )
    return _box(kind)(value=tree).value  # type: ignore[arg-type]


def tree_of(data: bytes | np.ndarray) -> str:
    """All but the arrays, as JSON."""
    return _header(data)["__metadata__"]["tree"]


def _header(data: Any) -> dict[str, Any]:
    return json.loads(bytes(data[8 : 8 + _header_size(data)]))


def _header_size(data: Any) -> int:
    return int.from_bytes(bytes(data[:8]), "little")


def digest(value: Any) -> str:
    """SHA-256 over every byte of the value."""
    return hashlib.sha256(pack(value)).hexdigest()


@cache
def _box(kind: type) -> Any:
    return create_model("Box", __config__=ConfigDict(arbitrary_types_allowed=True), value=(kind, ...))
