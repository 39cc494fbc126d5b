"""A network's linear layers on oneDNN, in full precision.

PyTorch gives them to MKL by default, which runs at half the speed on AMD's processors.
"""

import torch
from torch import nn


class OneDnnLinear(nn.Module):
    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        self.in_features = plain.in_features
        bias = torch.zeros(plain.out_features) if plain.bias is None else plain.bias.detach()
        self.weight, self.bias = plain.weight.detach().to_mkldnn(), bias.to_mkldnn()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return nn.functional.linear(x.to_mkldnn(), self.weight, self.bias).to_dense()


def use_onednn(network: nn.Module) -> None:
    """Where this build has it and the network is on the CPU. It can then no longer be trained."""
    if not torch.backends.mkldnn.is_available():
        return
    for name, layer in list(network.named_modules()):
        if type(layer) is nn.Linear and layer.weight.is_cpu:
            network.set_submodule(name, OneDnnLinear(layer))
