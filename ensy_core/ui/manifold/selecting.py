"""A selection on a map: from the values in the address to its request, and from its result to the scene."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.spaces.projection import Projection
from ensy_core.spaces.row_table import texts_of
from ensy_core.spaces.selection import Selection
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.score import ScoreRequest
from ensy_core.tasks.projections.select import SelectRequest
from ensy_core.ui.payloads import Filterable, Selected, ShownRow
from ensy_core.ui.text import clipped

SELECTING = ("like", "contains", "where", "topic", "lasso")  # the address's values that select
PAGE = 30  # rows of the table
_LONGEST = 4000  # characters of a text that are sent
_MOST_VALUES = 100


def select_request(
    request: ProjectRequest | ScoreRequest, projection: Projection, positions: Floats, view: Mapping[str, str]
) -> SelectRequest | None:
    """None if nothing is selected. A value that was cut short or mistyped counts for nothing."""
    fields: dict[str, Any] = {
        name: view[name][:2000] for name in ("like", "contains") if view.get(name, "").strip()
    }
    if conditions := [line for line in view.get("where", "").split("\n") if line.strip()]:
        fields["where"] = conditions
    with suppress(ValueError):
        depth, number = map(int, view.get("topic", "").split("."))
        fields["topic"] = depth, number
    with suppress(ValueError):
        numbers = np.array(view.get("lasso", "").split("_"), float)
        camera, corners = numbers[:12].reshape(3, 4), numbers[12:].reshape(-1, 2)
        if len(corners) > 2 and np.isfinite(numbers).all():
            onto = camera @ _pose(projection.layout.coords, positions)
            fields |= {
                "lasso": corners.tolist(),
                "camera": [float(f"{each:.7g}") for each in onto.ravel().round(12)],
            }
    return SelectRequest(of=request, **fields) if fields else None


def selected(projection: Projection, selection: Selection, view: Mapping[str, str]) -> Selected:
    lit = np.zeros(projection.size, bool)
    lit[selection.rows] = True
    page = view.get("page", "")
    first = PAGE * min(int(page[:9]) if page.isdecimal() else 0, max(0, len(selection.rows) - 1) // PAGE)
    listed = slice(first, first + PAGE)
    return {
        "asked": {name: view.get(name, "") for name in SELECTING},
        "lit": np.packbits(lit, bitorder="little"),
        "count": len(selection.rows),
        "words": selection.words,
        "values": selection.values,
        "first": first,
        "rows": shown_rows(projection, selection.rows[listed].tolist()),
        "cosines": None if selection.cosines is None else selection.cosines[listed],
    }


def shown_rows(projection: Projection, rows: Iterable[int]) -> list[ShownRow]:
    table = projection.row_table.take(rows := [*dict.fromkeys(rows)])
    return [
        {
            "row": row,
            "label": clipped(table.labels[slot], _LONGEST),
            "cells": [
                (name, clipped(cells[slot], 200)) for name, cells in table.columns.items() if cells[slot]
            ],
        }
        for slot, row in enumerate(rows)
    ]


def filterable(projection: Projection) -> list[Filterable]:
    """Each column, with some of its values to suggest."""
    sample = np.arange(0, projection.size, 1 + projection.size // 5000)
    return [
        {
            "name": name,
            "values": sorted(clipped(value, 200) for value in {*texts_of(cells.take(sample))})[:_MOST_VALUES],
        }
        for name, cells in projection.row_table.typed().items()
    ]


def _pose(coords: Floats, positions: Floats) -> Floats:
    """The 4 x 4 matrix by which the scene has moved, scaled and turned the layout."""
    rows = np.arange(0, len(coords), 1 + len(coords) // 200)
    before, after = (np.column_stack([points[rows], np.ones(len(rows))]) for points in (coords, positions))
    return np.linalg.lstsq(before, after)[0].T
