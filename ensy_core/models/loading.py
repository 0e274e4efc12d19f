"""From whatever a caller names a model by, to its handle."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import for_visitor
from ensy_core.models.handle import AnyModel, Model
from ensy_core.models.hub import locate
from ensy_core.models.live import LiveModel, adopt
from ensy_core.models.menu import split_options
from ensy_core.models.stored import StoredModel

if TYPE_CHECKING:
    import torch


def load_model(
    model: "AnyModel | torch.nn.Module",
    tokenizer: Any = None,
    *,
    dtype: "str | torch.dtype | None" = None,
    device: "str | torch.device | None" = None,
    progress: Progress = silent,
) -> Model:
    """A handle for any function's `model`: of a short name, a hub id with an optional `@revision`, a folder,
    or a live Transformers model with its tokenizer.

    A live model is used as it is at each call, with its hooks and adapters, and is never altered.
    """
    if not isinstance(model, str | Path | Model):
        model, tokenizer = LiveModel(adopt(model, tokenizer)), None
    if tokenizer is not None:
        raise EnsyError("A tokenizer goes with a live model. A named model has its own, so leave it out.")
    handle = handle_of(model)
    if dtype or device:
        if not isinstance(handle, StoredModel):
            raise EnsyError("A live model is used as it is. Choose its dtype and device with model.to(…).")
        asked = {"dtype": str(dtype or "").removeprefix("torch."), "device": str(device or "")}
        options = split_options(handle.name)[1] | {name: value for name, value in asked.items() if value}
        handle = StoredModel(handle.repo, **options)
    if isinstance(handle, StoredModel) and handle.architecture != "encoder-decoder":
        handle.network(progress)
    return handle


def handle_of(model: AnyModel) -> Model:
    """The model as it is now. Nothing is loaded yet."""
    if isinstance(model, Model) and model.pushes:  # which its name does not carry
        return model
    source, options = split_options(name := name_of(model))
    if options and for_visitor.get():
        raise EnsyError("The server's host chooses the dtype and the device. Name only the model.")
    return LiveModel(name) if "live" in options else StoredModel(locate(source), **options)


def name_of(model: AnyModel) -> str:
    if not isinstance(model, str | Path | Model):
        raise EnsyError(
            f"A model is a name, a folder or a handle; got {type(model).__name__}. For a live model, use "
            "load_model(model, tokenizer)."
        )
    return str(model)
