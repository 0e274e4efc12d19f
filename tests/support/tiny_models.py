"""Small random-weight models with the quirks of those that are too large or gated to test on."""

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
QUIRKS = {
    "qwen2": {"tie_word_embeddings": True},
    "gemma": {"head_dim": 8},
    "gemma2": {
        "head_dim": 8,
        "sliding_window": 8,
        "final_logit_softcapping": 3.0,
        "query_pre_attn_scalar": 8,
    },
}
PADDING = 24  # rows of the table that have no token


def held_words():
    """The lexicon's words that the tiny tokenizers hold whole: two in three."""
    return [word for number, word in enumerate(frozen_lexicon().words) if number % 3]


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


def build(kind, folder, **changes):
    """Saved as the real ones are: bfloat16, in several shards, with a padded vocabulary."""
    tokenizer = tokenizer_for(kind)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer) + PADDING, **SHAPE | QUIRKS[kind] | changes
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config).to(torch.bfloat16)
    model.save_pretrained(folder, max_shard_size="40KB")
    tokenizer.save_pretrained(folder)
    return folder
