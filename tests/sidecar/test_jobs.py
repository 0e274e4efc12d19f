import threading
import time
from collections import Counter

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, consumes, invariant, rule
from support.browser import wait_until

from ensy_core.base.errors import EnsyError
from ensy_core.base.job import running, shared
from ensy_core.sidecar.jobs import Jobs


class Work:
    """Reports progress until it is told to finish."""

    def __init__(self, finished=False):
        self.finish, self.ticks, self.runs, self.ended = threading.Event(), 0, 0, 0
        if finished:
            self.finish.set()

    def __call__(self, job):
        job.publish(b"partial")
        return self.compute(job.progress)

    def compute(self, progress):
        self.runs += 1
        try:
            while not self.finish.wait(0.002):
                progress("Working", 0.5)
                self.ticks += 1
        finally:
            self.ended += 1
        return b"whole"

    def needed(self, lane="quick"):
        """A job's work that needs this one's result, as a library function would ask for it."""
        return lambda job: shared(self, self.compute, job.progress, lane)


def status(jobs, job):
    return jobs.look(job)[0]


def test_identical_requests_compute_once_and_see_partial_results():
    jobs, work = Jobs(), Work()
    (job,) = {jobs.join("key", f"visitor {number}", work) for number in range(30)}
    wait_until(lambda: work.ticks)
    assert (job.value, status(jobs, job).stage) == (b"partial", "Working")
    work.finish.set()
    wait_until(lambda: job.done)
    assert (job.value, work.runs) == (b"whole", 1)


def test_heavy_jobs_wait_in_order_and_quick_ones_pass():
    jobs, first = Jobs(quantum=60), Work()
    queued = [
        jobs.join(name, name, work) for name, work in zip("abc", (first, Work(True), Work(True)), strict=True)
    ]
    quick = jobs.join("d", "d", Work(True), "quick")
    wait_until(lambda: quick.done and first.ticks > 20)
    assert [(status(jobs, job).ahead, job.step) for job in queued] == [(0, 1), (1, 0), (2, 0)]
    first.finish.set()
    wait_until(lambda: len(jobs) == 0)


def test_quick_jobs_queue_too_and_one_that_takes_long_becomes_heavy(monkeypatch):
    jobs, works = Jobs(quantum=60), [Work() for _ in range(6)]
    started = [jobs.join(work, str(number), work, "quick") for number, work in enumerate(works)]
    wait_until(lambda: all(work.ticks > 5 for work in works[:4]))
    assert [work.runs for work in works[4:]] == [0, 0]
    monkeypatch.setattr("ensy_core.sidecar.jobs._QUICK", 0.01)
    wait_until(lambda: {job.lane for job in started} == {"heavy"})
    assert sum(job.since is not None for job in started) <= 1
    for work in works:
        work.finish.set()
    wait_until(lambda: len(jobs) == 0)


def test_a_long_job_lets_a_short_one_pass_but_never_runs_beside_it():
    jobs, long, seen = Jobs(quantum=0.2), Work(), []
    jobs.join("long", "a", long)
    wait_until(lambda: long.ticks)

    def watch(job):
        seen.append(long.ticks)
        time.sleep(0.05)
        seen.append(long.ticks)

    job = jobs.join("short", "b", watch)
    wait_until(lambda: job.done and long.ticks > seen[0])
    assert seen[0] == seen[1]
    long.finish.set()


def test_a_visitor_with_many_jobs_takes_turns_with_the_others():
    jobs, first, order = Jobs(quantum=60), Work(), []
    jobs.join("first", "z", first)
    for ticket in ("a:0", "a:1", "a:2", "b:0", "b:1", "c:0"):
        jobs.join(ticket, ticket, lambda _, ticket=ticket: order.append(ticket))
    first.finish.set()
    wait_until(lambda: len(jobs) == 0)
    assert order == ["a:0", "b:0", "c:0", "a:1", "b:1", "a:2"]


@pytest.mark.parametrize("lane", ["heavy", "quick"])
@pytest.mark.parametrize("indirect", [False, True])
def test_the_host_can_limit_how_long_any_job_runs(monkeypatch, lane, indirect):
    monkeypatch.setenv("ENSY_JOB_MINUTES", "0.001")
    job = Jobs().join("key", "a", Work().needed() if indirect else Work(), lane)
    wait_until(lambda: job.done)
    assert ("stops a job after 0.001 minutes" in job.error, job.value) == (True, None)


