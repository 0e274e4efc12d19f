"""A checkpoint as a Transformers model, or the reason why it would not be the model that it claims to be."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from ensy_core.base import devices, memory
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.models.hub import Repo
from ensy_core.models.weights import weight_files


@cache
def import_libraries() -> None:
    """On a thread of its own: tracebacks of the imports outlive them, and would hold the caller's frames."""

    def work() -> None:
        with memory.lasting():
            import_module("transformers.modeling_layers")

    with ThreadPoolExecutor(1) as thread:
        thread.submit(work).result()
    if not devices.has_driver():
        memory.page_out_libraries("/nvidia/", "libtorch_cuda")


def loader_for(repo: Repo, causal: bool) -> Any:
    """The class that can load it here, found from its configuration alone."""
    import transformers

    folder = repo.fetch("config.json").parent
    with _refusing(repo):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    _check_quantisation(repo)
    fills_blanks = any(name.endswith("ForMaskedLM") for name in config.architectures or ())
    loaders = {
        transformers.AutoModelForCausalLM: causal and transformers.MODEL_FOR_CAUSAL_LM_MAPPING,
        transformers.AutoModelForImageTextToText: causal
        and transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
        transformers.AutoModelForMaskedLM: fills_blanks and transformers.MODEL_FOR_MASKED_LM_MAPPING,
        transformers.AutoModel: not causal and transformers.MODEL_MAPPING,
    }
    for loader, kinds in loaders.items():
        if kinds and type(config) in kinds:
            return loader
    raise EnsyError(
        f"{repo.title} is a “{config.model_type}” model, which ENSy cannot run. Choose a text model."
    )


def download(repo: Repo, progress: Progress) -> int:
    """Returns the size of the weights' files."""
    repo.fetch_optional(["generation_config.json"], progress)
    return sum(repo.fetch(file, progress).stat().st_size for file in weight_files(repo))


def load(loader: Any, repo: Repo, dtype: str, device: str) -> Any:
    """Each weight goes from its file straight to the device."""
    with _refusing(repo):
        module, report = loader.from_pretrained(
            repo.fetch("config.json").parent,
            dtype=dtype,
            device_map=device,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    # Transformers fills what a checkpoint lacks with random numbers. ENSy never reads an encoder's pooler.
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise EnsyError(
            f"{repo.title}'s checkpoint lacks the weights {listed(missing, 3)}, so what it computes would be "
            "random. Choose another model."
        )
    if (dtype, device) == ("float32", "cpu"):  # in half precision, memory is too short for copies
        _lay_out_for_products(module)
    return module.requires_grad_(False)


def _lay_out_for_products(module: Any) -> None:
    """A linear layer multiplies up to a quarter faster by columns, and any weight faster once aligned."""
    from torch import nn

    linears = {id(part.weight) for part in module.modules() if type(part) is nn.Linear}
    linears.discard(id(getattr(module.get_output_embeddings(), "weight", None)))  # too tall to gain
    for weight in module.parameters():
        mapped = weight.data
        weight.data = mapped.T.contiguous().T if id(weight) in linears else mapped.clone()
        memory.page_out(mapped.data_ptr(), mapped.nbytes)  # else the file and its copy are held whole at once


@contextmanager
def quietly() -> Iterator[None]:
    """Without Transformers' own reports and progress bars, which ENSy replaces."""
    from transformers import logging

    verbosity, hook = logging.get_verbosity(), logging.set_tqdm_hook(_no_bar)
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _no_bar(bar: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return bar(*arguments, **options | {"disable": True})


@contextmanager
def _refusing(repo: Repo) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (ValueError, OSError, RuntimeError, ImportError) as error:
        reason = (
            str(error).strip().partition("\n")[0].replace(str(repo.fetch("config.json").parent), repo.title)
        )
        raise EnsyError(f"{repo.title} cannot be loaded: {reason} Choose another model.") from error


def _check_quantisation(repo: Repo) -> None:
    if quantisation := repo.json("config.json").get("quantization_config"):
        from transformers.quantizers import AutoHfQuantizer

        try:
            with quietly():
                quantiser = AutoHfQuantizer.from_config(quantisation, pre_quantized=True)
                quantiser.validate_environment(device_map=None)
        except (ImportError, RuntimeError, ValueError) as error:
            raise EnsyError(
                f"{repo.title} is quantised, and cannot run here: {str(error).splitlines()[0].rstrip('.')}. "
                "Choose the model that it was made from."
            ) from error
