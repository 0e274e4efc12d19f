"""Real tasks through the real queue, for people who leave, return and ask for too much."""

import signal
import subprocess
import sys
import threading
import time

import httpx
import pytest
from support.browser import running_sidecar, wait_until

import ensy_core as ensy
from ensy_core.sidecar.client import Client


@pytest.fixture
def client(api):
    (client := Client("http://127.0.0.1", None))._http = api
    return client


@pytest.mark.parametrize("pause", [0, 0.01, 0.1])
def test_a_swarm_that_was_left_half_done_is_whole_for_the_next_visitor(client, pause):
    request = ensy.request("swarm", model="distilgpt2", prompt=f"After {pause} s", particles=8, steps=40)
    _, half = wait_until(lambda: (reply := client.poll(request, "a:1", 1))[1] and reply)
    assert len(half.columns) < 40
    client.leave(["a:1"])
    time.sleep(pause)
    assert len(client.run(request).columns) == len(ensy.run(request).columns) == 40


@pytest.mark.parametrize(
    ("task", "body"),
    [
        ("word2vec_map", {"epochs": 100, "window": 20, "dimensions": 20}),
        ("features", {"model": "distilgpt2"}),
    ],
)
def test_training_is_a_job_that_stops_when_its_caller_hangs_up(task, body):
    with running_sidecar() as sidecar, httpx.Client(base_url=sidecar.url, trust_env=False) as http:

        def jobs():
            return http.get("/api/health").json()["jobs"]

        poll, hurry = Client(sidecar.url, None), ensy.request(task, **body)
        wait_until(lambda: poll.poll(hurry, "a:1", 0.2)[0].stage.startswith(("Training", "Running")), 120)
        with pytest.raises(httpx.ReadTimeout):
            http.post(f"/api/{task}", json=body, timeout=0.3)
        assert jobs() > 1
        poll.leave(["a:1"])
        wait_until(lambda: jobs() == 0, 5)


def test_ctrl_c_stops_training_in_python():
    script = """import signal, threading, ensy_core as ensy
signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background inherits none
try:
    request = ensy.request("word2vec_map", epochs=100, window=20, dimensions=20, seed=3)
    ensy.run(request, lambda stage, _: stage.startswith("Training") and print(flush=True))
except KeyboardInterrupt:
    print([thread.name for thread in threading.enumerate() if "ThreadPool" not in thread.name])"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10)[0].strip() == "['MainThread']"


OVERSIZED = [
    ("project", {"engine": "isomap", "words": "all"}, "at most 10,000 points"),
    ("project", {"engine": "isomap", "words": 15_000}, "at most 10,000 points"),
    ("stability", {"engine": "pca"}, "has no seed"),
    ("swarm", {"model": "gpt2", "prompt": "word " * 2000}, "too long"),
    ("field", {"model": "bert"}, "encoder-only"),
    ("contrast", {"model": "gpt2", "prompt2": "word " * 2000}, "too long"),
    ("context", {"sentences": "a " * 2000}, "1,000 words"),
    ("word2vec", {"epochs": 100, "dimensions": 1000, "min_count": 1}, "checkpoints of"),
    ("word2vec_map", {"epochs": 100, "dimensions": 1000, "min_count": 1}, "checkpoints of"),
]


@pytest.mark.parametrize(("task", "body", "cause"), OVERSIZED, ids=[case[0] for case in OVERSIZED])
def test_what_is_too_large_is_refused_before_it_queues(api, client, monkeypatch, task, body, cause):
    monkeypatch.setenv("ENSY_MEMORY_GB", "40")
    release = threading.Event()
    blocker = api.app.state.jobs.join("large", "other", lambda job: release.wait(30), lease=60)
    with pytest.raises(ensy.EnsyError, match=cause):
        client.run(ensy.request(task, **body))
    assert blocker.live
    release.set()
