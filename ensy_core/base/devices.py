"""Where PyTorch computes, in what precision, and whether it fits there."""

import re
import shutil
from functools import cache

from ensy_core.base import memo, memory, settings
from ensy_core.base.errors import EnsyError

_GPU_BATCH = 32  # times what two cores take at once
_GPU_HEADROOM = 0.9  # of its memory; the rest is for a pass


def has_driver() -> bool:
    return any(map(shutil.which, ("nvidia-smi", "rocm-smi")))


@cache
def has_cuda() -> bool:
    """PyTorch is asked only where a driver is installed, since importing it takes seconds."""
    if not has_driver():
        return False
    import torch

    return torch.cuda.is_available()


def is_cuda(device: object = None) -> bool:
    """Of this device, or else of the usual one."""
    chosen = device or settings.device()
    return str(chosen).startswith("cuda") if chosen else has_cuda()


def resolve(device: str | None = None) -> str:
    """The device that was asked for, else the host's choice, else the best there is."""
    import torch

    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if not (device := device or settings.device()):
        return "cuda" if has_cuda() else "mps" if counts["mps"] else "cpu"
    if not (named := re.fullmatch(r"(\w+)(?::(\d+))?", device)) or int(named[2] or 0) >= counts.get(
        named[1], 0
    ):
        present = [
            kind if count == 1 else f"{kind}:0 to {count - 1}" for kind, count in counts.items() if count
        ]
        raise EnsyError(f"This machine has no device “{device}”. Choose {' or '.join(present)}.")
    return device


def batch(on_a_cpu: float, device: object) -> int:
    """How much to compute at once on this device."""
    return int(on_a_cpu * (_GPU_BATCH if is_cuda(device) else 1))


def check(size: float, device: str | None, what: str, remedy: str) -> None:
    """Refuse what could not fit even if all else were evicted."""
    if not is_cuda(device):
        memory.check(size, what, remedy, granted=0)
    elif size > (most := _GPU_HEADROOM * _gpu_memory(device)[1]):
        raise EnsyError(
            f"{what} needs {size / 1e9:.3g} GB, and the GPU has {most / 1e9:.3g} GB for it. {remedy}."
        )


def need(size: float, device: str, what: str, remedy: str) -> None:
    """Call before taking `size` bytes on the device. Idle values are evicted to make room."""
    if not is_cuda(device):
        return memory.need(size, what, remedy)
    while size > (free := _gpu_memory(device)[0]):
        if not memo.shed():
            raise EnsyError(
                f"{what} needs {size / 1e9:.3g} GB, and only {free / 1e9:.3g} GB of the GPU are free. "
                f"{remedy}, or stop what else runs on it."
            )
    return None


def _gpu_memory(device: str | None) -> tuple[int, int]:
    """Free and total bytes. What PyTorch keeps for reuse counts as free."""
    import torch

    free, total = torch.cuda.mem_get_info(device := resolve(device))
    return free + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device), total
