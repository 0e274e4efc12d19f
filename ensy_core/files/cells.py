"""Tables as people save them: the separator, the quoting, and workbooks."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ensy_core.base.errors import EnsyError, listed
from ensy_core.files.parts import Part, in_memory, members

SEPARATORS = "\t;,|"  # in order of preference: a file with semicolons often has decimal commas
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_WORKBOOK_BYTES = 100_000_000  # of XML: some two million cells, which take openpyxl half a minute
_MOST_SHEETS = 20
_WORKBOOK_CELLS = 5_000_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool

    def rows(self, lines: Iterable[str]) -> Any:
        """A `csv.reader`."""
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=self.quoted)  # type: ignore[arg-type]


def sniff(part: Part, separators: str = SEPARATORS, share: float = 0.5) -> Dialect:
    """The separator that splits most lines alike, and at least this share of them."""

    def agreement(separator: str) -> int:
        rows = filter(filled, Dialect(separator, separator != "\t").rows(part.sample))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0)

    with part.reading():
        count, best = max(((agreement(mark), mark) for mark in separators), key=lambda pair: pair[0])
        records = sum(map(filled, Dialect(best, best != "\t").rows(part.sample)))
    if count and count >= share * records and best != "\t":
        return Dialect(best, True)
    return Dialect("\t", _quotes_cells(part))


def _quotes_cells(part: Part) -> bool:
    """Between tabs a quotation mark belongs to the label, as in the Projector, unless a program added it."""
    rows = [line.rstrip("\n").split("\t") for line in part.sample]
    marked = [cell for row in rows for cell in row if cell.startswith('"')]
    if not marked or not all(map(_QUOTED.fullmatch, marked)):
        return False
    from_spreadsheet = part.suffix == ".csv" or part.encoding == "utf-16"
    return from_spreadsheet or len(marked) >= len(rows) or any('"' in cell[1:-1] for cell in marked)


def filled(row: Iterable[str]) -> bool:
    return any(cell.strip(" \t") for cell in row)


def tidy(cells: Iterable[str]) -> list[str]:
    """Without stray spaces, and with accents composed. A no-break space may be a token, so it stays."""
    return [unicodedata.normalize("NFC", cell.strip(" \t")) for cell in cells]


def as_text(part: Part) -> tuple[Part, list[str]]:
    """A text file as it is, or a workbook's longest sheet as CSV; and what was left out."""
    if part.suffix in (".xls", ".ods", ".numbers"):
        raise EnsyError(f"ENSy does not read {part.suffix} workbooks. Save {part.name} as .xlsx or .csv.")
    if part.suffix != ".xlsx":
        return part, []
    from openpyxl import load_workbook

    data = part.read()
    if sum(inner.size for inner in members(in_memory(part.path, data, part.limits))) > _WORKBOOK_BYTES:
        raise EnsyError(f"{part.name} is too large a workbook. Save it as CSV.")
    # openpyxl warns of styles that it ignores, and reports damage with exceptions of every kind.
    with (
        warnings.catch_warnings(action="ignore"),
        part.reading(LookupError, TypeError, SyntaxError, AttributeError, RuntimeError),
    ):
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        found = ((sheet.title, _sheet_text(part, sheet)) for sheet in shown[:_MOST_SHEETS])
        title, text = max(found, key=lambda sheet: sheet[1].count("\r\n"), default=("", ""))
    others = [name for name in book.sheetnames if name != title]
    notes = [f"Read the sheet “{title}” and left out {listed(others)}."] if others else []
    return in_memory(part.path, text.encode("utf-8-sig"), part.limits), notes


def _sheet_text(part: Part, sheet: Any) -> str:
    text, cells = io.StringIO(), 0
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    sheet.reset_dimensions()  # the stated ones are often wrong
    for row in sheet.iter_rows(values_only=True):
        if (cells := cells + len(row) + 1) > _WORKBOOK_CELLS or text.tell() > _WORKBOOK_BYTES:
            raise EnsyError(f"{part.name} is too large a workbook. Save it as CSV.")
        if any(cell is not None for cell in row):
            writer.writerow([*map(_typed, row), ""])  # the empty cell gives a single column its separator
        elif text.tell():
            text.write("\n")
    return text.getvalue()


def _typed(cell: Any) -> str:
    """Excel turns the words true and false into values."""
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
