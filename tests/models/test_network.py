import json

import pytest
from support import tiny_models

import ensy_core as ensy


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
def test_a_quantised_model_is_refused_before_its_weights_are_read(tmp_path, settings):
    config = tiny_models.build("qwen2", tmp_path) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"quantization_config": settings}))
    for weights in tmp_path.glob("*.safetensors"):
        weights.write_bytes(b"")
    with pytest.raises(ensy.EnsyError, match="is quantised, and cannot run here"):
        ensy.swarm(tmp_path, "the", 2, 1)
