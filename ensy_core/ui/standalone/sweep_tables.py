"""The table of any sweep as a picture. Projections get curves, and every other task a grid of its cells."""

import io
from pathlib import Path
from textwrap import shorten
from typing import Any

import pandas

from ensy_core import tasks
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.spreadsheet import revived, to_csv
from ensy_core.files import Upload, read_text
from ensy_core.files.parts import only_part
from ensy_core.sweeps.scores import read_scores
from ensy_core.ui.charts import Chart, ChartSheet, shaded_grid
from ensy_core.ui.manifold import comparisons
from ensy_core.ui.picture import Picture
from ensy_core.ui.standalone.drawers import Values, metric_in

_MOST_CHARTS, _MOST_CELLS, _LABELLED = 24, 2500, 12  # the last is how many columns have room for text
_USUAL_VALUES = ("probability", "cosine", "effect size", "activation", "overlap")


def is_sweep(frame: Any) -> bool:
    return (
        isinstance(frame, pandas.DataFrame)
        and list(frame.columns[:1]) == ["cell"]
        and frame["cell"].dtype.kind == "i"
    )


def picture(table: Any, view: Values) -> Picture[ChartSheet]:
    """`view` may name the `score` of projections, or the column that is any other grid's `value`."""
    name, frame = "this sweep", table
    if isinstance(table, str | Path):
        name, frame = Path(table).name, _read(table)
    if frame is not None and "trustworthiness" not in frame:
        return _grids(frame, view)
    if frame is not None:
        table = Upload("sweep.csv", to_csv(frame.astype(object).fillna("").to_dict("records")).encode())
    return Picture(*comparisons.sweep(name, read_scores(table), metric_in(view)), [])


def _read(path: str | Path) -> pandas.DataFrame | None:
    """None for a table that is not as a sweep wrote it, which may still hold projections' scores."""
    with (part := only_part(path)).reading():
        if part.suffix == ".parquet":
            return pandas.read_parquet(io.BytesIO(part.read()))
        if not (text := read_text(path)).startswith("cell,"):
            return None
        frame = pandas.read_csv(io.StringIO(text), keep_default_na=False)
    return frame.map(lambda cell: revived(cell) if isinstance(cell, str) else cell)


def _grids(frame: pandas.DataFrame, view: Values) -> Picture[ChartSheet]:
    axes = _axes(frame)
    numbers = [name for name in frame.select_dtypes("number") if name not in ("cell", *axes)]
    value = view.get("value") or next(
        (name for name in _USUAL_VALUES if name in numbers), (numbers or [""])[-1]
    )
    if not axes or value not in numbers:
        raise EnsyError(
            f"A sweep's figure needs its axes and a column of numbers; it has {listed(numbers) or 'none'}."
        )
    texts = [name for name in frame.select_dtypes(exclude=["number", "bool"]) if name not in axes]
    named = [name for name in texts if name in ("target", "token", "continuation", "word")] or texts[:1]
    best = (
        frame.sort_values(value, ascending=False, kind="stable").drop_duplicates("cell").sort_values("cell")
    )
    best = best.astype(dict.fromkeys(axes, str))
    *others, down, across = [None, *axes][-max(2, len(axes)) :]
    groups = [*best.groupby(others, sort=False)] if others else [((), best)]
    if len(groups) > _MOST_CHARTS or len(best) > _MOST_CELLS:
        raise EnsyError(
            f"ENSy draws up to {_MOST_CHARTS} grids and {_MOST_CELLS:,} cells. Pass some of the rows."
        )

    def chart(number: int, point: tuple[str, ...], cells: pandas.DataFrame) -> Chart:
        rows, columns = cells[down] if down else [""] * len(cells), cells[across]
        labels = [
            [*(shorten(repr(cell[name]), 30, placeholder="…") for name in named[:1]), f"{cell[value]:.3g}"]
            for cell in cells.to_dict("records")
        ]
        limits = (min(0, best[value].min()), best[value].max())
        figure = shaded_grid(
            rows, columns, cells[value], labels if columns.nunique() <= _LABELLED else None, limits
        )
        figure.update_layout(xaxis_title_text=across, yaxis_title_text=down)
        title = ", ".join(f"{axis} = {at}" for axis, at in zip(others, point, strict=True))
        return Chart(f"sweep-{number}", figure, f"{value} by {' and '.join(axes)}", title)

    shown = f"the {named[0]} with the highest {value}" if named else f"the highest {value}"
    sheet = ChartSheet([chart(number, *group) for number, group in enumerate(groups)])
    return Picture(f"For each {' and '.join(axes)}, {shown} among its rows in the table.", sheet, [])


def _axes(frame: pandas.DataFrame) -> list[str]:
    """The columns after the cell's number that are some task's arguments, and the same throughout a cell."""
    arguments = {
        info.alias or name for task in tasks.names() for name, info in tasks.load(task).model_fields.items()
    }
    axes: list[str] = []
    for name in frame.columns[1:]:
        told_apart = axes and frame.groupby(axes, dropna=False)["cell"].nunique().max() == 1
        if told_apart or name not in arguments:
            break
        axes.append(name)
    return axes
