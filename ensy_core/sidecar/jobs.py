"""The job queue: one heavy job at a time, identical requests joined, unwanted jobs dropped.

Each job has a thread, and the threads pass one turn among them inside the progress callback. Jobs go in
order of arrival, but one that has run for a quantum lets those that have run less go first, so a long job
never holds up short ones. Each job that a visitor already has in the queue counts as a quantum too.
"""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ensy_core.base import memory, settings
from ensy_core.base.background import step_aside
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.trust import for_visitor
from ensy_core.sidecar.status import Status

Work = Callable[[Progress], Iterator[bytes]]
_MOST_JOBS = 500
_TIDY_EVERY = 0.25  # seconds
_REST = 5.0  # seconds without a job, after which the room that jobs work in is given up


class _Dropped(Exception):
    """Raised inside a job that nobody waits for."""


@dataclass(eq=False)
class Job:
    key: str
    heavy: bool
    place: int = 0  # among its first visitor's jobs
    tickets: dict[str, float] = field(default_factory=dict)  # who waits, and until when
    stage: str = "Starting"
    fraction: float = 0.0
    data: bytes = b""  # the latest partial result, or the whole one
    step: int = 0  # how many results it has yielded
    error: str | None = None
    done: bool = False
    aside: bool = False  # waiting on a download, without the turn
    served: float = 0.0  # seconds with the turn


class Jobs:
    def __init__(self, *, lease: float = 10.0, quantum: float = 3.0) -> None:
        self._lease, self._quantum = lease, quantum
        self._jobs: dict[str, Job] = {}  # in order of arrival
        self._running: Job | None = None
        self._since = self._tidied = 0.0
        self._changed = threading.Condition()
        self._rest = threading.Timer(_REST, memory.hand_back)
        self.started = 0

    def __len__(self) -> int:
        return sum(not job.done for job in list(self._jobs.values()))

    def find(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def join(self, key: str, ticket: str, work: Work, *, heavy: bool = True, lease: float = 0) -> Job:
        """Wait for the job with this key, starting it if need be.

        A ticket waits for one job at a time. Up to its first colon, it names the visitor.
        """
        with self._changed:
            self.leave(ticket, but=key)
            job = self._jobs.get(key)
            if job is None or (job.done and ticket not in job.tickets):  # so a failure can be tried again
                if len(self) >= _MOST_JOBS:
                    raise EnsyError("The server has too many jobs waiting. Try again in a minute.")
                earlier, job = self._jobs.pop(key, None), Job(key, heavy, self._queued_by(ticket))
                job.tickets = earlier.tickets if earlier else {}
                self._jobs[key] = job
                self.started += 1
                threading.Thread(target=self._work, args=(job, work), daemon=True).start()
            job.tickets[ticket] = time.monotonic() + max(lease, self._lease)
            return job

    def leave(self, ticket: str, but: str | None = None) -> None:
        with self._changed:
            for job in list(self._jobs.values()):
                if job.key != but:
                    job.tickets.pop(ticket, None)
                    if job.done and not _wanted(job):
                        del self._jobs[job.key]
            self._changed.notify_all()

    def status(self, job: Job) -> Status:
        with self._changed:
            line = sorted(self._line(), key=lambda other: other is not self._running)
            ahead = line.index(job) if job in line else 0
            return Status(job.done, job.stage, job.fraction, ahead, job.step, job.error)

    def _queued_by(self, ticket: str) -> int:
        visitor = ticket.partition(":")[0]
        return sum(any(other.partition(":")[0] == visitor for other in job.tickets) for job in self._line())

    def _work(self, job: Job, work: Work) -> None:
        def progress(stage: str, fraction: float) -> None:
            job.stage, job.fraction = stage, float(fraction)
            self._take_turn(job)
            if time.monotonic() > self._tidied + _TIDY_EVERY:  # jobs grow as they run
                self._tidied = time.monotonic()
                memory.fits()
            if job.served > (most := settings.job_seconds()):
                raise EnsyError(
                    f"This server stops a job after {most / 60:g} minutes. Choose a smaller one, or run ENSy "
                    "on your own machine."
                )

        for_visitor.set(True)
        try:
            with memory.claim(lambda: self._aside(job)) as claim:
                step_aside.set(claim.aside)
                self._take_turn(job)
                memory.make_room(0, progress) if job.heavy else memory.fits()
                for data in work(progress):
                    job.data, job.step = data, job.step + 1
        except _Dropped:
            pass
        except EnsyError as error:
            job.error = str(error)
        except Exception as error:  # its message may quote a prompt, so the log gets only where it arose
            where = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("Job %s failed with %s\n%s", job.key, type(error), where)
            job.error = f"The computation failed ({type(error).__name__}). The server's log has the details."
        finally:
            with self._changed:
                job.done = True
                self._give_up_turn(job)
                self._rest_soon()

    def _rest_soon(self) -> None:
        self._rest.cancel()
        self._rest = threading.Timer(_REST, lambda: len(self) or memory.hand_back())
        self._rest.daemon = True
        self._rest.start()

    def _take_turn(self, job: Job) -> None:
        with self._changed:
            self._give_up_turn(job)
            while True:
                if not _wanted(job):
                    self._jobs.pop(job.key, None)
                    raise _Dropped
                if job.aside or not job.heavy:
                    return
                if self._running is None and self._line()[0] is job:
                    self._running, self._since = job, time.monotonic()
                    return
                self._changed.wait(1)

    def _give_up_turn(self, job: Job) -> None:
        if self._running is job:
            job.served += time.monotonic() - self._since
            self._running = None
        self._changed.notify_all()

    def _line(self) -> list[Job]:
        ready = (job for job in self._jobs.values() if job.heavy and not job.done and not job.aside)
        return sorted(ready, key=lambda job: job.place + job.served // self._quantum)

    @contextmanager
    def _aside(self, job: Job) -> Iterator[None]:
        with self._changed:
            job.aside = True
            self._give_up_turn(job)
        yield
        job.aside = False
        self._take_turn(job)


def _wanted(job: Job) -> bool:
    return any(until > time.monotonic() for until in job.tickets.values())
