"""How long a scored layout will take, and how it will be scored, from its size alone."""

import numpy as np

from ensy_core.base.arrays import Ints
from ensy_core.geometry import neighbours
from ensy_core.geometry.engines import engine_named

EXACT_UP_TO = 55_000  # points; scoring is quadratic, and takes about a minute at this size
SAMPLE = 4_000  # query points beyond that

# Seconds on two cores of 2025, for one multiply-add of a matrix product and for ranking one pair.
_PRODUCT, _RANK = 1.0e-11, 6e-9


def scored_points(points: int) -> int:
    return points if points <= EXACT_UP_TO else SAMPLE


def scored_rows(points: int, sample: int | None = None) -> Ints | None:
    """None stands for all."""
    count = sample or scored_points(points)
    return np.random.default_rng(0).choice(points, count, replace=False) if count < points else None


def seconds_for(engine_name: str, points: int, dimensions: int) -> float:
    """A rough figure. Refuses a size that the engine does not take."""
    engine = engine_named(engine_name)
    engine.check_size(points)
    pair = dimensions * _PRODUCT
    search = 0 if engine.linear else points * min(points, neighbours.EXACT_UP_TO) * pair
    fit = points * engine.cost[0] + points**2 * engine.cost[1]
    return search + fit + scored_points(points) * points * (pair + _RANK)
