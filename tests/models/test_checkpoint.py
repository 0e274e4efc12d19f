import json

import numpy as np
import pytest
import torch
import transformers
from support import tiny_models

import ensy_core as ensy
from ensy_core.base import devices
from ensy_core.models import kernels
from ensy_core.models.hub import locate
from ensy_core.models.loading import handle_of
from ensy_core.models.menu import MENU
from ensy_core.models.weights import loaded_size


def only_headers_were_sent(hub):
    return sum(sent for name, sent in hub.sent.items() if name.endswith(".safetensors")) < 10_000


def test_a_checkpoint_without_its_head_is_refused(tmp_path):
    config = tiny_models.build("qwen2", tmp_path) / "config.json"  # tied, so it stores no head
    config.write_text(json.dumps(json.loads(config.read_text()) | {"tie_word_embeddings": False}))
    with pytest.raises(ensy.EnsyError, match=r"lacks the weights “lm_head\.weight”"):
        ensy.swarm(tmp_path, "the", 2, 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"quant_method": "bitsandbytes", "load_in_4bit": True},
        {"quant_method": "gptq", "bits": 4},
        {"quant_method": "awq", "bits": 4},
        {"bits": 4, "group_size": 64},  # as MLX writes it
    ],
)
def test_a_quantised_model_is_refused_before_its_download(hub, tmp_path, settings):
    hub.repos["lab/small"] = tiny_models.build("qwen2", tmp_path / "small")
    config = tmp_path / "small/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"quantization_config": settings}))
    with pytest.raises(ensy.EnsyError, match="is quantised, and cannot run here"):
        ensy.swarm("lab/small", "the", 2, 1)
    assert only_headers_were_sent(hub)


VISION = {
    "mistral3": (
        "mistral",
        {"head_dim": 8},
        {"num_hidden_layers": 3, "num_attention_heads": 2, "head_dim": 8},
    ),
    "qwen3_vl": (
        "qwen3_vl_text",
        {
            "head_dim": 8,
            "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]},
        },
        {"depth": 3, "num_heads": 2, "out_hidden_size": 32, "deepstack_visual_indexes": [0]},
    ),
    "gemma3": ("gemma3_text", {"head_dim": 8}, {"num_hidden_layers": 3, "num_attention_heads": 2}),
}


@pytest.mark.parametrize("kind", VISION)
def test_a_model_that_also_sees_images_runs_its_text_model(tmp_path, kind):
    (text_kind, text, vision), tokenizer = VISION[kind], tiny_models.tokenizer_for("llama")
    config = transformers.AutoConfig.for_model(
        kind,
        text_config=tiny_models.SHAPE | text | {"model_type": text_kind, "vocab_size": len(tokenizer)},
        vision_config=vision | {"hidden_size": 16, "intermediate_size": 16},
    )
    (model := transformers.AutoModelForImageTextToText.from_config(config).eval()).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    field = ensy.vector_field(tmp_path, "the market", grid=4)
    expected = (
        model(torch.tensor([[*field.prompt_ids, id] for id in field.source_ids])).logits[:, -1].softmax(1)
    )
    np.testing.assert_allclose(field.probabilities, expected.topk(8).values.detach(), rtol=1e-3)
    assert field.notes == []


@pytest.mark.parametrize(("kind", "cause"), [("unheard_of", "cannot be loaded"), ("clip", "cannot run")])
def test_an_unloadable_kind_is_refused_before_its_download(hub, tmp_path, kind, cause):
    hub.repos["lab/odd"] = folder = tiny_models.build("llama", tmp_path / "odd")
    (folder / "config.json").write_text(json.dumps({"model_type": kind, "text_config": {}}))
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.load_model("lab/odd")
    assert only_headers_were_sent(hub)


def test_each_revision_and_dtype_has_results_of_its_own(hub, tiny_model, monkeypatch):
    hub.repos["lab/tiny"], hub.branches["step1000"] = tiny_model("llama"), tiny_model("olmo")

    def chances(model):
        return ensy.run(ensy.request("sphere", model=model, prompt="the")).probabilities.tolist()

    half = ensy.load_model("lab/tiny", dtype=torch.bfloat16, device="cpu")
    assert repr(half) == "<Model lab/tiny: decoder-only, bfloat16 on cpu>"
    found = [chances(model) for model in ("lab/tiny", "lab/tiny@step1000", half)]
    assert found[0] != found[1] == chances(tiny_model("olmo"))
    assert found[0] != found[2] == pytest.approx(found[0], abs=0.02)
    monkeypatch.setenv("ENSY_DTYPE", "bfloat16")
    assert chances("lab/tiny") == found[2]
    with pytest.raises(ensy.EnsyError, match="no revision “step5”"):
        ensy.load_model("lab/tiny@step5")


def test_a_small_host_runs_in_bfloat16_and_says_so(monkeypatch):
    monkeypatch.setenv("ENSY_MEMORY_GB", "2.7")
    assert [handle_of(name).dtype for name in ("smollm2", "smollm2-360m")] == ["float32", "bfloat16"]
    monkeypatch.setenv("ENSY_MEMORY_GB", "1.6")
    swarm = ensy.swarm("distilgpt2", "Once", 2, 2)
    assert (swarm.dtype, "ran in bfloat16" in swarm.notes[0]) == ("bfloat16", True)


@pytest.mark.parametrize("name", ["smollm2", "distilgpt2", "bert"])
def test_a_listings_size_is_that_of_its_files(name):
    pinned = f"{MENU[name].hub_id}@{MENU[name].revision}"
    assert loaded_size(locate(name), "float32") == pytest.approx(loaded_size(locate(pinned), "float32"), 1e-4)


def test_a_gpu_takes_the_checkpoints_precision_and_refuses_what_it_cannot_hold(hub, tiny_model, monkeypatch):
    hub.repos["lab/tiny"] = tiny_model("llama")
    monkeypatch.setenv("ENSY_DEVICE", "cuda")
    assert [handle_of(name).dtype for name in ("lab/tiny", tiny_model("llama"))] == ["bfloat16"] * 2
    monkeypatch.setattr(devices, "_gpu_memory", lambda device: (1e4, 1e5))
    with pytest.raises(ensy.EnsyError, match="the GPU has 9e-05 GB"):
        ensy.load_model("lab/tiny")
    assert only_headers_were_sent(hub)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "cuda:99"}, "no device “cuda:99”"),
        ({"device": "gpu"}, "no device “gpu”"),
        ({"dtype": "int8"}, "dtype must be"),
        ({"tokenizer": "gpt2"}, "goes with a live model"),
    ],
)
def test_options_that_cannot_be_used_are_refused(tiny_model, options, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.load_model(tiny_model("llama"), **options)


def test_a_visitor_chooses_neither_dtype_nor_device(api):
    reply = api.post("/api/swarm", json={"model": "distilgpt2?dtype=float16", "prompt": "a"})
    assert (reply.status_code, "host chooses" in reply.json()["error"]) == (422, True)


@pytest.mark.parametrize("native", [True, False])
def test_half_products_on_any_processor(monkeypatch, native):
    if not native:
        monkeypatch.setattr(kernels, "_NATIVE", {torch.float32})
    monkeypatch.setattr(kernels, "_WIDENED", 500)
    inputs, weight, bias = (torch.randn(shape).bfloat16() for shape in [(2, 3, 64), (50, 64), (50,)])
    exact = inputs.double() @ weight.double().T + bias
    torch.testing.assert_close(kernels.linear(inputs, weight, bias), exact.bfloat16())
    torch.testing.assert_close(kernels.linear_in_float32(inputs, weight, bias), exact.float())
