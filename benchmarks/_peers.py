"""What one would run without ENSy. `python -m benchmarks._peers TASK FIELDS` runs one as a script would."""

import json
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any

from ensy_core.models.menu import MENU

Fields = dict[str, Any]
_SOURCES = range(1000, 1284)  # as many as the default grid has on SmolLM2


def cache_per_token(
    network: Any, prompt_ids: Any, source_ids: Any, temperature: float = 1, batch: int = 96
) -> Any:
    import torch

    shared, parts = network(_ids(network, prompt_ids)[None], logits_to_keep=1).cache, []
    for sources in _ids(network, source_ids).split(batch):
        (copy := deepcopy(shared)).batch_repeat_interleave(len(sources))
        parts.append((network(sources[:, None], cache=copy).logits[:, -1] / temperature).softmax(1))
    return torch.cat(parts)


def generate(network: Any, prompt_ids: Any, particles: int) -> Any:
    options = {"do_sample": True, "top_k": 0, "num_return_sequences": particles, "max_new_tokens": 8}
    return network.generate(_ids(network, prompt_ids)[None], **options)


def _ids(network: Any, ids: Any) -> Any:
    import torch

    return torch.tensor([*map(int, ids)], device=network.device)


@cache
def _smollm2() -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    name, where = MENU["smollm2"].hub_id, {"revision": MENU["smollm2"].revision}
    network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, **where)
    return network.requires_grad_(False), transformers.AutoTokenizer.from_pretrained(name, **where).encode


def _field(fields: Fields) -> None:
    network, encode = _smollm2()
    cache_per_token(network, encode(fields["prompt"]), _SOURCES).topk(8)


def _swarm(fields: Fields) -> None:
    network, encode = _smollm2()
    generate(network, encode(fields["prompt"]), fields["particles"])


def _next_tokens(fields: Fields) -> None:
    import torch

    network, encode = _smollm2()
    for prompt in filter(None, (fields["prompt"], fields.get("prompt2"))):
        network(torch.tensor([encode(prompt)]), logits_to_keep=1).logits.softmax(-1).topk(48)


def _tsne(fields: Fields) -> None:
    import openTSNE

    import ensy_core as ensy

    vectors = ensy.load_space(fields["model"], fields["words"]).vectors
    for seed in range(fields.get("seeds", 1)):
        openTSNE.TSNE(3, 5, dof=1.5, metric="cosine", n_jobs=-1, random_state=seed).fit(vectors)


def _read(fields: Fields) -> None:
    from support.gensim_reference import KeyedVectors

    KeyedVectors.load_word2vec_format(fields["model"])


PEERS: dict[str, tuple[str, Callable[[Fields], None]]] = {
    "project": ("openTSNE, unscored", _tsne),
    "stability": ("openTSNE, unscored", _tsne),
    "field": ("Transformers", _field),
    "swarm": ("Transformers", _swarm),
    "sphere": ("Transformers, no surface", _next_tokens),
    "contrast": ("Transformers", _next_tokens),
    "convert": ("gensim", _read),
}

if __name__ == "__main__":
    PEERS[sys.argv[1]][1](json.loads(sys.argv[2]))
