"""Where PyTorch computes."""

from functools import cache

import torch

from voxtraits.errors import InputError


@cache
def pick_device(name: str) -> torch.device:
    """``auto`` is a CUDA GPU that has passed a trial, and else the CPU."""
    if name == "auto":
        works = torch.cuda.is_available() and not _fault("cuda")
        return torch.device("cuda" if works else "cpu")
    if name != "cpu" and (fault := _fault(name)):
        raise InputError(f"The device '{name}' cannot be used here ({fault}). Set it to cpu.")
    return torch.device(name)


def _fault(name: str) -> str:
    """A GPU that this PyTorch has no kernels for counts as available, and fails when it is used."""
    # By default, cuDNN convolves with only ten bits of precision.
    torch.backends.cudnn.allow_tf32 = False
    try:
        ones = torch.ones(1, 8, 8, device=name)
        is_right = torch.conv1d(ones @ ones, ones).item() == 512
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().splitlines()[0].partition(". ")[0]
    return "" if is_right else "its sums are wrong"
