"""Whole models for forward passes, loaded in the background and kept within the memory budget."""

import gc
from collections import OrderedDict
from functools import cache
from typing import Any

from ensy_core.base import settings
from ensy_core.base.background import in_background
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.architecture import architecture
from ensy_core.models.hub import Repo
from ensy_core.models.weights import INDEX, parameter_count, weight_files

_HEADROOM = 0.8  # of the limit; a container is killed the moment it passes the whole
_OVERHEAD = 1.0e9  # bytes: both processes' libraries and one job's working memory

_resident: OrderedDict[Repo, tuple[Any, int]] = OrderedDict()  # least recently used first


@cache
def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def model_budget() -> float:
    """Bytes for the weights of all loaded models together."""
    return max(0, _HEADROOM * settings.memory_limit() - _OVERHEAD)


def load_network(repo: Repo, progress: Progress = silent) -> Any:
    """The Transformers model in float32 on `device()`: with its head if it is causal, else the bare stack.

    Hold it only while a job runs. What should live as long as the model goes in a `WeakKeyDictionary` keyed
    by it, so that eviction frees the memory.
    """
    if held := _resident.get(repo):
        _resident.move_to_end(repo)
        return held[0]
    return in_background(
        ("network", repo), f"Loading {repo.title}", lambda report: _load(repo, report), progress
    )


def _load(repo: Repo, progress: Progress) -> Any:
    size = 4 * parameter_count(repo)
    if size > model_budget():
        raise EnsyError(
            f"{repo.title} needs {size / 1e9:.1f} GB, and this machine has {model_budget() / 1e9:.1f} GB for "
            "models. Choose a smaller model, or point ENSY_SIDECAR_URL at a larger machine."
        )
    optional = [
        file for file in (INDEX, "generation_config.json") if repo.on_disk(file) or file in repo.files()
    ]
    for file in (*optional, *weight_files(repo)):
        repo.fetch(file, progress)
    progress(f"Loading {repo.title}", 0.5)
    while _resident and size + sum(used for _, used in list(_resident.values())) > model_budget():
        _resident.popitem(last=False)
        gc.collect()
    model = _build(repo)
    _resident[repo] = (model, size)
    return model


def _build(repo: Repo) -> Any:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    causal = architecture(repo) == "decoder-only"
    loader = transformers.AutoModelForCausalLM if causal else transformers.AutoModel
    folder = repo.fetch("config.json").parent
    try:
        model = loader.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    except (ValueError, OSError) as error:
        reason = str(error).splitlines()[0].replace(str(folder), repo.title)
        raise EnsyError(f"{repo.title} cannot be loaded: {reason} Choose another model.") from error
    for weight in model.parameters():
        if weight.data_ptr() % 64:  # mapped from its file at any offset, it multiplies a tenth slower
            weight.data = weight.data.clone()
    return model.to(device()).eval().requires_grad_(False)
