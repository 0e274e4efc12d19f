"""A table of projections' scores, from a sweep or from Metrics Grid's export, read back."""

import math
import re
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from ensy_core.base.errors import EnsyError
from ensy_core.base.spreadsheet import Table, revived
from ensy_core.files.cells import as_text, filled, sniff, tidy
from ensy_core.files.parts import Source, lines_of, only_part
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.quality import METRICS
from ensy_core.models.menu import short_name, title_of

_NEEDED = ("model", "engine", "k", *METRICS)
_MOST_ROWS = 500_000
_FLAT = "n_components=2"


@dataclass(frozen=True)
class Series:
    """The runs of one model and engine that differ in nothing but their seed."""

    model: str
    engine: str
    title: str
    scores: dict[int, list[dict[str, float]]]  # by K, one a run

    def across_runs(self, metric: str) -> Table:
        found = {k: [run[metric] for run in runs] for k, runs in sorted(self.scores.items())}
        return [
            {"model": self.model, "engine": self.title, "metric": metric, "K": k, "runs": len(values)}
            | {"lowest": min(values), "mean": fmean(values), "highest": max(values)}
            for k, values in found.items()
        ]


def read_scores(source: Source) -> list[Series]:
    part, _ = as_text(only_part(source))
    with part.text(newline="") as text:
        lines = enumerate(map(tidy, sniff(part).rows(lines_of(text))), 1)
        headers = ([cell.lower() for cell in cells] for _, cells in islice(lines, 50))
        if not (header := next((names for names in headers if set(_NEEDED) <= set(names)), None)):
            raise EnsyError(
                f"{part.name} holds no projections: it needs the columns {', '.join(_NEEDED)}. "
                "Open the table of a sweep over models and engines."
            )
        rows = [
            (number, dict(zip(header, map(revived, cells), strict=False)))
            for number, cells in islice(lines, _MOST_ROWS + 1)
            if filled(cells) and [cell.lower() for cell in cells] != header
        ]
    if not 0 < len(rows) <= _MOST_ROWS:
        raise EnsyError(f"{part.name} must have from 1 to {_MOST_ROWS:,} rows of scores.")
    return _series(part.name, rows)


def _series(name: str, rows: list[tuple[int, dict[str, str]]]) -> list[Series]:
    sizes = {row.get("total_tokens") for _, row in rows}
    found: dict[tuple[str, ...], Series] = {}
    for number, row in rows:
        values = {
            column: _number(row.get(column, ""), f"{name}, row {number}", column) for column in _NEEDED[2:]
        }
        model, engine = title_of(short_name(row.get("model", ""))), row.get("engine", "")
        engine = engine.lower() if engine.lower() in ENGINES else engine
        changed = _changed(engine, row.get("algorithm_params", "").lower())
        size = [f"N = {row.get('total_tokens')}"] * (len(sizes) > 1)
        title = ", ".join([ENGINES[engine].title if engine in ENGINES else engine, *changed, *size])
        key = (model, title, row.get("dataset_hash", ""), row.get("revision", ""))
        series = found.setdefault(key, Series(model, engine, title, {}))
        series.scores.setdefault(int(values.pop("k")), []).append(values)
    return list(found.values())


def _changed(engine: str, parameters: str) -> list[str]:
    """Those that differ from the frozen ones, the seed aside."""
    frozen = ENGINES[engine].frozen if engine in ENGINES else {}
    given = dict(re.findall(r"(\w+)=(\S+)", parameters))
    return ["2D"] * (_FLAT in parameters) + [
        f"{name} {given[name]}"
        for name, value in frozen.items()
        if name != "seed" and given.get(name, str(value)) != str(value)
    ]


def _number(cell: str, where: str, column: str) -> float:
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))  # no score reaches a thousand
    except ValueError:
        value = math.nan
    if not (1 <= value <= 1e6 and value.is_integer() if column == "k" else abs(value) <= 1.001):
        kind = "a whole number" if column == "k" else "a number from -1 to 1"
        raise EnsyError(f"{where}: {column} must be {kind}; got “{cell[:40]}”.")
    return value
