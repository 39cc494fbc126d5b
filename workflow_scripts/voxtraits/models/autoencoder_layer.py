"""One softsign auto-encoder layer under the log-cosh loss, with its gradient written out.

Autograd would keep and revisit several arrays as wide as the input. Written out, a step is
little more than its five matrix products.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus, softsign

from voxtraits.models.training import batches, tensor

# Softsign cannot reach 1, so inputs within 4 SD are rebuilt as values within 0.8.
CLIP_SD = 4.0
TARGET_SCALE = 0.2


class Layer:
    """The decoder rebuilds the input and, with a `label_weight`, the label as -0.5 or 0.5.

    A tied layer decodes with the transpose of its encoder.
    """

    def __init__(
        self, inputs: int, width: int, *, tied: bool, label_weight: float, rng: np.random.Generator
    ) -> None:
        def glorot(*shape: int) -> Tensor:
            bound = math.sqrt(6 / (inputs + width))
            return tensor((2 * rng.random(shape, np.float32) - 1) * bound)

        self.tied, self.label_weight, self.rng = tied, label_weight, rng
        self.encoder, self.code_bias = glorot(inputs, width), tensor(np.zeros(width))
        self.decoder = self.encoder if tied else glorot(inputs, width)
        self.output_bias = tensor(np.zeros(inputs))
        self.label, self.label_bias = glorot(width), tensor(np.zeros(1))
        self.weights = [self.encoder, self.code_bias, self.output_bias, self.label, self.label_bias]
        self.weights += [] if tied else [self.decoder]
        self.gradients = [torch.zeros_like(weight) for weight in self.weights]
        for weight, gradient in zip(self.weights, self.gradients, strict=True):
            weight.grad = gradient

    def encode(self, x: Tensor) -> Tensor:
        return softsign(torch.addmm(self.code_bias, x, self.encoder))

    def loss(self, x: Tensor, codes: Tensor, labels: Tensor) -> float:
        """The mean log-cosh over rows and output neurons, the label neuron by its weight."""
        output = softsign(torch.addmm(self.output_bias, codes, self.decoder.T))
        rebuilt = _log_cosh(output.sub_(x, alpha=TARGET_SCALE)).sum()
        label = _log_cosh(softsign(codes @ self.label + self.label_bias) - labels).sum()
        return float(rebuilt + self.label_weight * label) / self._terms(x)

    def backward(self, x: Tensor, dropped: Tensor, labels: Tensor) -> None:
        """Set the gradients of `loss`, where the codes come from `dropped`."""
        codes = self.encode(dropped)
        output = _delta(torch.addmm(self.output_bias, codes, self.decoder.T), x, TARGET_SCALE)
        label = _delta(codes @ self.label + self.label_bias, labels, 1) * self.label_weight
        share = 1 / self._terms(x)
        hidden = (output @ self.decoder).addr_(label, self.label)
        hidden *= (1 - codes.abs()).square_() * share
        encoder, code_bias, output_bias, label_row, label_bias, *decoder = self.gradients
        torch.mm(dropped.T, hidden, out=encoder)
        (encoder if self.tied else decoder[0]).addmm_(output.T, codes * share, beta=int(self.tied))
        code_bias.copy_(hidden.sum(dim=0))
        output_bias.copy_(output.sum(dim=0) * share)
        label_row.copy_(label @ codes * share)
        label_bias.copy_(label.sum() * share)

    def prepare(self, learning_rate: float, batch_size: int, dropout: float, rows: int) -> None:
        self._optimiser = torch.optim.Adam(self.weights, learning_rate, fused=True)
        self._batch_size = min(batch_size, rows)
        # Random numbers are slow, so each mask is a random window on one long mask.
        size = 2 * self._batch_size * len(self.encoder)
        self._masks = tensor((self.rng.random(size, np.float32) >= dropout) / (1 - dropout))

    def train_epoch(self, x: Tensor, labels: Tensor) -> None:
        for batch in batches(len(x), self._batch_size, self.rng):
            rows = x.index_select(0, batch)
            start = int(self.rng.integers(len(self._masks) - rows.numel()))
            mask = self._masks[start : start + rows.numel()].view_as(rows)
            self.backward(rows, rows * mask, labels[batch])
            self._optimiser.step()

    def _terms(self, x: Tensor) -> float:
        return len(x) * (x.shape[1] + self.label_weight)


def _log_cosh(error: Tensor) -> Tensor:
    return softplus(2 * error).sub_(error).sub_(math.log(2))


def _delta(net: Tensor, target: Tensor, scale: float) -> Tensor:
    """d log cosh(softsign(net) - scale * target) / d net, computed in place."""
    slope = net.abs().add_(1).reciprocal_()
    return net.mul_(slope).sub_(target, alpha=scale).tanh_().mul_(slope).mul_(slope)
