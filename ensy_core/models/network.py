"""Whole models for forward passes, kept within the memory budget."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any

from ensy_core.base import memo, memory
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.models.architecture import architecture
from ensy_core.models.hub import Repo
from ensy_core.models.weights import parameter_count, weight_files


@cache
def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def load_network(repo: Repo, progress: Progress = silent) -> Any:
    """The Transformers model in float32 on `device()`: with its head if it is causal, else the bare stack.

    Hold it only while a job runs. What should live as long as the model goes in a `WeakKeyDictionary` keyed
    by it, so that eviction frees the memory.
    """
    return memo.load(("network", repo), lambda report: _load(repo, report), progress)


def checked_size(repo: Repo) -> int:
    """The model's bytes in memory. One that could never fit is refused, before its download."""
    memory.check(size := 4 * parameter_count(repo), repo.title, "Choose a smaller model", granted=0)
    return size


def _load(repo: Repo, progress: Progress) -> Any:
    _check_quantisation(repo)
    size = checked_size(repo)
    repo.fetch_optional(["generation_config.json"], progress)
    mapped = sum(repo.fetch(file, progress).stat().st_size for file in weight_files(repo))  # while it loads
    progress(f"Loading {repo.title}", 0)
    # Before room is made, so that they count. On a thread of their own: tracebacks of the imports
    # outlive them, and through these frames would hold the model for ever.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_import_libraries).result()
    progress(f"Loading {repo.title}", 0.5)
    memory.make_room(size + max(0, mapped - memory.WORKING))
    return _build(repo)


def _check_quantisation(repo: Repo) -> None:
    """Refuse, before its download, a quantised model whose library is not installed."""
    if quantisation := repo.json("config.json").get("quantization_config"):
        from transformers.quantizers import AutoHfQuantizer

        try:
            AutoHfQuantizer.from_config(quantisation, pre_quantized=True).validate_environment(
                device_map=None
            )
        except (ImportError, RuntimeError, ValueError) as error:
            raise EnsyError(
                f"{repo.title} is quantised, and cannot run here: {str(error).splitlines()[0].rstrip('.')}. "
                "Choose the model that it was made from."
            ) from error


@cache
def _import_libraries() -> None:
    with memory.lasting():
        device()
        import_module("transformers.modeling_layers")


def _build(repo: Repo) -> Any:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    causal = architecture(repo) == "decoder-only"
    loader = transformers.AutoModelForCausalLM if causal else transformers.AutoModel
    folder = repo.fetch("config.json").parent
    try:
        model, report = loader.from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (ValueError, OSError) as error:
        reason = str(error).splitlines()[0].replace(str(folder), repo.title)
        raise EnsyError(f"{repo.title} cannot be loaded: {reason} Choose another model.") from error
    # Transformers fills what a checkpoint lacks with random numbers. ENSy never reads an encoder's pooler.
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise EnsyError(
            f"{repo.title}'s checkpoint lacks the weights {listed(missing, 3)}, so what it computes would be "
            "random. Choose another model."
        )
    for weight in model.parameters():
        if weight.data_ptr() % 64:  # mapped from its file at any offset, it multiplies a tenth slower
            weight.data = weight.data.clone()
    return model.to(device()).eval().requires_grad_(False)
