"""Whole models for forward passes, loaded in the background and kept within the memory budget."""

import gc
from functools import cache
from importlib import import_module
from typing import Any

from ensy_core.base import memory
from ensy_core.base.background import in_background
from ensy_core.base.errors import EnsyError
from ensy_core.base.memo import Memo
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import for_visitor
from ensy_core.models.architecture import architecture
from ensy_core.models.hub import Repo
from ensy_core.models.weights import INDEX, parameter_count, weight_files

_resident: Memo[Any] = Memo(4, cyclic=True)


@cache
def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def load_network(repo: Repo, progress: Progress = silent) -> Any:
    """The Transformers model in float32 on `device()`: with its head if it is causal, else the bare stack.

    Hold it only while a job runs. What should live as long as the model goes in a `WeakKeyDictionary` keyed
    by it, so that eviction frees the memory.
    """

    def load(report: Progress) -> Any:  # held even if all who asked for it have left
        return _resident.get(repo, lambda: _load(repo, report))

    stage = f"Loading {repo.title}"
    return _resident.get(repo, lambda: in_background(("network", repo), stage, load, progress))


def _load(repo: Repo, progress: Progress) -> Any:
    size = 4 * parameter_count(repo)
    memory.check(size, repo.title, "Choose a smaller model")
    optional = [
        file for file in (INDEX, "generation_config.json") if repo.on_disk(file) or file in repo.files()
    ]
    for file in (*optional, *weight_files(repo)):
        repo.fetch(file, progress)
    # Before room is made, so that they count. On a thread of their own: tracebacks of the imports
    # outlive them, and through these frames would hold the model for ever.
    in_background("libraries", f"Loading {repo.title}", lambda _: _import_libraries(), progress)
    progress(f"Loading {repo.title}", 0.5)
    mapped = sum(repo.fetch(file).stat().st_size for file in weight_files(repo))  # only while it loads
    memory.make_room(size + max(0, mapped - memory.WORKING), progress)
    return _build(repo)


@cache
def _import_libraries() -> None:
    """They make a million lasting objects, and each search of those for cycles takes a fifth of a second."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        device()
        import_module("transformers.modeling_layers")
        if for_visitor.get():  # the sidecar is ours, so it need never search them; a caller's process is not
            gc.freeze()
    finally:
        if collecting:
            gc.enable()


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
