"""One softsign auto-encoder layer under the log-cosh loss."""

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
        self,
        inputs: int,
        width: int,
        *,
        tied: bool,
        label_weight: float,
        rng: np.random.Generator,
        device: torch.device,
    ) -> None:
        def glorot(*shape: int) -> Tensor:
            bound = math.sqrt(6 / (inputs + width))
            return tensor((2 * rng.random(shape, np.float32) - 1) * bound, device).requires_grad_()

        def zeros(size: int) -> Tensor:
            return tensor(np.zeros(size), device).requires_grad_()

        self.label_weight, self.rng, self.device = label_weight, rng, device
        self.encoder, self.code_bias = glorot(inputs, width), zeros(width)
        self.decoder = self.encoder if tied else glorot(inputs, width)
        self.output_bias = zeros(inputs)
        self.label, self.label_bias = glorot(width), zeros(1)
        self.weights = [self.encoder, self.code_bias, self.output_bias, self.label, self.label_bias]
        if not tied:
            self.weights.append(self.decoder)

    def encode(self, x: Tensor) -> Tensor:
        return softsign(torch.addmm(self.code_bias, x, self.encoder))

    def loss(self, x: Tensor, codes: Tensor, labels: Tensor) -> Tensor:
        """The mean log-cosh over rows and output neurons, the label neuron by its weight."""
        output = softsign(torch.addmm(self.output_bias, codes, self.decoder.T))
        rebuilt = _log_cosh(output - TARGET_SCALE * x).sum()
        label = _log_cosh(softsign(codes @ self.label + self.label_bias) - labels).sum()
        return (rebuilt + self.label_weight * label) / (len(x) * (x.shape[1] + self.label_weight))

    def prepare(self, learning_rate: float, batch_size: int, dropout: float, rows: int) -> None:
        self._optimiser = torch.optim.Adam(self.weights, learning_rate, fused=True)
        self._batch_size = min(batch_size, rows)
        # Random numbers are slow, so each mask is a random window on one long mask.
        size = 2 * self._batch_size * len(self.encoder)
        kept = self.rng.random(size, np.float32) >= dropout
        self._masks = tensor(kept / (1 - dropout), self.device)

    def train_epoch(self, x: Tensor, labels: Tensor) -> None:
        for batch in batches(x, self._batch_size, self.rng):
            rows = x.index_select(0, batch)
            start = int(self.rng.integers(len(self._masks) - rows.numel()))
            mask = self._masks[start : start + rows.numel()].view_as(rows)
            self._optimiser.zero_grad()
            self.loss(rows, self.encode(rows * mask), labels[batch]).backward()
            self._optimiser.step()

    @torch.no_grad()
    def validate(self, x: Tensor, labels: Tensor) -> tuple[float, np.ndarray]:
        """The loss and the codes, without dropout."""
        codes = self.encode(x)
        return float(self.loss(x, codes, labels)), codes.cpu().numpy()

    def snapshot(self) -> tuple[np.ndarray, np.ndarray]:
        """The encoder's weights and bias as they are now."""
        weights, bias = self.encoder.detach(), self.code_bias.detach()
        return weights.cpu().numpy().copy(), bias.cpu().numpy().copy()


def _log_cosh(error: Tensor) -> Tensor:
    return softplus(2 * error) - error - math.log(2)
