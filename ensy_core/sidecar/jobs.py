"""The job queue. Every computation is a job: it queues, is timed, reserves memory and can be dropped.

Each job has a thread, and the threads pass their lane's turns among them inside the progress callback. Jobs
go in order of arrival, but one that has run for a quantum lets those that have run less go first, so a long
job never holds up short ones. Each job that a visitor already has in the queue counts as a quantum too.

A job lives while somebody holds a ticket for it: a visitor, or another job that needs its result.
"""

import logging
import math
import threading
import traceback
import uuid
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any

from ensy_core.base import memory, settings
from ensy_core.base.errors import EnsyError, TemporaryError
from ensy_core.base.job import Job, Lane, running
from ensy_core.base.progress import Progress
from ensy_core.base.trust import for_visitor
from ensy_core.sidecar.status import Status

Work = Callable[["QueuedJob"], Any]

_TURNS: dict[Lane, int] = {"heavy": 1, "quick": 4, "download": 16}  # jobs that run at once
_QUICK = 2.0  # seconds of running, after which a quick job counts as heavy
_GRACE = 1.0  # seconds that shared work outlasts a dropped request, whose successor may need it too
_MOST_JOBS = 500
_TICK = 0.2  # seconds between looks at leases and memory
_REST = 5.0  # seconds without a job, after which the room that jobs work in is given up


class _Dropped(BaseException):
    """Raised inside a job that nobody waits for. No `except Exception` in a library may swallow it."""


