"""A model's blocks, found by watching it run, since their names differ between architectures."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn
from transformers import PreTrainedModel

from ensy_core.base.errors import EnsyError

Swap = tuple[Any, str, Any]  # an object, the name of an attribute, and its value for the time being
_ABSENT = object()


@dataclass(frozen=True)
class Anatomy:
    blocks: list[nn.Module]  # in the order of their calls; ALBERT calls the same one each time
    stack: nn.Module  # the innermost model that holds them, which ends with the final norm
    extras: int | None  # how many values a block returns after the state; None if it returns the state bare


@contextmanager
def swapped(swaps: Iterable[Swap]) -> Iterator[None]:
    before: list[tuple[dict[str, Any], str, Any]] = []
    try:
        for owner, name, value in swaps:
            attributes: dict[str, Any] = owner.__dict__
            before.append((attributes, name, attributes.get(name, _ABSENT)))
            attributes[name] = value
        yield
    finally:
        for attributes, name, value in reversed(before):
            if value is _ABSENT:
                attributes.pop(name, None)
            else:
                attributes[name] = value


def intercept(module: nn.Module, call: Callable[..., Any]) -> Swap:
    """Calls of the module go to `call` instead, before any hook. `with_hooks` makes the real call."""
    return module, "_compiled_call_impl", call


def with_hooks(module: nn.Module) -> Callable[..., Any]:
    return module._call_impl


def without_hooks(module: nn.Module) -> Swap:
    return intercept(module, module.forward)


def is_hooked(module: nn.Module) -> bool:
    """Whether the caller has put code of their own on it. Transformers and Accelerate put some there too."""
    hooks = [*module._forward_pre_hooks.values(), *module._forward_hooks.values()]
    patched = "forward" in vars(module) and not hasattr(module, "_hf_hook")
    return patched or any(
        not str(getattr(hook, "__module__", "")).startswith("transformers.") for hook in hooks
    )


def state_in(output: Any) -> Tensor:
    return output if isinstance(output, Tensor) else output[0]


def find_anatomy(model: Any, ids: Tensor, layers: int, title: str) -> Anatomy:
    """The blocks are the outermost members of a module list that a text passes through.

    There are none if these do not pass on one state a token.
    """
    calls: list[tuple[nn.Module, Any]] = []
    depth = 0

    def watch(member: nn.Module, *arguments: Any, **options: Any) -> Any:
        nonlocal depth
        depth += 1
        output = member.forward(*arguments, **options)
        if not (depth := depth - 1):
            calls.append((member, output))
        return output

    members = {member for part in model.modules() if isinstance(part, nn.ModuleList) for member in part}
    with swapped([*map(without_hooks, model.modules()), *(intercept(m, partial(watch, m)) for m in members)]):
        whole = model(input_ids=ids, use_cache=False, return_dict=True)
    if state_in(whole).shape[:-1] != ids.shape:
        raise EnsyError(
            f"{title} adds tokens of its own to a text, as prompt tuning does. ENSy cannot run it."
        )
    if len(calls) != layers or any(state_in(output).shape[:-1] != ids.shape for _, output in calls):
        return Anatomy([], model.get_decoder(), None)
    first, output = calls[0]
    holders = [
        part for part in model.modules() if isinstance(part, PreTrainedModel) and first in part.modules()
    ]
    return Anatomy(
        [block for block, _ in calls], holders[-1], None if isinstance(output, Tensor) else len(output) - 1
    )
