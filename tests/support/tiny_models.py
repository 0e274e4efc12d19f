"""Small random-weight models with the quirks of those that are too large or gated to test on."""

from functools import cache

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from ensy_core.spaces.lexicon import frozen_lexicon

SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "initializer_range": 0.2,
    "bos_token_id": 0,
    "eos_token_id": 1,
    "pad_token_id": None,
}
_WIDE = {"head_dim": 8}
_EXPERTS = {"num_experts_per_tok": 2, "num_local_experts": 4, "num_experts": 4, "moe_intermediate_size": 16}
_WINDOWED = _WIDE | {
    "sliding_window": 8,
    "layer_types": ["sliding_attention", "full_attention", "full_attention"],
}
QUIRKS = {
    "llama": {},
    "qwen2": {"tie_word_embeddings": True},
    "qwen3": _WIDE,
    "qwen3_moe": _WIDE | _EXPERTS,
    "qwen3_5_text": {
        "head_dim": 32,
        "layer_types": ["linear_attention", "linear_attention", "full_attention"],
        **dict.fromkeys(["linear_key_head_dim", "linear_value_head_dim"], 8),
        **dict.fromkeys(["linear_num_key_heads", "linear_num_value_heads"], 2),
    },
    "gemma": _WIDE,
    "gemma2": _WIDE | {"sliding_window": 8, "final_logit_softcapping": 3.0, "query_pre_attn_scalar": 8},
    "gemma3_text": _WINDOWED,
    "gemma4_text": _WINDOWED
    | {"global_head_dim": 16, "hidden_size_per_layer_input": 8, "vocab_size_per_layer_input": 2000}
    | {"num_kv_shared_layers": 1, "final_logit_softcapping": 3.0},
    "mistral": {},
    "phi": {},
    "phi3": {},
    "olmo": {},
    "olmo2": {},
    "gpt_neox": {},
    "opt": {"ffn_dim": 64, "word_embed_proj_dim": 16, "init_std": 0.2},  # projects after its final norm
    "granite": {"logits_scaling": 4.0, "residual_multiplier": 0.5, "embedding_multiplier": 3.0},
    "cohere": {"logit_scale": 0.25},
    "lfm2": {"layer_types": ["conv", "full_attention", "conv"]},
    "falcon_h1": {"lm_head_multiplier": 0.25, "mamba_d_ssm": 32, "mamba_n_heads": 4, "mamba_d_state": 4}
    | {"mamba_chunk_size": 8},
    "gpt_oss": _WINDOWED | _EXPERTS,
    "mamba": {"state_size": 4},
    "bloom": {},  # ALiBi
}
PADDING = 24  # rows of the table that have no token


def held_words():
    """The lexicon's words that the tiny tokenizers hold whole: two in three."""
    return [word for number, word in enumerate(frozen_lexicon().words) if number % 3]


@cache
def tokenizer_for(kind):
    tokenizer = Tokenizer(models.BPE())
    if kind.startswith("gemma"):
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
        tokenizer.decoder = decoders.Metaspace(prepend_scheme="never")
        tokenizer.post_processor = processors.TemplateProcessing("<bos> $A", special_tokens=[("<bos>", 0)])
        alphabet = [chr(code) for code in range(33, 127)]
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=["<bos>", "<eos>"], initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([" " + " ".join(held_words())], trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<bos>", eos_token="<eos>"
    )


def config_for(kind, **changes):
    rows = len(tokenizer_for(kind)) + PADDING
    return transformers.AutoConfig.for_model(kind, vocab_size=rows, **SHAPE | QUIRKS[kind] | changes)


def made(kind, **changes):
    """In memory. No norm is left the identity, so that one that is missed or applied twice shows."""
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config_for(kind, **changes))
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.data += 0.3 * torch.randn_like(weight)
    return model.eval()


def build(kind, folder, **changes):
    """Saved as the real ones are: bfloat16, in several shards, with a padded vocabulary."""
    made(kind, **changes).to(torch.bfloat16).save_pretrained(folder, max_shard_size="40KB")
    tokenizer_for(kind).save_pretrained(folder)
    return folder
