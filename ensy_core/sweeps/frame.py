"""A sweep from Python, as a DataFrame."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.files import read_text
from ensy_core.sweeps.plan import parse_plan, plan_of
from ensy_core.sweeps.run import run_sweep

if TYPE_CHECKING:
    import pandas


def sweep(
    plan: Mapping[str, Any] | str | Path,
    out: str | Path | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> "pandas.DataFrame":
    """Run one task for every combination in a plan, which is a dict or a TOML file.

    With `out`, the table is also written there, and a second call resumes. A cell that fails has no rows,
    and is named in a warning and in `attrs["failures"]`.
    """
    import pandas

    chosen = plan_of(plan) if isinstance(plan, Mapping) else parse_plan(read_text(plan))
    outcome = run_sweep(chosen, Path(out) if out else None, jobs=jobs, scheduler=scheduler, progress=progress)
    if outcome.failures and not outcome.table:
        raise EnsyError(outcome.failures[0])
    for failure in outcome.failures:
        warnings.warn(failure, stacklevel=3)
    frame = pandas.DataFrame(outcome.table)
    frame.attrs["failures"] = outcome.failures
    return frame
