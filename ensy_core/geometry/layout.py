"""Run an engine on a cloud of vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.geometry.engines import engine_named
from ensy_core.geometry.neighbours import Cloud


@dataclass(frozen=True)
class Layout:
    coords: Floats  # [N, 3] float32
    engine: str
    parameters: dict[str, int | float]
    protocol: bool  # the parameters are the frozen ones
    notes: list[str]


def lay_out(cloud: Cloud, name: str, chosen: Mapping[str, float], progress: Progress = silent) -> Layout:
    engine = engine_named(name)
    parameters = engine.settle(chosen)
    if len(cloud) > engine.most_points:
        raise EnsyError(
            f"{engine.title} takes at most {engine.most_points:,} points, and there are {len(cloud):,}. "
            "Choose fewer words or another engine."
        )
    # Equal rows would be each other's only neighbours and then drift apart, so they are laid out as one.
    distinct, place = (not engine.linear and cloud.copies) or (cloud, np.arange(len(cloud)))
    fewest = 3 if engine.linear else 5
    if len(distinct) < fewest:
        raise EnsyError(f"{engine.title} needs {fewest} or more different points; there are {len(distinct)}.")
    notes: list[str] = []
    progress(f"Starting {engine.title}", 0)
    coords = resolve_name(f"ensy_core.geometry.engines.{engine.fit}")(distinct, progress, notes, **parameters)
    return Layout(coords[place].astype(np.float32), name, parameters, parameters == engine.frozen, notes)