def test_a_job_is_dropped_when_its_last_visitor_leaves_and_never_says_that_it_is_done():
    jobs, work = Jobs(), Work()
    old = jobs.join("old", "a", work)
    jobs.join("old", "b", work)
    jobs.withdraw("a")
    wait_until(lambda: work.ticks > 20)
    assert old.live
    jobs.withdraw("b")
    wait_until(lambda: work.ended)
    assert (status(jobs, old).done, jobs.find("old")) == (False, None)


def test_a_job_is_dropped_when_nobody_polls():
    work = Work()
    job = Jobs(lease=0.1).join("key", "a", work)
    wait_until(lambda: work.ended)
    assert not job.done


def test_a_late_poll_neither_revives_its_job_nor_drops_the_next():
    jobs, old, new = Jobs(), Work(), Work()
    jobs.join("old", "a:1", old)
    jobs.withdraw("a:1")
    job = jobs.join("new", "a:2", new)
    late = jobs.join("old", "a:1", old)
    wait_until(lambda: new.ticks > 5)
    assert (status(jobs, late).done, job.live, len(jobs)) == (False, True, 1)
    new.finish.set()


def test_whoever_asks_for_a_job_that_is_being_dropped_gets_the_whole_result():
    jobs, unwinding, go_on = Jobs(), threading.Event(), threading.Event()

    def slow_to_stop(job):
        try:
            return Work()(job)
        finally:
            unwinding.set()
            go_on.wait()

    jobs.join("key", "a", slow_to_stop)
    wait_until(lambda: jobs.find("key").step)
    jobs.withdraw("a")
    unwinding.wait()
    job = jobs.join("key", "b", Work(True))
    go_on.set()
    wait_until(lambda: job.done)
    assert job.value == b"whole"


def test_shared_work_is_a_job_that_outlasts_one_request_but_not_its_last_reader():
    jobs, work = Jobs(), Work()
    jobs.join("a word", "a:1", work.needed(), "quick")
    wait_until(lambda: work.ticks)
    assert len(jobs) == 2
    jobs.withdraw("a:1")
    wait_until(lambda: len(jobs) == 1)
    second = jobs.join("another word", "a:2", work.needed(), "quick")
    wait_until(lambda: second.stage == "Working")
    jobs.withdraw("a:2")
    wait_until(lambda: len(jobs) == 0, 2)
    assert (work.runs, work.finish.is_set()) == (1, False)


def test_a_download_holds_up_nobody_is_shared_and_outlives_its_readers():
    jobs, download = Jobs(quantum=60), Work()
    waiting = [jobs.join(name, name, download.needed("download")) for name in "ab"]
    other = jobs.join("c", "c", Work(True))
    wait_until(lambda: other.done)
    assert not any(job.done for job in waiting)
    jobs.withdraw("a"), jobs.withdraw("b")
    time.sleep(1.5)
    later = jobs.join("d", "d", download.needed("download"))
    wait_until(lambda: later.stage == "Working")
    download.finish.set()
    wait_until(lambda: later.done)
    assert (later.value, download.runs) == (b"whole", 1)


def test_a_job_that_waits_for_the_network_gives_up_its_turn():
    jobs, answered = Jobs(quantum=60), threading.Event()

    def ask(job):
        with running.get().waiting():
            answered.wait()

    asking, other = jobs.join("a", "a", ask), jobs.join("b", "b", Work(True))
    wait_until(lambda: other.done)
    answered.set()
    wait_until(lambda: asking.done)


def test_in_a_script_shared_work_runs_in_the_callers_thread_so_that_ctrl_c_stops_it():
    assert shared("key", lambda _: threading.current_thread(), print) is threading.current_thread()


def test_a_failure_is_a_sentence_and_can_be_tried_again(caplog):
    def refuse(job):
        raise EnsyError("No.")

    def crash(job):
        raise KeyError("a SECRET prompt".lower())

    jobs = Jobs()
    refused, crashed = jobs.join("a", "a", refuse), jobs.join("b", "b", crash)
    wait_until(lambda: len(jobs) == 0)
    assert refused.error == "No."
    assert "KeyError" in crashed.error
    assert "secret" not in crashed.error + caplog.text
    assert "in crash" in caplog.text
    again = jobs.join("a", "a again", Work(True))
    wait_until(lambda: again.done)
    assert (again.error, again.value) == (None, b"whole")


