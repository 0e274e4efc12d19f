import multiprocessing
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import ensy_core as ensy
from ensy_core.base.progress import silent
from ensy_core.geometry import blocks


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_overlapping_calls_leave_blas_as_they_found_it(monkeypatch):
    monkeypatch.setattr(blocks, "pool", lambda: type("InPlace", (), {"map": map}))
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        blocks.for_blocks(1, 1, lambda _: (first_in.set(), second_in.wait()), "", silent)
        first_out.set()

    with threadpool_limits(2, "blas"):
        threading.Thread(target=first).start()
        first_in.wait()
        blocks.for_blocks(1, 1, lambda _: (second_in.set(), first_out.wait()), "", silent)
        assert blas_threads() == {2}


def kept(seed):
    vectors = np.random.default_rng(seed).normal(size=(700, 20))
    return ensy.coranking(vectors, vectors[:, :3]).q_nx[10]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_a_forked_child_can_score_after_its_parent_did():
    expected, context = kept(0), multiprocessing.get_context("fork")
    found = context.Queue()
    (child := context.Process(target=lambda: found.put(kept(0)), daemon=True)).start()
    try:
        assert found.get(timeout=20) == expected
    finally:
        child.kill()
