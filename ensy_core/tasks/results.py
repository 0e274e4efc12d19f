"""Find a task's result among the shipped ones or in the disk cache, or compute and store it."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from ensy_core import tasks
from ensy_core.base import disk
from ensy_core.base.job import shared
from ensy_core.base.packing import pack, unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.stages import last
from ensy_core.tasks.task import Task


def lookup(task: Task[Any], key: str) -> bytes | None:
    return disk.read(key) if task.cached else None


def produce(
    task: Task[Any], key: str, progress: Progress, publish: Callable[[bytes], None] | None = None
) -> bytes:
    """The whole result, packed and stored. Those before it go to `publish`, once more work follows them."""
    if publish is None:
        whole = last(task.steps(progress))
    else:
        unsent: list[Any] = []

        def report(stage: str, fraction: float) -> None:
            if unsent and fraction < 1:
                publish(pack(unsent.pop()))
            progress(stage, fraction)

        for whole in chain(task.previews(report), task.steps(report)):
            unsent[:] = [whole]
    data = pack(whole)
    if task.cached:
        disk.write(key, data)
    return data


def run[R: Result](task: Task[R], progress: Progress = silent) -> R:
    """The result, in this process."""
    if not task.cached:
        task.check(progress)
        return last(task.steps(progress)).made_from(task)
    if (data := lookup(task, key := task.key())) is None:
        task.check(progress)
        data = shared(key, lambda report: produce(task, key, report), progress, task.lane)
    result: R = unpack(data, task.result)
    return result.made_from(task)


def precompute(names: list[str], progress: Progress = silent) -> list[Path]:
    """Compute afresh what these tasks ship, and drop their files that no request leads to any longer."""
    written = []
    for name in names:
        written += tasks.load(name).ship(lambda _, fraction: progress(f"Precomputing {name}", fraction))  # noqa: B023
        for stale in set(disk.SHIPPED.glob(f"{name}-*")) - set(written):
            stale.unlink()
    return written