KEYS = st.sampled_from("abcd")


class ImpatientVisitors(RuleBasedStateMachine):
    """Jobs a and b are heavy and c and d are quick; b and d need one shared job."""

    waiting, gone = Bundle("waiting"), Bundle("gone")

    def __init__(self):
        super().__init__()
        self.jobs, self.tickets, self.issued = Jobs(quantum=0.004), {}, 0
        self.finished, self.crashing, self.crashed = set(), set(), set()
        self.computing, self.faults = Counter(), []

    def work(self, key):
        def compute(job):
            job.publish(f"part of {key}")
            if key in "bd":
                shared("table", lambda progress: [progress("Reading", 0), time.sleep(0.002)], job.progress)
            while key not in self.finished:
                job.progress("Working", 0)
                lane = job.lane
                self.computing[lane] += 1
                self.faults += ["two heavy jobs at once"] * (self.computing["heavy"] > 1)
                time.sleep(0.001)
                self.computing[lane] -= 1
                if key in self.crashing:
                    self.crashed.add(key)
                    raise EnsyError(f"{key} crashed")
            return f"all of {key}"

        return compute

    def ask(self, key, ticket):
        job = self.jobs.join(key, ticket, self.work(key), "heavy" if key in "ab" else "quick")
        found, value = self.jobs.look(job)
        if found.error:
            assert (found.error, key in self.crashed) == (f"{key} crashed", True)
        elif found.done:
            assert (value, key in self.finished) == (f"all of {key}", True)
        else:
            assert value in (None, f"part of {key}")
        return job

    @rule(target=waiting, key=KEYS, visitor=st.sampled_from("xyz"))
    def join(self, key, visitor):
        self.issued += 1
        ticket = f"{visitor}:{self.issued}"
        self.tickets[ticket] = self.ask(key, ticket)
        return key, ticket

    @rule(held=waiting)
    def poll(self, held):
        self.tickets[held[1]] = self.ask(*held)

    @rule(target=gone, held=consumes(waiting))
    def leave(self, held):
        del self.tickets[held[1]]
        self.jobs.withdraw(held[1])
        return held

    @rule(target=waiting, held=consumes(waiting), key=KEYS)
    def replace(self, held, key):
        return self.join(key, self.leave(held)[1][0])

    @rule(held=gone)
    def poll_late(self, held):
        assert not self.ask(*held).live

    @rule(key=KEYS)
    def finish(self, key):
        self.finished.add(key)

    @rule(key=KEYS)
    def crash_or_mend(self, key):
        self.crashing ^= {key}

    @rule()
    def let_time_pass(self):
        time.sleep(0.005)

    @invariant()
    def nobody_who_waits_loses_their_job(self):
        with self.jobs.changed:
            assert all(job.live or job.done for job in self.tickets.values())
        assert self.faults == []

    def teardown(self):
        wanted = {job.key for job in self.tickets.values()}
        self.finished |= wanted
        wait_until(lambda: len(self.jobs) == 0, 5)  # the others can only have been dropped
        assert all(job.error or job.value == f"all of {job.key}" for job in self.tickets.values())


TestImpatientVisitors = ImpatientVisitors.TestCase
TestImpatientVisitors.settings = settings(max_examples=60, stateful_step_count=30)


def test_jobs_that_waited_for_one_model_go_on_only_as_memory_allows(monkeypatch):
    jobs, loaded, holding, most = Jobs(quantum=0.01), threading.Event(), set(), []
    monkeypatch.setattr("ensy_core.base.memory.fits", lambda size=0: not holding)

    def work(job):
        shared("model", lambda _: loaded.wait(), job.progress)
        holding.add(job.key)
        for _ in range(5):
            time.sleep(0.02)
            job.progress("Working", 0)
            most.append(len(holding))
        holding.remove(job.key)

    class_of_four = [jobs.join(number, f"{number}:", work, lease=60) for number in range(4)]
    wait_until(lambda: all(job.aside for job in class_of_four))
    loaded.set()
    wait_until(lambda: all(job.done for job in class_of_four))
    assert most == [1] * 20
