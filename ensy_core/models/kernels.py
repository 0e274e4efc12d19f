"""Faster ways to compute what a model's commonest layers do."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from ensy_core.base import devices
from ensy_core.models.anatomy import Swap

# PyTorch multiplies through MKL, which on AMD's cores is up to twice as slow as oneDNN. Without AVX-512,
# oneDNN gains much only on a head, whose rows are a whole vocabulary.
_INSTRUCTIONS = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability()
_HEAD_ROWS = 20_000
_NATIVE = {torch.float32, torch.float64, *[torch.bfloat16] * torch.cpu._is_avx512_bf16_supported()}
_WIDENED = 2_000_000  # weights at once, which then stay in the processor's cache


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`torch.nn.functional.linear`, by the fastest kernel at hand."""
    if weight.is_cpu and weight.dtype not in _NATIVE:  # such a processor's own half products are far slower
        return linear_in_float32(inputs, weight, bias).to(weight.dtype)
    by_onednn = _INSTRUCTIONS == "AVX512" or (_INSTRUCTIONS == "AVX2" and len(weight) >= _HEAD_ROWS)
    if weight.is_cpu and by_onednn and inputs.dtype == weight.dtype != torch.float64:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return nn.functional.linear(inputs, weight, bias)


def linear_in_float32(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Whatever the weights' precision, and without a float32 copy of them all."""
    inputs = inputs.float()
    if weight.dtype == torch.float32:
        return linear(inputs, weight, bias)
    rows = max(1, devices.batch(_WIDENED, weight.device) // weight.shape[1])
    outputs = torch.cat([linear(inputs, part.float()) for part in weight.split(rows)], dim=-1)
    return outputs if bias is None else outputs.add_(bias)


def faster_layers(model: Any, head: nn.Module | None) -> Iterator[Swap]:
    """The head also gives its logits in float32. Quantised and patched layers keep their own code."""
    for part in model.modules():
        if "forward" in vars(part):
            continue
        if type(part) is NewGELUActivation:  # the same formula in one pass instead of eight
            yield part, "forward", partial(nn.functional.gelu, approximate="tanh")
        elif type(part) in (nn.Linear, Conv1D) and type(part.weight) is nn.Parameter:
            weight = part.weight.T if isinstance(part, Conv1D) else part.weight
            yield (
                part,
                "forward",
                partial(linear_in_float32 if part is head else linear, weight=weight, bias=part.bias),
            )


def only_rows(head: nn.Module, rows: list[int]) -> Iterator[Swap]:
    """A plain head then works out these logits, and gives 0 for the others."""

    def forward(inputs: Tensor) -> Tensor:
        logits = inputs.new_zeros(*inputs.shape[:-1], len(weight), dtype=torch.float32)
        logits[..., rows] = linear_in_float32(inputs, weight[rows], None if bias is None else bias[rows])
        return logits

    if type(head) is nn.Linear and type(head.weight) is nn.Parameter and "forward" not in vars(head):
        weight, bias = head.weight, head.bias
        yield head, "forward", forward
