import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from support.browser import wait_until

import ensy_core as ensy
from ensy_core.base import memo, memory
from ensy_core.base.packing import digest
from ensy_core.sidecar.jobs import Jobs

GB = 1e9


class Thing:
    alive = None  # a set of its own for each test

    def __init__(self, size=0.5 * GB):
        self.size = size
        self.alive.add(self)


@pytest.fixture
def small(monkeypatch, forget):
    """A machine of 2.7 GB, of which the libraries take 0.8: two things fit beside a job, and three do not."""
    monkeypatch.setenv("ENSY_MEMORY_GB", "2.7")
    forget()
    monkeypatch.setattr(memory, "used", lambda: 0.8 * GB + sum(thing.size for thing in list(Thing.alive)))
    monkeypatch.setattr(Thing, "alive", weakref.WeakSet())


def holder(keys, finish):
    def work(job):
        for key in keys:
            memo.get((key,), lambda: memory.make_room(0.5 * GB) or Thing())
        while not finish.wait(0.002):
            job.progress("Holding", 0)
        return b"done"

    return work


def test_the_least_recently_used_value_goes_first_whatever_its_kind(small):
    old, new = weakref.ref(memo.get(("a",), Thing)), weakref.ref(memo.get(("b",), Thing))
    memo.get(("a",), Thing)
    memory.make_room(0)
    assert (old() is None, new() is None) == (False, False)
    memory.make_room(0.5 * GB)
    assert (old() is None, new() is None) == (False, True)


def test_a_job_waits_for_memory_that_a_paused_one_holds(small):
    jobs, finish, at_once = Jobs(quantum=0.05), threading.Event(), threading.Event()
    at_once.set()
    first = jobs.join("1", "1", holder("ab", finish))
    wait_until(lambda: first.stage == "Holding")
    large = jobs.join("2", "2", holder("c", at_once))
    wait_until(lambda: "free memory" in large.stage)
    finish.set()
    wait_until(lambda: large.done)
    assert (first.value, large.value, len(Thing.alive)) == (b"done", b"done", 2)


def test_a_short_job_passes_where_a_large_one_waits(small):
    jobs, finish = Jobs(quantum=0.05), threading.Event()
    first = jobs.join("1", "1", holder("ab", finish))
    wait_until(lambda: first.stage == "Holding")
    grown = Thing(0.15 * GB)  # the first has taken more than it asked for
    large = jobs.join("2", "2", lambda job: memory.make_room(0.11 * GB) or b"done")
    short = jobs.join("3", "3", lambda job: b"done")
    wait_until(lambda: short.done and "free memory" in large.stage, 5)
    finish.set()
    wait_until(lambda: large.done)
    assert grown in Thing.alive


def test_idle_values_go_while_a_job_grows(small):
    idle, jobs = weakref.ref(memo.get(("a",), Thing)), Jobs()

    def work(job):
        assert idle() is not None
        grown = Thing(0.8 * GB)
        wait_until(lambda: job.progress("Growing", 0) or idle() is None, 5)
        return str(grown.size).encode()

    job = jobs.join("1", "1", work)
    wait_until(lambda: job.done)
    assert job.error is None


def test_an_upload_gets_room_or_a_sentence(small, api):
    idle, _busy = weakref.ref(memo.get(("a",), Thing)), Thing()
    assert (api.post("/api/room", params={"size": int(0.5 * GB)}).status_code, idle()) == (200, None)
    assert "short of memory" in api.post("/api/room", params={"size": int(GB)}).json()["error"]


def test_words_that_were_dropped_come_back_without_their_model(monkeypatch, forget):
    before = ensy.word_space("gpt2")
    forget()
    monkeypatch.setattr("ensy_core.models.stored.read_rows", pytest.fail)
    after = ensy.word_space("gpt2")
    assert after is not before
    assert digest(after) == digest(before)


def test_jobs_that_all_want_more_do_not_wait_for_each_other_for_ever(small):
    jobs, finish = Jobs(quantum=0.001), threading.Event()
    started = [jobs.join(keys, keys, holder(keys, finish)) for keys in ("abc", "def", "ghi")]
    wait_until(lambda: any(job.stage == "Holding" for job in started))
    finish.set()
    wait_until(lambda: len(jobs) == 0, 10)
    assert [job.value for job in started] == [b"done"] * 3


def test_a_class_that_is_short_of_memory_is_served_in_order(small):
    jobs, finish, order, _full = Jobs(), threading.Event(), [], Thing(1.4 * GB)
    jobs.join("first", "first", holder("", finish))
    for name in "abcdefgh":
        jobs.join(name, name, lambda job, name=name: order.append(name))
    finish.set()
    wait_until(lambda: len(jobs) == 0, 10)
    assert order == list("abcdefgh")


def test_eviction_really_returns_memory(monkeypatch, forget):
    forget()
    memo.get(("table",), lambda: np.ones(40_000_000))
    before = memory.used()
    monkeypatch.setenv("ENSY_MEMORY_GB", f"{before / GB:.3f}")
    memory.fits()
    assert memory.used() < before - 0.3 * GB


def test_a_sidecar_at_rest_hands_back_the_room_that_its_jobs_worked_in(monkeypatch):
    jobs, finish, calls = Jobs(quantum=0.01), threading.Event(), []
    monkeypatch.setattr("ensy_core.sidecar.jobs._REST", 0.01)

    def hand_back():
        if getattr(threading.current_thread(), "interval", None) == 0.01:  # not an earlier test's timer
            calls.append(len(jobs))

    monkeypatch.setattr(memory, "hand_back", hand_back)
    jobs.join("1", "1", holder("", finish))
    short = jobs.join("2", "2", lambda job: b"done")
    wait_until(lambda: short.done)
    finish.wait(0.1)
    finish.set()
    wait_until(lambda: 0 in calls, 5)
    assert set(calls) == {0}


FIRST_MODEL = """
import weakref
import ensy_core as ensy
from ensy_core.base import memory

memory.dedicate(computing=True)
weight = weakref.ref(next(ensy.load_model("distilgpt2").network().module.parameters()))
ensy.swarm("distilgpt2", "Once", particles=2, steps=2)
print(weight() is not None)
memory.fits(1e15)
print(weight() is not None)
"""


def test_a_process_can_evict_the_model_that_it_imported_the_libraries_for():
    alive = subprocess.run([sys.executable, "-c", FIRST_MODEL], capture_output=True, text=True, check=True)
    assert alive.stdout.split() == ["True", "False"]


def test_a_vocabulary_too_large_is_refused_with_its_size(monkeypatch):
    monkeypatch.setenv("ENSY_MEMORY_GB", "1.4")
    with pytest.raises(ensy.EnsyError, match=r"0\.\d+ GB.*fewer words"):
        ensy.load_space("gpt2", words="all")
