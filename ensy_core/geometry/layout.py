"""Run an engine on a cloud of vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ensy_core.base import memory
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table, table_of
from ensy_core.geometry.engines import Engine, engine_named
from ensy_core.geometry.neighbours import Cloud


@dataclass(frozen=True)
class Layout(Result):
    coords: Floats  # [N, 3] float32; the last column of a flat layout is zero
    engine: str
    parameters: dict[str, int | float]
    protocol: bool  # in 3D, with the frozen parameters
    notes: list[str]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.coords, dtype, copy=copy)

    def table(self) -> Table:
        """With the labels and metadata of its source, which is the space."""
        columns = dict(zip("xyz", self.coords.T.tolist(), strict=True))
        return table_of(self.source.described(columns) if self.source else columns)


def checked_size(engine: Engine, points: int) -> int:
    """The bytes that a layout works in. One that the engine or the machine cannot take is refused."""
    engine.check_size(points)
    size = engine.point_bytes * points + engine.pair_bytes * points**2
    memory.check(size, f"{engine.title} of {points:,} points", "Choose fewer words")
    return size


def lay_out(
    cloud: Cloud, name: str, chosen: Mapping[str, float], progress: Progress = silent, *, flat: bool = False
) -> Layout:
    engine = engine_named(name)
    parameters = engine.settle(chosen)
    memory.make_room(checked_size(engine, len(cloud)))
    # Equal rows would be each other's only neighbours and then drift apart, so they are laid out as one.
    distinct, place = (not engine.linear and cloud.copies) or (cloud, np.arange(len(cloud)))
    fewest = 3 if engine.linear else 5
    if len(distinct) < fewest:
        raise EnsyError(f"{engine.title} needs {fewest} or more different points; there are {len(distinct)}.")
    notes: list[str] = []
    progress(f"Starting {engine.title}", 0)
    fit = resolve_name(f"ensy_core.geometry.engines.{engine.fit}")
    coords = np.zeros((len(cloud), 3), np.float32)
    dimensions = 2 if flat else 3
    coords[:, :dimensions] = fit(distinct, progress, notes, **parameters, dimensions=dimensions)[
        place, :dimensions
    ]
    return Layout(coords, name, parameters, parameters == engine.frozen and not flat, notes)
