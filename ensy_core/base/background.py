"""Slow waits, such as downloads, that are shared by all who need them and hold up nobody else."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import nullcontext
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from ensy_core.base import memory
from ensy_core.base.progress import Progress

T = TypeVar("T")

step_aside: ContextVar[memory.Pause] = ContextVar("aside", default=nullcontext)
"""The sidecar sets this so that a job gives up its turn while it waits here."""


class _Errand:
    def __init__(self, stage: str) -> None:
        self.future: Future[Any] = Future()
        self.status = (stage, 0.0)

    def report(self, stage: str, fraction: float) -> None:
        self.status = (stage, fraction)

    def run(self, key: Hashable, work: Callable[[Progress], Any]) -> None:
        try:
            with memory.claim() as claim:
                step_aside.set(claim.aside)
                result = work(self.report)
        except Exception as error:
            del _errands[key]  # first, so that whoever tries again does not join the failure
            self.future.set_exception(error)
        else:
            self.future.set_result(result)
            del _errands[key]


_errands: dict[Hashable, _Errand] = {}


def in_background(key: Hashable, stage: str, work: Callable[[Progress], T], progress: Progress) -> T:
    """Run `work` on its own thread, or join the run that has this key. Cancelling stops only the waiting."""
    mine = _Errand(stage)
    errand = _errands.setdefault(key, mine)
    if errand is mine:
        threading.Thread(target=copy_context().run, args=(errand.run, key, work), daemon=True).start()
    if wait([errand.future], timeout=0.05).not_done:
        with step_aside.get()():
            while wait([errand.future], timeout=0.1).not_done:
                progress(*errand.status)
    return errand.future.result()
