"""A model's residual stream at one depth, for a text or for thousands of single tokens."""

import copy
from typing import Any

import numpy as np
import torch

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.architecture import architecture
from ensy_core.models.hub import Repo
from ensy_core.models.network import device, load_network
from ensy_core.models.vocabulary import load_vocabulary

_ROW = 64  # tokens that share one BOS
_BATCH = 1024  # tokens in one pass


class _Reached(Exception):
    """Carries the residual stream out of a pass, so that the blocks above it are never run."""


class Stream:
    """The residual stream after `layer` blocks (by default half of them), with BOS before each text."""

    def __init__(self, repo: Repo, layer: int | None = None, progress: Progress = silent) -> None:
        if (kind := architecture(repo)) == "encoder-decoder":
            raise EnsyError(f"{repo.title} is an encoder-decoder. Choose a model with one stack of layers.")
        network = load_network(repo, progress).base_model
        config = network.config.get_text_config()
        self.layer = config.num_hidden_layers // 2 if layer is None else layer
        if not 0 <= self.layer <= config.num_hidden_layers:
            raise EnsyError(f"{repo.title} has layers 0 to {config.num_hidden_layers}; got {self.layer}.")
        self.width = config.hidden_size
        self.layer_norm = any(isinstance(part, torch.nn.LayerNorm) for part in network.modules())  # not RMS
        self._title, self._causal = repo.title, kind == "decoder-only"
        self._trunk = _cut(network, config.num_hidden_layers, self.layer, repo.title)
        self._before, self._after = frame(repo, config, self._causal)

    def of_text(self, ids: list[int]) -> Floats:
        """[len(ids), d]. The states of BOS and of any closing token are not among them."""
        return self._framed(np.array([ids]))[0]

    def of_tokens(self, ids: Ints, progress: Progress = silent) -> Floats:
        """[len(ids), d]: each token as a text of its own."""
        sample = self._one_by_one(ids[:8])
        run = self._packed if self._packs(ids[:8], sample) else self._one_by_one
        states = np.empty((len(ids), sample.shape[1]), np.float32)
        for start in range(0, len(ids), _BATCH):
            progress(f"Running {len(ids):,} words through {self._title}", start / len(ids))
            states[start : start + _BATCH] = run(ids[start : start + _BATCH])
        return states

    def _packs(self, ids: Ints, expected: Floats) -> bool:
        """Recurrent models, and those that take positions from the mask, cannot share a BOS."""
        try:
            tolerance = 1e-3 * np.abs(expected).max()
            return self._causal and np.allclose(self._packed(ids), expected, rtol=0, atol=tolerance)
        except (TypeError, ValueError, RuntimeError):
            return False

    def _one_by_one(self, ids: Ints) -> Floats:
        return self._framed(ids[:, None])[:, 0]

    def _packed(self, ids: Ints) -> Floats:
        """Many tokens follow one BOS, all at position 1 and blind to each other: half the work."""
        rows = np.pad(ids, (0, -len(ids) % _ROW), mode="edge").reshape(-1, _ROW)
        mask = torch.full((_ROW + 1, _ROW + 1), torch.finfo(torch.float32).min).fill_diagonal_(0)
        mask[:, 0] = 0
        positions = torch.arange(_ROW + 1).clamp(max=1).expand(len(rows), -1)
        states = self._framed(rows, attention_mask=mask.expand(len(rows), 1, -1, -1), position_ids=positions)
        return states.reshape(rows.size, -1)[: len(ids)]

    @torch.inference_mode()
    def _framed(self, texts: Ints, **options: torch.Tensor) -> Floats:
        before, after = (np.tile(ends, (len(texts), 1)) for ends in (self._before, self._after))
        options["input_ids"] = torch.from_numpy(np.hstack([before, texts, after]).astype(np.int64))
        try:
            self._trunk(**{name: value.to(device()) for name, value in options.items()}, use_cache=False)
        except _Reached as reached:
            return reached.args[0][:, before.shape[1] :][:, : texts.shape[1]].cpu().numpy()
        raise EnsyError(f"ENSy cannot read the layers of {self._title}. Choose another model.")


def frame(repo: Repo, config: Any, causal: bool) -> tuple[list[int], list[int]]:
    """The ids before and after a text."""
    tokenizer = load_vocabulary(repo).tokenizer
    ends = tokenizer.encode("").ids
    if not causal:
        return ends[:1], ends[1:]
    # A chat model may call its turn marker BOS. After that, words themselves become attention sinks, with
    # states a hundred times the usual length; so the token that parted its training texts comes first.
    starts = (*ends[:1], tokenizer.token_to_id("<|endoftext|>"), config.bos_token_id, config.eos_token_id)
    return [int(np.ravel(start)[0]) for start in starts if start is not None][:1], []


def _cut(network: Any, depth: int, layer: int, title: str) -> Any:
    """A copy that shares the weights and stops at `layer`. A hook would also stop other threads' passes."""
    stacks = (name for name, part in network.named_modules() if isinstance(part, torch.nn.ModuleList))
    path = next((name for name in stacks if len(network.get_submodule(name)) == depth), None)
    if path is None:
        raise EnsyError(f"ENSy cannot find the layers of {title}. Choose another model.")
    trunk = part = copy.copy(network)
    for name in (*path.split("."), str(max(layer - 1, 0))):
        part._modules = {**part._modules, name: copy.copy(part._modules[name])}
        part = part._modules[name]
    block = part.forward

    def stop(hidden: torch.Tensor, *args: Any, **options: Any) -> None:
        out = block(hidden, *args, **options) if layer else hidden
        raise _Reached(out[0] if isinstance(out, tuple) else out)

    part.forward = stop
    return trunk
