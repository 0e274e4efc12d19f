"""A random-weight model of Llama 3 8B's shape beside Transformers, in bfloat16. It needs a CUDA GPU."""

import itertools
import multiprocessing
import string
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from benchmarks._peers import cache_per_token, generate
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import unit_rows

SHAPE = {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32, "vocab_size": 128_256}
SHAPE |= {"num_attention_heads": 32, "num_key_value_heads": 8, "max_position_embeddings": 8192}
WORDS = list(map("".join, itertools.product(string.ascii_lowercase, repeat=4)))[: SHAPE["vocab_size"]]
_random = np.random.default_rng(0)


def run() -> Iterator[Row]:
    if not torch.cuda.is_available():
        return
    with tempfile.TemporaryDirectory() as folder:
        (saving := multiprocessing.get_context("spawn").Process(target=save_model, args=[folder])).start()
        saving.join()
        yield from generation(Path(folder))
    yield from neighbours()


def save_model(folder: str) -> None:
    with torch.device("cuda"):
        config = transformers.LlamaConfig(**SHAPE)
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    model.save_pretrained(folder, max_shard_size="5GB")
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(WORDS)}, WORDS[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(f"{folder}/tokenizer.json")


def prompt(tokens: int) -> str:
    return " ".join(WORDS[id] for id in _random.integers(len(WORDS), size=tokens))


def warm(work: Callable[[], Any], repeats: int = 5) -> tuple[float, Any]:
    """Timed after a first call, and until the GPU is done."""
    work()
    return timed(lambda: (work(), torch.cuda.synchronize())[0], repeats)


def generation(folder: Path) -> Iterator[Row]:
    size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    with PeakMemory() as peak:
        seconds, model = timed(lambda: ensy.load_model(folder))
    yield Row("loading", seconds, note=f"host peak {peak.total:.0f} MB, at rest {peak.now():.0f} MB")
    with PeakMemory() as peak:
        seconds = timed(lambda: ensy.vector_field(model, prompt(27)))[0]
    note = f"host peak {peak.total:.0f} MB, at rest {peak.now():.0f} MB"
    yield Row("first field, with its map", seconds, target="4,000 MB", note=note)
    yield Row("GPU memory at rest", torch.cuda.memory_reserved() / size, "x the checkpoint", target="1.2")

    network = transformers.AutoModelForCausalLM.from_pretrained(folder, device_map="cuda")
    network.requires_grad_(False)
    for tokens in (27, 500):
        ours, field = warm(lambda: ensy.vector_field(model, prompt(tokens)))  # noqa: B023
        reuse = partial(cache_per_token, network, field.prompt_ids, field.source_ids)
        peer = min(warm(partial(reuse, batch=batch), 3)[0] for batch in (96, 320))
        note = "; ".join([f"{len(field.source_ids)} sources", *field.notes])
        yield Row(f"field, {tokens} tokens", ours, "s", peer, "cache reused", "0.15 s", note)
    for tokens, target in ((27, "1"), (500, "5")):
        ours, swarm = warm(lambda: ensy.swarm(model, prompt(tokens), 200))  # noqa: B023
        peer = warm(partial(generate, network, swarm.prompt_ids, 200), 3)[0]
        yield Row(f"swarm, 200 x 8, {tokens} tokens", ours, "s", peer, "generate", target)


def neighbours() -> Iterator[Row]:
    unit = unit_rows(_random.standard_normal((1_000_000, 384), np.float32))
    seconds, found = timed(lambda: Cloud(unit).nearest(50))
    exact = np.argsort(-unit[:20] @ unit.T)[:, 1:51]
    note = f"{(found.indices[:20] == exact).mean():.1%} equal NumPy's on 20 rows"
    yield Row("50 exact neighbours of 1,000,000 x 384", seconds, target="30 s", note=note)
