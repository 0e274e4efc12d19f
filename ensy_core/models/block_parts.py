"""The attention and the MLP inside a block, found by watching it run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from torch import Tensor, nn

from ensy_core.models.anatomy import intercept, state_in, swapped, without_hooks

Part = Literal["weights", "heads", "mlp"]


@dataclass(frozen=True)
class BlockParts:
    """A part that the block lacks is None."""

    weights: nn.Module | None  # the attention, which returns its weights second
    heads: nn.Module | None  # its output projection, which is given the heads side by side
    mlp: nn.Module | None  # what gives the MLP's output
    head_count: int


@dataclass(frozen=True)
class _Call:
    module: nn.Module
    output: Any
    depth: int  # 0 for a block's own children


def find_parts(blocks: list[nn.Module], width: int, run: Callable[[], object]) -> list[BlockParts]:
    """`run` makes one pass with eager attention."""
    calls: dict[nn.Module, list[_Call]] = {block: [] for block in blocks}  # in the order that they end
    depth = 0

    def watch(block: nn.Module, module: nn.Module, *arguments: Any, **options: Any) -> Any:
        nonlocal depth
        depth += 1
        output = module.forward(*arguments, **options)
        calls[block].append(_Call(module, output, depth := depth - 1))
        return output

    inner = ((block, module) for block in calls for module in block.modules() if module is not block)
    watching = (intercept(module, partial(watch, block, module)) for block, module in inner)
    with swapped([*map(without_hooks, calls), *watching]):
        run()
    return [_parts_of(calls[block], width) for block in blocks]


def _parts_of(calls: list[_Call], width: int) -> BlockParts:
    attending = [call for call in calls if _returns_weights(call.output)]
    attention = attending[-1].module if attending else None  # the outermost ends last
    # Of the children that hold matrices, the first mixes the tokens. The MLP is the largest of the others.
    children = [call for call in calls if not call.depth and _size(call.module)]
    widths = {call.module: state_in(call.output).shape[-1] for call in children}
    later = [module for module in [*widths][1:] if module is not attention and widths[module] == width]
    mlp = max(later, key=_size, default=None)
    has_experts = mlp is not None and any(weight.ndim > 2 for weight in mlp.parameters())
    return BlockParts(
        attention,
        _last_projection(attention, calls),
        mlp if has_experts else _last_projection(mlp, calls),  # as some MLPs also add the residual
        attending[-1].output[1].shape[1] if attending else 0,
    )


def _returns_weights(output: Any) -> bool:
    return (
        isinstance(output, tuple)
        and len(output) > 1
        and isinstance(output[1], Tensor)
        and output[1].ndim == 4
    )


def _size(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters() if weight.ndim > 1)


def _last_projection(owner: nn.Module | None, calls: list[_Call]) -> nn.Module | None:
    inside = set(owner.modules()) if owner else set()
    projections = (
        call.module
        for call in reversed(calls)
        if call.module in inside and getattr(getattr(call.module, "weight", None), "ndim", 0) == 2
    )
    return next(projections, None)
