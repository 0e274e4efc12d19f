"""A sentence encoder, run with the length limit, prompt and pooling of its sentence-transformers files."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ensy_core.base import devices
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.hub import Repo
from ensy_core.models.stored import StoredModel

if TYPE_CHECKING:
    from torch import Tensor

_BATCH_TOKENS = 1024
_POOLINGS = {"cls": "cls_token", "max": "max_tokens", "mean": "mean_tokens", "lasttoken": "lasttoken"}


@dataclass(frozen=True)
class Encoded:
    vectors: Floats  # [texts, d]
    cut: np.ndarray  # [texts]: whether each was longer than the encoder reads


def encode(
    model: StoredModel, texts: list[str], progress: Progress = silent, prompt: str | None = None
) -> Encoded:
    """`prompt` names one of the model's prefixes. If it has no such one, its default is used."""
    recipe = _Recipe(model.repo, model.config, prompt)
    rows, cut = recipe.tokens(model, texts, progress)
    network, lengths = model.network(progress), np.array([len(row) for row in rows])
    order, parts = np.argsort(-lengths, kind="stable"), []  # like lengths together, so that little is padding
    start = 0
    while start < len(rows):
        progress(f"Encoding with {model.title}", start / len(rows))
        size = max(1, devices.batch(_BATCH_TOKENS, network.device) // lengths[order[start]])
        states, mask = network.run_padded(
            [rows[row] for row in order[start : start + size]], [network.normed]
        )
        parts.append(recipe.finish(states[network.normed].float(), mask).cpu().numpy())
        start += size
    return Encoded(np.concatenate(parts)[np.argsort(order)], cut)


class _Recipe:
    def __init__(self, repo: Repo, config: dict[str, Any], prompt: str | None) -> None:
        first, *self._steps = [
            (each["type"].rpartition(".")[2], each["path"]) for each in repo.json("modules.json")
        ]
        kinds = [kind for kind, _ in self._steps]
        if (
            first != ("Transformer", "")
            or kinds[:1] != ["Pooling"]
            or set(kinds[1:]) - {"Dense", "Normalize"}
        ):
            raise EnsyError(
                f"{repo.title} is made of {', '.join([first[0], *kinds])}, which ENSy cannot run."
            )
        self._repo, own = repo, repo.optional_json("sentence_bert_config.json")
        limits = (
            repo.optional_json("tokenizer_config.json").get("model_max_length"),
            config.get("max_position_embeddings"),
        )
        self._limit = int(own.get("max_seq_length") or min(filter(None, limits), default=512))
        self._lower = own.get("do_lower_case", False)
        prompts = repo.optional_json("config_sentence_transformers.json")
        named = prompts.get("prompts") or {}
        self._prompt = named.get(prompt) or named.get(prompts.get("default_prompt_name")) or ""
        pooling = repo.json(f"{self._steps[0][1]}/config.json")
        flagged = [name for name, flag in _POOLINGS.items() if pooling.get(f"pooling_mode_{flag}")]
        self._poolings = np.ravel(pooling.get("pooling_mode") or flagged).tolist()
        others = [name for name, on in pooling.items() if name.startswith("pooling_mode_") and on is True]
        unread = self._prompt and not pooling.get("include_prompt", True)
        if unread or len(others) > len(flagged) or not self._poolings or set(self._poolings) - set(_POOLINGS):
            raise EnsyError(
                f"{repo.title} pools its tokens in a way that ENSy lacks. Choose another encoder."
            )

    def tokens(
        self, model: StoredModel, texts: list[str], progress: Progress
    ) -> tuple[list[list[int]], np.ndarray]:
        tokenizer = model.vocabulary(progress).tokenizer
        room = self._limit - tokenizer.num_special_tokens_to_add(False)
        tidy = [(self._prompt + text).strip() for text in texts]
        found = tokenizer.encode_batch_fast(
            [t.lower() for t in tidy] if self._lower else tidy, add_special_tokens=False
        )
        long = np.array([len(encoding) > room for encoding in found])
        for place in np.flatnonzero(long):
            found[place].truncate(room)
        return [tokenizer.post_process(encoding).ids for encoding in found], long

    def finish(self, states: Tensor, mask: Tensor) -> Tensor:
        """From states [texts, L, d] and which of them are no padding, to [texts, d']."""
        import torch

        counts, present = mask.sum(dim=1), mask[..., None].bool()
        pools = {
            "cls": lambda: states[:, 0],
            "max": lambda: states.masked_fill(~present, -torch.inf).amax(dim=1),
            "mean": lambda: (states * present).sum(dim=1) / counts[:, None],
            "lasttoken": lambda: states[torch.arange(len(states)), counts - 1],
        }
        vectors = torch.cat([pools[name]() for name in self._poolings], dim=1)
        for kind, folder in self._steps[1:]:
            vectors = (
                self._dense(folder, vectors) if kind == "Dense" else torch.nn.functional.normalize(vectors)
            )
        return vectors

    def _dense(self, folder: str, vectors: Tensor) -> Tensor:
        from safetensors.torch import load_file
        from torch import nn

        weights = load_file(self._repo.fetch(f"{folder}/model.safetensors"))
        name = self._repo.json(f"{folder}/config.json")["activation_function"].rpartition(".")[2]
        if not (
            activation := {"Identity": nn.Identity, "Tanh": nn.Tanh, "ReLU": nn.ReLU, "GELU": nn.GELU}.get(
                name
            )
        ):
            raise EnsyError(f"{self._repo.title} ends in the activation {name}, which ENSy lacks.")
        weight, bias = (
            weights[part].to(vectors) if part in weights else None
            for part in ("linear.weight", "linear.bias")
        )
        return activation()(nn.functional.linear(vectors, weight, bias))  # type: ignore[arg-type]
