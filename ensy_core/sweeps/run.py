"""Run a plan's cells, keep each as it finishes, and write the table with its manifest."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import plain
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table, to_csv, to_parquet
from ensy_core.base.writing import write_file, write_files
from ensy_core.sweeps.plan import Cell, Plan
from ensy_core.sweeps.workers import Finished, on_a_cluster, on_this_machine
from ensy_core.tasks.task import Task

FORMAT = 1  # of the manifest and of a kept cell
_WRITERS = {".csv": lambda table: to_csv(table).encode("utf-8-sig"), ".parquet": to_parquet}


@dataclass(frozen=True)
class Outcome:
    table: Table
    sentence: str
    failures: list[str]


def run_sweep(
    plan: Plan,
    out: Path | None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """With `out`, write it and OUT.manifest.json, and reuse the cells kept in OUT.cells/."""
    if scheduler and jobs > 1:
        raise EnsyError(
            "--jobs is for this machine, and a cluster has its own workers. Give one or the other."
        )
    cells, folder = plan.cells(), out and out.with_suffix(".cells")
    if out and out.suffix.lower() not in _WRITERS:
        raise EnsyError(f"A sweep's table must end in {' or '.join(_WRITERS)}; got {out.name}.")
    try:
        if out and not force:
            _check_ours(out)
        if folder:
            folder.mkdir(exist_ok=True)
        known = [_known(cell.request, folder) for cell in cells]
        waiting = {key: cell.request for cell, key in zip(cells, known, strict=True) if isinstance(key, str)}
        fresh = _compute(waiting, folder, jobs, scheduler, progress)
        finished = [
            (cell, fresh[each] if isinstance(each, str) else each)
            for cell, each in zip(cells, known, strict=True)
        ]
        table = _table(plan, finished)
        if out:
            _write(plan, finished, table, out)
    except OSError as error:
        raise EnsyError(f"Cannot write {error.filename or out}: {error.strerror}.") from error
    failures = [f"Failed: {cell}. {end.error}" for cell, end in finished if end.error]
    kept = sum(isinstance(each, Finished) and not each.error for each in known)
    done = f"{len(cells) - len(failures):,} of {len(cells):,} cells ({kept:,} from an earlier run)"
    again = " Run it again to retry the others." if failures else ""
    return Outcome(table, f"{out} has {len(table):,} rows, from {done}.{again}", failures)


def _known(request: Task[Any], folder: Path | None) -> Finished | str:
    """The cell as an earlier run kept it; else the key to compute it under."""
    try:
        key = request.key()
    except EnsyError as error:
        return Finished("", error=str(error))
    with suppress(OSError, ValueError, KeyError, TypeError):
        if folder:
            kept = json.loads((folder / f"{key}.json").read_bytes())
            return Finished(key, kept["rows"], kept["about"])
    return key


def _compute(
    waiting: dict[str, Task[Any]], folder: Path | None, jobs: int, scheduler: str | None, progress: Progress
) -> dict[str, Finished]:
    done: dict[str, Finished] = {}
    progress(f"0 of {len(waiting):,} cells", 0)
    for cell in on_a_cluster(waiting, scheduler) if scheduler and waiting else on_this_machine(waiting, jobs):
        text = json.dumps({"format": FORMAT, "rows": cell.rows, "about": cell.about}, default=plain)
        if folder and not cell.error:
            write_file(folder / f"{cell.key}.json", [text.encode()])
        kept = json.loads(text)  # so that a resumed table has the very same digits
        done[cell.key] = Finished(cell.key, kept["rows"], kept["about"], cell.error)
        progress(f"{len(done):,} of {len(waiting):,} cells", len(done) / len(waiting))
    return done


def _table(plan: Plan, cells: list[tuple[Cell, Finished]]) -> Table:
    """A projection restates its model and engine. Any other namesake of an axis is another thing."""
    taken = () if plan.task == "project" else plan.axes
    return [
        {"cell": number}
        | cell.point
        | {f"{name} (result)" if name in taken else name: row[name] for name in row}
        for number, (cell, end) in enumerate(cells, 1)
        for row in end.rows
    ]


def _write(plan: Plan, cells: list[tuple[Cell, Finished]], table: Table, out: Path) -> None:
    data = _WRITERS[out.suffix.lower()](table)
    manifest = {
        "format": FORMAT,
        "plan": plan,
        "table_sha256": hashlib.sha256(data).hexdigest(),
        "cells": [
            {"cell": number, "request": cell.request, "key": end.key, "error": end.error, **end.about}
            for number, (cell, end) in enumerate(cells, 1)
        ],
    }
    described = json.dumps(manifest, default=plain, indent=1, ensure_ascii=False).encode()
    write_files({out: [data], _manifest_of(out): [described]})


def _check_ours(out: Path) -> None:
    """Refuse to replace a manifest that no sweep wrote, or a table that was changed since."""
    manifest, stated = _manifest_of(out), None
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        stated = json.loads(manifest.read_bytes())["table_sha256"]
    changed = out.exists() and stated != hashlib.sha256(out.read_bytes()).hexdigest()
    if changed or (manifest.exists() and stated is None):
        raise EnsyError(
            f"{out if changed else manifest} is not as a sweep left it. Choose another --out, or add --force."
        )


def _manifest_of(out: Path) -> Path:
    return out.with_suffix(".manifest.json")
