"""Progress and tables in the terminal. Tokens and users' text are never read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import shorten
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table

_LONGEST_REMARK = 2000
_MOST_ROWS = 60


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        bar = display.add_task("Starting", total=1.001)  # never "finished", which would stop the clock
        yield lambda stage, fraction: display.update(bar, description=stage, completed=fraction)


def print_table(table: Table, remarks: list[str]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if table:
        shown = RichTable(box=box.SIMPLE_HEAD)
        for name, value in table[0].items():
            text = isinstance(value, str)
            shown.add_column(name, justify="left" if text else "right", overflow="fold", no_wrap=not text)
        for row in table[:_MOST_ROWS]:
            shown.add_row(*map(_cell, row.values()))
        console.print(shown)
    if len(table) > _MOST_ROWS:
        console.print(f"{_MOST_ROWS} of {len(table):,} rows; --out FILE.csv writes them all.")
    for remark in remarks:
        console.print(shorten(remark, _LONGEST_REMARK, placeholder=" … (--json has it all)"), soft_wrap=True)


def _cell(value: Any) -> str:
    text = "" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
