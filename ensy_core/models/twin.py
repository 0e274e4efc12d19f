"""A second view of a model's weights, with faster float32 kernels, that its owner may change freely."""

import copy
import os
import platform
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# PyTorch multiplies through MKL, which leaves half of an AMD core's vector units idle. oneDNN uses them all.
_ONEDNN = platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()
# It compiles a kernel for each shape in a millisecond, and would keep a thousand of them at 0.7 MB each.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "32")


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`torch.nn.functional.linear`, by the fastest kernel at hand."""
    if _ONEDNN and weight.is_cpu:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return nn.functional.linear(inputs, weight, bias)


class _Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias

    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


def twin_of(model: Any) -> Any:
    """Its modules and configuration are its own; its weights are the original's, so it costs no memory."""
    twin = copy.deepcopy(model, {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())})
    for owner in list(twin.modules()):
        for name, part in list(owner.named_children()):
            if type(part) is nn.Linear:
                setattr(owner, name, _Linear(part.weight, part.bias))
            elif type(part) is Conv1D:
                setattr(owner, name, _Linear(part.weight.T, part.bias))
            elif type(part) is NewGELUActivation:  # the same formula in one pass instead of eight
                setattr(owner, name, nn.GELU("tanh"))
    return twin
