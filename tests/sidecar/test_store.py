import os
import time

import numpy as np
import pytest

import ensy_core as ensy
from ensy_core.base import store
from ensy_core.base.packing import pack

TEXT = " ".join(f"word{number % 40} of{number % 7}" for number in range(3000))


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("ENSY_STORE_DIR", str(tmp_path / "store"))
    return tmp_path / "store"


def upload(api, seed):
    space = ensy.make_space([*map(str, range(200))], np.random.default_rng(seed).normal(size=(200, 50)))
    return api.put("/api/spaces", content=pack(space)).json()


def pca(api, name):
    return api.post("/api/project", json={"model": name, "engine": "pca"}).json()


@pytest.mark.parametrize("cache", ["unwritable", "tiny"])
def test_what_visitors_bring_needs_no_cache(api, folder, forget, monkeypatch, tmp_path, cache):
    (tmp_path / "unwritable").touch()
    monkeypatch.setenv("ENSY_CACHE_DIR", str(tmp_path / cache / "cache"))
    monkeypatch.setenv("ENSY_CACHE_LIMIT", "1K")
    corpus = api.post("/api/word2vec_text", json={"text": TEXT}).json()["corpus"]
    first, *_ = [upload(api, seed)["name"] for seed in range(6)]
    forget()
    assert len(pca(api, first)["nodes"]) == 200
    assert len(api.post("/api/word2vec", json={"corpus": corpus, "epochs": 2}).json()["losses"]) == 2


def test_a_full_store_refuses_the_new_upload_and_keeps_the_earlier_ones(api, folder, forget, monkeypatch):
    monkeypatch.setenv("ENSY_STORE_LIMIT", "100K")
    first, second, third = (upload(api, seed) for seed in range(3))
    assert "no room for more uploads" in third["error"]
    assert upload(api, 0) == first  # it takes no more room
    forget()
    assert [pca(api, each["name"])["status"] for each in (first, second)] == ["STABLE"] * 2


def test_a_store_that_cannot_be_written_says_so_at_once(api, folder):
    folder.touch()
    assert "ENSY_STORE_DIR" in upload(api, 0)["error"]


def test_an_upload_lasts_for_the_stated_days_after_its_last_use(api, folder, forget):
    used, unused = (upload(api, seed)["name"] for seed in (10, 11))
    for file in folder.glob("*/*"):
        os.utime(file, (time.time() - 7.1 * 86_400,) * 2)
    pca(api, used)
    store.expire()
    forget()
    assert api.post("/api/anisotropy", json={"model": used}).is_success
    assert "keeps uploads for 7 days" in pca(api, unused)["error"]


def test_a_name_cannot_lead_out_of_the_store(api, folder):
    upload(api, 0)
    (folder / "secret").write_text(TEXT)
    assert "not on the server" in api.post("/api/word2vec", json={"corpus": "text:/../../secret"}).text
