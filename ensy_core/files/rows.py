"""What a format's reader returns, and the record by which ENSy's own files come back whole."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, Field

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.packing import plain
from ensy_core.base.progress import Progress
from ensy_core.files.parts import Part
from ensy_core.files.sheet import Sheet
from ensy_core.spaces.row_table import Cells
from ensy_core.spaces.space import Origin, Space

RECORD_VERSION = 1
Place = float | None


@dataclass(eq=False)
class Rows:
    """A file's contents, before any row is scaled or left out."""

    format: str
    vectors: Floats
    labels: Cells | None = None
    columns: dict[str, Cells] = field(default_factory=dict)
    layouts: dict[str, Floats] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    axes: list[str] = field(default_factory=list)  # the dimensions' names, where they have any
    token_ids: Ints | None = None
    origin: Origin = field(default_factory=lambda: Origin(""))
    label_column: str = ""  # where the labels were chosen among several


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    recognises: Callable[[Part], bool]
    read: Callable[[Part, Progress], Rows | Sheet]
    writers: dict[str, Callable[[Space], Iterable[bytes]]] = field(default_factory=dict)  # by suffix


class Record(BaseModel):
    """All of a space but its vectors. Fields may be added, with defaults; none may change its meaning."""

    version: int
    origin: Origin
    labels: list[str]
    columns: dict[str, list[str]]
    token_ids: list[Annotated[int, Field(ge=0, lt=2**31)]] | None
    layouts: dict[str, list[tuple[Place, Place, Place]] | list[tuple[Place, Place]]]

    def restore(self, rows: Rows) -> Rows:
        rows.origin, rows.labels, rows.columns = self.origin, self.labels, {**self.columns}
        rows.token_ids = None if self.token_ids is None else np.array(self.token_ids, np.int32)
        rows.layouts = {name: np.array(coords, np.float64) for name, coords in self.layouts.items()}
        return rows


class Outline(BaseModel):
    """Parquet's record from version 2 on. It only names the columns, which a million texts would overfill."""

    VERSION: ClassVar[int] = 2

    version: int = VERSION
    origin: Origin
    columns: list[str]
    layouts: list[str]
    token_ids: bool


def record_of(space: Space) -> dict[str, Any]:
    layouts = {name: np.where(np.isnan(xyz), None, xyz) for name, xyz in space.layouts.items()}  # type: ignore[call-overload]
    held = {name: getattr(space, name) for name in ("origin", "labels", "columns", "token_ids")}
    return {"version": RECORD_VERSION, **held, "layouts": layouts}


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, default=plain, allow_nan=False, separators=(",", ":")).encode()


def read_record(part: Part, stored: Any) -> Record:
    if isinstance(stored, dict) and stored.get("version") not in range(1, RECORD_VERSION + 1):
        raise EnsyError(f"{part.name} was written by a later release of ENSy. Update ENSy to read it.")
    with part.reading():
        return Record.model_validate(stored)


def refuse_labels(unfit: list[str], format: str) -> None:
    """Stop a writer whose file would not read back as it was."""
    if unfit:
        raise EnsyError(
            f"{format} cannot hold the labels {listed(unfit)}. Write .csv, .npz or .parquet instead."
        )
