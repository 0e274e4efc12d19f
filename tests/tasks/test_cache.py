import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from ensy_core import tasks
from ensy_core.base import disk
from ensy_core.base.packing import pack, unpack
from ensy_core.files.texts import example
from ensy_core.geometry.engines import ENGINES, Parameter
from ensy_core.spaces.embedding import CHUNK, chunk_key, encoder_for
from ensy_core.spaces.row_table import row_table
from ensy_core.spaces.space import Origin, Space
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("ENSY_CACHE_DIR", str(tmp_path))
    return tmp_path


@given(
    labels=st.lists(st.text()), vectors=arrays.arrays(np.float32, arrays.array_shapes(min_dims=2, min_side=0))
)
def test_packing_keeps_everything(labels, vectors):
    back = unpack(pack(Space(row_table(labels, {"c": labels}), vectors.T, Origin("x"))), Space)
    assert (back.labels, back.columns, back.origin) == (labels, {"c": labels}, Origin("x"))
    np.testing.assert_array_equal(back.vectors, vectors.T, strict=True)


def test_a_truncated_entry_is_computed_again(cache):
    assert disk.remember("key", list[int], lambda: [1] * 999) == [1] * 999
    assert disk.remember("key", list[int], lambda: [2]) == [1] * 999
    (file,) = cache.rglob("output.pkl")
    file.write_bytes(file.read_bytes()[:500])
    assert disk.remember("key", list[int], lambda: [3]) == [3]
    assert disk.remember("key", list[int], lambda: [4]) == [3]


def test_a_cache_that_cannot_be_written_or_vanishes_only_costs_time(cache, monkeypatch):
    disk.write("key", b"old")
    shutil.rmtree(cache)
    assert disk.remember("key", int, lambda: 1) == disk.remember("key", int, lambda: 2) == 1
    (cache / "file").touch()  # permissions would not stop root
    monkeypatch.setenv("ENSY_CACHE_DIR", str(cache / "file" / "cache"))
    assert [disk.remember("key", int, lambda n=n: n) for n in (3, 4)] == [3, 4]


def in_python(script):
    return subprocess.Popen([sys.executable, "-c", f"from ensy_core.base import disk\n{script}"])


def test_a_full_disk_leaves_no_half_entry(cache):
    pytest.importorskip("resource")
    script = """import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
assert disk.remember("key", list[int], lambda: [1] * 9999) == [1] * 9999"""
    assert in_python(script).wait() == 0
    assert disk.read("key") is None
    assert disk.remember("key", list[int], lambda: [2]) == disk.remember("key", list[int], list) == [2]


def test_two_processes_share_a_cache_while_it_is_pruned(cache, monkeypatch):
    monkeypatch.setenv("ENSY_CACHE_LIMIT", "100K")
    script = """for n in [*range(10)] * 20:
    assert disk.remember(str(n), list[int], lambda: [n] * 9999) == [n] * 9999"""
    assert [process.wait() for process in [in_python(script), in_python(script)]] == [0, 0]


def test_the_cache_keeps_to_its_size(cache, monkeypatch):
    monkeypatch.setenv("ENSY_CACHE_LIMIT", "100K")
    for number in range(8):
        disk.write(str(number), bytes(30_000))
    assert sum(file.stat().st_size for file in cache.rglob("*.pkl")) <= 102_400
    assert (disk.read("0"), disk.read("7")) == (None, bytes(30_000))


def test_keys_tell_requests_apart_but_not_spellings():
    usual = ProjectRequest(model="gpt2")
    assert ProjectRequest(model=" openai-community/GPT2", parameters={"seed": 42}).key() == usual.key()
    changes = [{"model": "bert"}, {"engine": "pca"}, {"parameters": {"seed": 1}}, {"without": ["ad"]}, {}]
    assert len({ProjectRequest(**{"model": "gpt2", **change}).key() for change in changes}) == len(changes)


def test_shipped_files_are_those_asked_for_and_stay_small(hub):
    wanted = {disk.shipped_file(task.key()) for name in tasks.names() for task in tasks.load(name).shipped()}
    texts = [*dict.fromkeys(example().labels)]
    chunks = (texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK))
    wanted |= {disk.shipped_file(chunk_key(encoder_for("minilm"), chunk)) for chunk in chunks}
    assert wanted == set(disk.SHIPPED.iterdir())
    assert sum(file.stat().st_size for file in wanted) < 10e6


# Stochastic engines take another path on another processor, as they do with another seed.
@pytest.mark.parametrize(
    ("model", "engine", "tolerance"),
    [("bert", "pca", 1e-3), ("smollm2", "isomap", 1e-3), ("gpt2", "tsne", 0.03)],
)
def test_shipped_projections_can_be_recomputed(model, engine, tolerance):
    task = ProjectRequest(model=model, engine=engine)
    shipped, (fresh,) = results.run(task), task.steps(lambda *_: None)
    assert (fresh.labels, fresh.origin) == (shipped.labels, shipped.origin)
    assert fresh.quality.q_nx[10] == pytest.approx(shipped.quality.q_nx[10], abs=tolerance)


@pytest.mark.parametrize("name", ["project", "stability", "token_map"])
def test_a_key_changes_with_an_engines_frozen_parameters(name, monkeypatch):
    request = tasks.load(name)(**{"projection": "umap"} if name == "token_map" else {})
    before = request.key()
    monkeypatch.setitem(ENGINES["umap"].parameters, "min_dist", Parameter(0.2, 0.0, 1.0, ""))
    assert request.key() != before
