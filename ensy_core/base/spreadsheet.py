"""Tables as Parquet, and as CSV that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

Table = list[dict[str, Any]]


def inert(cell: Any) -> Any:
    """A leading apostrophe marks text that a spreadsheet would run, and text that itself starts with one."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "'"))
    return f"'{cell}" if risky else cell


def revived(cell: str) -> str:
    """Undo `inert`."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell


def to_csv(table: Table) -> str:
    columns = list(dict.fromkeys(name for row in table for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, columns))
    writer.writerows([inert(row.get(name)) for name in columns] for row in table)
    return text.getvalue()


def table_of(columns: Mapping[str, Iterable[Any]]) -> Table:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def to_parquet(table: Table) -> bytes:
    import pandas

    return pandas.DataFrame(table).to_parquet(index=False)
