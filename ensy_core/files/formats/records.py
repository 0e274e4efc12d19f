"""A table as JSON or JSON Lines: a list of records, or a mapping of columns."""

import re
from typing import Any

import pyarrow as pa
from pydantic_core import from_json

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files.formats import checkpoint
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Rows
from ensy_core.files.sheet import Sheet, table_sheet

_LINES = (".jsonl", ".ndjson")


def _recognises(part: Part) -> bool:
    """GloVe's vocabulary has the tokens `{` and `[`, so look for what follows too."""
    return re.match(r'\{\s*"|\[\s*(\{\s*"|\[|")', part.opening) is not None


def open_table(part: Part) -> Sheet:
    return _sheet(part, _parsed(part))


def _read(part: Part, progress: Progress) -> Rows | Sheet:
    whole = _parsed(part)
    return checkpoint.read(part, whole) if checkpoint.is_checkpoint(whole) else _sheet(part, whole)


def _parsed(part: Part) -> Any:
    lines = len(part.sample) > 1 and part.sample[0].rstrip().endswith("}") and part.sample[1].startswith("{")
    if not (lines or part.suffix in _LINES) or part.opening.startswith("["):
        return part.json()
    records, commas = [], 0
    with part.text() as text:
        for number, line in enumerate(text, 1):
            part.check(rows=number // 2, numbers=4 * (commas := commas + line.count(",")))
            try:
                records += [from_json(line)] if line.strip() else []
            except ValueError:
                raise EnsyError(f"Line {number:,} of {part.name} is not JSON. Mend or remove it.") from None
    return records


def _sheet(part: Part, whole: Any) -> Sheet:
    columns = _columns(whole)
    if len(lengths := sorted({len(cells) for cells in columns.values()})) != 1:
        raise EnsyError(f"The lists in {part.name} have lengths {lengths[:5]}. Save a list of records.")
    with part.reading(pa.ArrowException):
        return table_sheet(part, "JSON", pa.table({name: _array(cells) for name, cells in columns.items()}))


def _columns(whole: Any) -> dict[str, list[Any]]:
    """In any of pandas' orientations, and as vector stores and web services answer."""
    if isinstance(whole, list):
        records = [each if isinstance(each, dict) else {"": each} for each in whole]
        names = dict.fromkeys(name for record in records for name in record)
        return {name: [record.get(name) for record in records] for name in names}
    if isinstance(whole.get("data"), list) and isinstance(names := whole.get("columns"), list):
        return _columns(
            [dict(zip(map(str, names), row, strict=False)) for row in whole["data"] if isinstance(row, list)]
        )
    if all(isinstance(value, dict) for value in whole.values()):
        inner = list(whole.values())
        by_row = all(map(str.isdigit, whole)) and not all(map(str.isdigit, inner[0]))
        return _columns(inner) if by_row else {name: list(cells.values()) for name, cells in whole.items()}
    lists = {name: cells for name, cells in whole.items() if isinstance(cells, list) and name != "included"}
    return _columns(*lists.values()) if len(lists) == 1 else lists


def _array(cells: list[Any]) -> pa.Array:
    """A column of mixed kinds is text."""
    try:
        return pa.array(cells)
    except pa.ArrowException, OverflowError:
        return pa.array([None if cell is None else str(cell) for cell in cells])


FORMAT = Format((".json", *_LINES), _recognises, _read, {".json": checkpoint.write})
