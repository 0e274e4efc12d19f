import threading
import time

from support.browser import wait_until

from ensy_core.base.background import in_background
from ensy_core.base.errors import EnsyError
from ensy_core.sidecar.jobs import Jobs


class Work:
    """Reports progress until it is told to finish."""

    def __init__(self, finished=False):
        self.finish, self.ticks, self.runs = threading.Event(), 0, 0
        if finished:
            self.finish.set()

    def __call__(self, progress):
        self.runs += 1
        yield b"partial"
        while not self.finish.wait(0.002):
            progress("Working", 0.5)
            self.ticks += 1
        yield b"whole"


def test_identical_requests_compute_once_and_see_partial_results():
    jobs, work = Jobs(), Work()
    (job,) = {jobs.join("key", f"visitor {number}", work) for number in range(30)}
    wait_until(lambda: work.ticks)
    assert (job.data, jobs.status(job).stage) == (b"partial", "Working")
    work.finish.set()
    wait_until(lambda: job.done)
    assert (job.data, work.runs) == (b"whole", 1)


def test_heavy_jobs_wait_in_order_and_light_ones_do_not():
    jobs, first = Jobs(quantum=60), Work()
    queued = [
        jobs.join(name, name, work) for name, work in zip("abc", (first, Work(True), Work(True)), strict=True)
    ]
    light = jobs.join("d", "d", Work(True), heavy=False)
    wait_until(lambda: light.done and first.ticks > 20)
    assert [(jobs.status(job).ahead, job.step) for job in queued] == [(0, 1), (1, 0), (2, 0)]
    first.finish.set()
    wait_until(lambda: len(jobs) == 0)


def test_a_long_job_lets_a_short_one_pass_but_never_runs_beside_it():
    jobs, long = Jobs(quantum=0.2), Work()
    jobs.join("long", "a", long)
    wait_until(lambda: long.ticks)
    seen = []

    def watch(progress):
        seen.append(long.ticks)
        time.sleep(0.05)
        seen.append(long.ticks)
        yield b""

    job = jobs.join("short", "b", watch)
    wait_until(lambda: job.done and long.ticks > seen[0])
    assert seen[0] == seen[1]
    long.finish.set()


def test_a_visitor_with_many_jobs_takes_turns_with_the_others():
    jobs, first, order = Jobs(quantum=60), Work(), []
    jobs.join("first", "z", first)
    for ticket in ("a:0", "a:1", "a:2", "b:0", "b:1", "c:0"):
        jobs.join(ticket, ticket, lambda _, ticket=ticket: iter([order.append(ticket)]))
    first.finish.set()
    wait_until(lambda: len(jobs) == 0)
    assert order == ["a:0", "b:0", "c:0", "a:1", "b:1", "a:2"]


def test_the_host_can_limit_how_long_a_job_runs(monkeypatch):
    monkeypatch.setenv("ENSY_JOB_MINUTES", "0.001")
    job = Jobs().join("key", "a", Work())
    wait_until(lambda: job.done)
    assert "stops a job after 0.001 minutes" in job.error


def test_a_job_is_dropped_when_its_last_visitor_moves_on():
    jobs, work = Jobs(), Work()
    old = jobs.join("old", "a", work)
    jobs.join("old", "b", work)
    jobs.join("new", "a", Work(True))
    wait_until(lambda: work.ticks > 20)
    assert not old.done
    jobs.join("new", "b", Work(True))
    wait_until(lambda: old.done)
    assert (old.data, jobs.find("old")) == (b"partial", None)


def test_a_job_is_dropped_when_nobody_polls():
    job = Jobs(lease=0.1).join("key", "a", Work())
    wait_until(lambda: job.done)
    assert job.data != b"whole"


def test_a_download_holds_up_nobody_and_is_shared():
    jobs, arrived, downloads = Jobs(quantum=60), threading.Event(), []

    def needs_download(progress):
        yield in_background(
            "file", "Downloading", lambda _: downloads.append(arrived.wait()) or b"x", progress
        )

    waiting = [jobs.join(name, name, needs_download) for name in "ab"]
    other = jobs.join("c", "c", Work(True))
    wait_until(lambda: other.done)
    assert not any(job.done for job in waiting)
    arrived.set()
    wait_until(lambda: len(jobs) == 0)
    assert ([job.data for job in waiting], downloads) == ([b"x", b"x"], [True])


def test_a_failure_is_a_sentence_and_can_be_tried_again(caplog):
    def refuse(progress):
        raise EnsyError("No.")

    def crash(progress):
        raise KeyError("a SECRET prompt".lower())

    jobs = Jobs()
    refused, crashed = jobs.join("a", "a", refuse), jobs.join("b", "b", crash)
    wait_until(lambda: len(jobs) == 0)
    assert refused.error == "No."
    assert "KeyError" in crashed.error
    assert "secret" not in crashed.error + caplog.text
    assert "in crash" in caplog.text
    jobs.leave("a")
    again = jobs.join("a", "a", Work(True))
    wait_until(lambda: again.done)
    assert (again.error, again.data) == (None, b"whole")
