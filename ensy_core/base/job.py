"""What a computation may ask of whoever runs it.

In a script, each request is met on the spot, in the caller's thread, so that Ctrl-C stops it. The sidecar
puts its own kind of `Job` here, which queues, is timed and can be dropped.
"""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Literal

from ensy_core.base.progress import Progress

Lane = Literal["heavy", "quick", "download"]


class Job:
    live = False  # while it is, the values that it took from `memo` stay in memory

    def share[T](
        self, key: Hashable, work: Callable[[Progress], T], progress: Progress, lane: Lane = "quick"
    ) -> T:
        """The result of `work`, which is done once for all who need `key` at the same time."""
        return work(progress)

    def reserve(self, size: float) -> None:
        """Return when `size` more bytes may be taken."""

    def waiting(self) -> AbstractContextManager[None]:
        """Around a wait for the network, during which others may compute."""
        return nullcontext()


running: ContextVar[Job] = ContextVar("running", default=Job())  # noqa: B039  # it has no state


def shared[T](key: Hashable, work: Callable[[Progress], T], progress: Progress, lane: Lane = "quick") -> T:
    return running.get().share(key, work, progress, lane)
