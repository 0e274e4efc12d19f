"""The hub as users meet it: with Xet on, busy, or out of reach."""

import pytest
from huggingface_hub import constants

import ensy_core as ensy
from ensy_core.models import hub as hub_module
from ensy_core.models import table


@pytest.fixture
def lab(hub, tiny_model, forget):
    forget()
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    return hub


@pytest.mark.parametrize("xet", [False, True])
def test_rows_are_read_from_the_storage_and_not_from_the_hub(lab, monkeypatch, xet):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", not xet)
    monkeypatch.setattr(table, "_GAP", 0)  # a request for each row
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert len(ensy.load_space("lab/tiny")) > 200
    assert lab.requests <= 12
    assert lab.storage_tokens == {None}


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    "where",
    [
        "GET /api/models/lab/tiny",
        "/revision/",
        "HEAD /lab/tiny",
        "GET /lab/tiny",
        "GET storage",
        ".safetensors",
    ],
)
def test_a_busy_hub_is_waited_for(lab, tiny_model, monkeypatch, status, where):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    lab.busy[where] = [status] * 3
    assert ensy.load_space("lab/tiny").labels == ensy.load_space(tiny_model("qwen2")).labels
    assert lab.busy[where] == []
    lab.busy[where] = [status] * 2
    assert ensy.swarm("lab/tiny", "the", 2, 2).texts == ensy.swarm(tiny_model("qwen2"), "the", 2, 2).texts


def test_a_hub_that_stays_busy_is_a_sentence(lab, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    lab.busy["/"] = [429] * 100
    with pytest.raises(ensy.EnsyError, match="answered 429"):
        ensy.load_space("lab/tiny")


def test_a_failed_xet_download_is_a_sentence(lab, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)  # and the stand-in's storage refuses Xet
    with pytest.raises(ensy.EnsyError, match="lab/tiny"):
        ensy.swarm("lab/tiny", "the", 2, 2)
    assert "Bearer xet" in lab.storage_tokens


def test_a_model_that_is_whole_in_the_hubs_cache_loads_offline(lab, tiny_model, monkeypatch):
    from huggingface_hub import hf_hub_download

    for file in tiny_model("qwen2").iterdir():  # by another program, so ENSy has no list of its files
        hf_hub_download("lab/tiny", file.name)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub_module._commit.cache_clear()
    lab.requests = 0
    assert ensy.swarm("lab/tiny", "the", 2, 2).texts == ensy.swarm(tiny_model("qwen2"), "the", 2, 2).texts
    assert len(ensy.word_space("lab/tiny")) > 200
    with pytest.raises(ensy.EnsyError, match="not on this machine"):
        ensy.load_space("lab/other")
    assert lab.requests == 0
