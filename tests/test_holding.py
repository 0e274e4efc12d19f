import gc
import tempfile
import weakref

import numpy as np
import pytest

import ensy_core as ensy
from ensy_core.ui.holding import Held, size_of


@pytest.fixture(autouse=True)
def _fifteen_megabytes(monkeypatch):
    monkeypatch.setenv("ENSY_MEMORY_GB", "0.3")


def space(seed):
    """2 MB of numbers, and 2 MB of labels, which a page holds twice."""
    labels = [f"{seed} {row:1000}" for row in range(2000)]
    return ensy.make_space(labels, np.random.default_rng(seed).normal(size=(2000, 250)))


def test_sizes_count_text_and_arrays():
    assert size_of(space(0)) == pytest.approx(6e6, rel=0.05)


def test_what_is_past_the_budget_goes_to_disk_with_its_downloads_and_comes_back_whole():
    def page(seed):
        result = Held(value := space(seed))
        return weakref.ref(value), result, Held({"CSV": lambda: value.labels[7]}, made_from=[result])

    pages = [page(seed) for seed in range(6)]
    gc.collect()
    assert [alive() is not None for alive, _, _ in pages] == [False] * 4 + [True] * 2
    for seed, (_, result, downloads) in enumerate(pages):
        np.testing.assert_array_equal(result.get().vectors, space(seed).vectors)
        assert downloads.get()["CSV"]() == space(seed).labels[7]


def test_without_a_disk_nothing_is_lost(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    held = [Held(space(seed)) for seed in range(4)]
    assert [each.get().labels[0][0] for each in held] == list("0123")
