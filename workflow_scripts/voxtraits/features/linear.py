"""A network's linear layers at the speed that this machine has.

Most of what bfloat16 changes in an embedding comes from rounding the weights, since that is the
same for every frame. The rounding of the frames averages out over time. So ``auto`` rounds the
weights on every machine, and what then computes with them is no confound.
"""

import torch
from torch import nn


class Bfloat16Linear(nn.Module):
    """Sums, and all that lies between the linear layers, stay in full precision."""

    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        self.plain = plain.bfloat16()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.plain(x.bfloat16()).float()


class OneDnnLinear(nn.Module):
    """PyTorch gives full precision to MKL by default, which has half the speed on AMD's CPUs."""

    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        bias = torch.zeros(plain.out_features) if plain.bias is None else plain.bias.detach()
        self.weight, self.bias = plain.weight.detach().to_mkldnn(), bias.to_mkldnn()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return nn.functional.linear(x.to_mkldnn(), self.weight, self.bias).to_dense()


class Pointwise(nn.Module):
    """A convolution of width 1 as the linear layer that it is."""

    def __init__(self, plain: nn.Conv1d) -> None:
        super().__init__()
        self.linear = nn.Linear(plain.in_channels, plain.out_channels, bias=False, device="meta")
        self.linear.weight = nn.Parameter(plain.weight.detach()[..., 0])
        if plain.bias is not None:
            self.linear.bias = nn.Parameter(plain.bias.detach())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.linear(x.mT.contiguous()).mT


def has_bfloat16() -> bool:
    """Whether the CPU has instructions for it, and PyTorch is not told to leave them alone."""
    has_flag = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return has_flag and torch.backends.cpu.get_cpu_capability() == "AVX512"


def speed_up(layers: nn.Module, device: torch.device, precision: str) -> str:
    """Replace the linear layers, which can then no longer be trained. Returns their precision.

    On a GPU, ``auto`` computes in float32, where a row hardly depends on the size of its batch.
    """
    for name, layer in list(layers.named_modules()):
        if type(layer) is nn.Conv1d and layer.kernel_size == (1,) and layer.groups == 1:
            layers.set_submodule(name, Pointwise(layer))
    on_cpu = device.type == "cpu"
    is_half = precision == "bfloat16" or (precision == "auto" and on_cpu and has_bfloat16())
    for name, layer in list(layers.named_modules()):
        if type(layer) is not nn.Linear:
            continue
        if is_half:
            layers.set_submodule(name, Bfloat16Linear(layer))
            continue
        if precision == "auto":
            layer.bfloat16().float()
        if on_cpu and torch.backends.mkldnn.is_available():
            layers.set_submodule(name, OneDnnLinear(layer))
    return "bfloat16" if is_half else "float32"
