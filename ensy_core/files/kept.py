"""Spaces and texts that a visitor handed in, as the store holds them."""

import json
from dataclasses import dataclass
from typing import Any

from ensy_core.base import store
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import pack, tree_of, unpack_mapped
from ensy_core.spaces.embedding import Texts
from ensy_core.spaces.row_table import row_table
from ensy_core.spaces.space import Origin, Space

KEPT, KEPT_TEXTS = "space:", "texts:"
_VERSION = 2  # the first had no number, and held only spaces, with their labels and columns as JSON


@dataclass(frozen=True)
class _Stored:
    version: int
    space: Space | None = None
    texts: Texts | None = None


@dataclass(frozen=True)
class _FirstVersion:
    labels: list[str]
    vectors: Floats
    origin: Origin
    token_ids: Ints | None
    columns: dict[str, list[str]]
    notes: list[str]
    layouts: dict[str, Floats]


def keep(space: Space) -> str:
    """Store a visitor's space and return its name."""
    return store.keep(KEPT, pack(_Stored(_VERSION, space=space)))


def keep_texts(texts: Texts) -> str:
    return store.keep(KEPT_TEXTS, pack(_Stored(_VERSION, texts=texts)))


def open_kept(name: str) -> Any:
    """The space or the texts. Their arrays are read from the disk as they are needed."""
    data = store.mapped(
        name, "These texts are" if name.startswith(KEPT_TEXTS) else "These vectors are", "Load them again"
    )
    if (version := json.loads(tree_of(data)).get("version", 1)) > _VERSION:
        raise EnsyError("This upload was stored by a later release of ENSy. Update ENSy to read it.")
    if version > 1:
        return (stored := unpack_mapped(data, _Stored)).space or stored.texts
    old = unpack_mapped(data, _FirstVersion)
    return Space(
        row_table(old.labels, old.columns), old.vectors, old.origin, old.token_ids, old.notes, old.layouts
    )