@dataclass(eq=False)
class QueuedJob(Job):
    queue: Jobs
    key: Hashable
    lane: Lane
    place: int  # among its first visitor's jobs
    grace: float  # for the work that it shares
    tickets: dict[str, float] = field(default_factory=dict)  # who waits, and until when
    listeners: set[Callable[[], object]] = field(default_factory=set)  # told of each result, and of the end
    stage: str = "Starting"
    fraction: float = 0.0
    step: int = 0  # partial results so far
    value: Any = None  # the latest of them; once done, the whole result
    error: str | None = None
    temporary: bool = False  # the error may pass
    live: bool = True
    done: bool = False  # with its whole result or an error; never true of a dropped job
    aside: bool = False  # waiting for the network, memory or another job, without a turn
    since: float | None = None  # when it took the turn that it has
    served: float = 0.0  # seconds with a turn
    promise: tuple[float, float] | None = None  # once admitted: bytes that it will take, and those in use

    def progress(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, float(fraction)
        self.queue.take_turn(self)

    def publish(self, partial: Any) -> None:
        with self.queue.changed:
            self.value, self.step = partial, self.step + 1
            self.tell()

    def tell(self) -> None:
        for listener in list(self.listeners):
            listener()

    def enter(self, lane: Lane) -> None:
        """Queue in this lane. A heavy job also waits for the memory that any job works in."""
        self.promise = (0, 0) if lane == "quick" else None
        self.queue.take_turn(self, lane)
        if lane == "heavy":
            self.reserve(0)

    def share[T](
        self, key: Hashable, work: Callable[[Progress], T], progress: Progress, lane: Lane = "quick"
    ) -> T:
        ticket, queue = uuid.uuid4().hex, self.queue
        other = queue.join(key, ticket, lambda job: work(job.progress), lane, lease=math.inf, parent=self)
        try:
            with self.waiting():
                while not queue.wait(other):
                    progress(other.stage, other.fraction)
                    queue.take_turn(self)  # `progress` may be a silent one
        finally:
            queue.leave(ticket, after=0 if other.done else self.grace)
        queue.look(other)[0].raise_error()
        if self.lane == "heavy" and self.promise and not self.promise[0]:
            self.reserve(0)  # a whole class may have been let in while their model took no room yet
        return other.value

    def reserve(self, size: float) -> None:
        self.promise = None  # nobody may wait for a job that waits itself
        while not self.queue.admit(self, size):
            with self.waiting():
                self.progress("Waiting for other jobs to free memory", 0)
                sleep(_TICK)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        was_aside, self.aside = self.aside, True
        self.queue.take_turn(self)
        try:
            yield
        finally:
            self.aside = was_aside
            self.queue.take_turn(self)


class Jobs:
    def __init__(self, *, lease: float = 10.0, quantum: float = 3.0) -> None:
        self._lease, self._quantum = lease, quantum
        self._jobs: dict[Hashable, QueuedJob] = {}  # in order of arrival
        self._withdrawn: dict[str, float] = {}  # tickets, and until when they are void
        self._tidied = 0.0
        self._rest = threading.Timer(_REST, memory.hand_back)
        self.changed = threading.Condition()
        self.started = 0  # for requests, and not for other jobs

    def __len__(self) -> int:
        return sum(job.live for job in list(self._jobs.values()))

    def find(self, key: Hashable) -> QueuedJob | None:
        return self._jobs.get(key)

    def join(
        self,
        key: Hashable,
        ticket: str,
        work: Work,
        lane: Lane = "heavy",
        *,
        lease: float = 0,
        parent: QueuedJob | None = None,
    ) -> QueuedJob:
        """Wait for the job with this key, starting it if need be.

        A ticket is for one key. Up to its first colon, it names the visitor.
        """
        with self.changed:
            self._forget_collected()
            if self._withdrawn.get(ticket, 0) > monotonic():
                return QueuedJob(self, key, lane, 0, 0, live=False)
            job = self._jobs.get(key)
            if job is None or (job.error and ticket not in job.tickets):  # so a failure can be tried again
                if not parent and len(self) >= _MOST_JOBS:
                    raise TemporaryError("The server has too many jobs waiting. Try again in a minute.")
                place, grace = (parent.place, 0) if parent else (self._queued_by(ticket), _GRACE)
                self._jobs.pop(key, None)
                self._jobs[key] = job = QueuedJob(self, key, lane, place, grace)
                self.started += not parent
                threading.Thread(target=self._work, args=(job, work), daemon=True).start()
            job.tickets[ticket] = monotonic() + max(lease, self._lease)
            return job

    def leave(self, ticket: str, after: float = 0) -> None:
        with self.changed:
            for job in self._jobs.values():
                if ticket in job.tickets:
                    job.tickets[ticket] = monotonic() + after
            self._forget_collected()
            self.changed.notify_all()

    def withdraw(self, ticket: str) -> None:
        """Leave, and disregard the polls with this ticket that are still on their way."""
        with self.changed:
            now = monotonic()
            self._withdrawn = {other: until for other, until in self._withdrawn.items() if until > now}
            self._withdrawn[ticket] = now + self._lease
            self.leave(ticket)

    def look(self, job: QueuedJob) -> tuple[Status, Any]:
        """Where the job stands, and its result as of that moment."""
        with self.changed:
            line = self._line(job.lane)
            ahead = max(0, line.index(job) + 1 - _TURNS[job.lane]) if job in line else 0
            return Status(
                job.done, job.stage, job.fraction, ahead, job.step, job.error, job.temporary
            ), job.value

    def wait(self, job: QueuedJob) -> bool:
        """Wait a moment for any change, and say whether this job is done."""
        with self.changed:
            return job.done or (self.changed.wait(_TICK) and job.done)

    def take_turn(self, job: QueuedJob, lane: Lane | None = None) -> None:
        """Give way to those who come first, and return with a turn, unless the job stands aside."""
        with self.changed:
            had_turn, before, job.lane = self._stop_clock(job), job.lane, lane or job.lane
            if job.lane == "quick" and job.served > _QUICK:
                job.lane = "heavy"
            if had_turn and not (job.lane == before and self._is_next(job)):
                self.changed.notify_all()
            self._end_if_due(job)
            while not job.aside and not self._is_next(job):
                self.changed.wait(_TICK)
                self._end_if_due(job)
            job.since = None if job.aside else monotonic()
        if monotonic() > self._tidied + _TICK:  # jobs grow as they run
            self._tidied = monotonic()
            memory.fits()

    def admit(self, job: QueuedJob, size: float) -> bool:
        """Whether the job may take `size` more bytes, or must wait for another to end and free some.

        A job that asks for nothing more waits only if not even half of its working memory is free. So large
        jobs wait for each other, and always leave room for the short ones to pass.
        """
        with self.changed:
            others, now = (
                [other for other in self._jobs.values() if other.live and other is not job],
                memory.used(),
            )
            promises = (other.promise for other in others if other.promise)
            taken = size + sum(min(more, max(0, level + more - now)) for more, level in promises)
            room = memory.fits(taken + memory.WORKING) or (
                not size and memory.fits(taken + memory.WORKING / 2)
            )
            if not room and any(other.promise and not other.aside for other in others):
                return False
            job.promise = size, memory.used()
            return True

    def _work(self, job: QueuedJob, work: Work) -> None:
        for_visitor.set(True)
        running.set(job)
        value = error = None
        try:
            job.enter(job.lane)
            value = work(job)
        except _Dropped:
            pass
        except EnsyError as refusal:
            error, job.temporary = str(refusal), isinstance(refusal, TemporaryError)
        except BaseException as fault:  # its message may quote a prompt, so the log gets only where it arose
            where = "".join(traceback.format_tb(fault.__traceback__))
            logging.getLogger(__name__).error("A job failed with %s\n%s", type(fault), where)
            error = f"The computation failed ({type(fault).__name__}). The server's log has the details."
            job.temporary = True
        with self.changed:
            job.value, job.error, job.done, job.live = value, error, job.live, False
            self._stop_clock(job)
            self._forget_collected()
            self._rest_soon()
            self.changed.notify_all()
            job.tell()

    def _end_if_due(self, job: QueuedJob) -> None:
        """A download is neither timed nor dropped: whoever asks again would have to start it over."""
        if job.lane == "download":
            return
        if job.live and not _wanted(job):
            job.live = False
            del self._jobs[job.key]  # in the same step, so that nobody can join what will never finish
        if not job.live:
            raise _Dropped
        if job.served > (most := settings.job_seconds()):
            raise EnsyError(
                f"This server stops a job after {most / 60:g} minutes. Choose a smaller one, or run ENSy on "
                "your own machine."
            )

    def _stop_clock(self, job: QueuedJob) -> bool:
        since, job.since = job.since, None
        job.served += 0 if since is None else monotonic() - since
        return since is not None

    def _line(self, lane: Lane) -> list[QueuedJob]:
        """Those that run, then those that wait for a turn."""
        ready = (job for job in self._jobs.values() if job.lane == lane and job.live and not job.aside)
        return sorted(ready, key=lambda job: (job.since is None, job.place + job.served // self._quantum))

    def _is_next(self, job: QueuedJob) -> bool:
        return job in self._line(job.lane)[: _TURNS[job.lane]]

    def _queued_by(self, ticket: str) -> int:
        visitor, now = ticket.partition(":")[0], monotonic()
        return sum(
            any(other.partition(":")[0] == visitor and until > now for other, until in job.tickets.items())
            for job in self._jobs.values()
            if job.live
        )

    def _forget_collected(self) -> None:
        self._jobs = {key: job for key, job in self._jobs.items() if job.live or _wanted(job)}

    def _rest_soon(self) -> None:
        self._rest.cancel()
        self._rest = threading.Timer(_REST, lambda: len(self) or memory.hand_back())
        self._rest.daemon = True
        self._rest.start()


def _wanted(job: QueuedJob) -> bool:
    return max(job.tickets.values(), default=0) > monotonic()
